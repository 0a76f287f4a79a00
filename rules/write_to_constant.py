"""
An op writes to a `memref.global constant`, or to a kernel's read-only binding.

Such a global lies in read-only memory, so the program crashes, or goes on with a value that the compiler has
already folded. Bufferization causes this when it takes a constant as the output of an op without copying it.

```diff
-memref.global "private" constant @ones : memref<2xf32> = dense<1.0>
+memref.global "private" @ones : memref<2xf32> = dense<1.0>

 func.func @f(%x: f32) {
   %ones = memref.get_global @ones : memref<2xf32>
   linalg.fill ins(%x : f32) outs(%ones : memref<2xf32>)
   return
 }
```
"""

from collections.abc import Iterator

from memlint.checks.accesses.faults import AccessKind
from memlint.dialects import spelling
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.accesses.of_kind(AccessKind.WRITE_TO_CONSTANT):
        message = f"{unit.op_name(fault.op)} writes to the constant @{spelling.symbol(fault.sources[0])}"
        advice = "Write to a copy of it, or drop `constant` from the global."
        if fault.sources[0] is fault.allocation:
            message = f"{unit.op_name(fault.op)} writes to {fault.buffer}, which is bound as read-only"
            advice = "Write to a copy of it, or bind it as writable."
        yield unit.access_finding(RULE, fault, message, "written here", advice)


RULE = Rule("write-to-constant", Level.ERROR, __doc__, check, cwe=471)
