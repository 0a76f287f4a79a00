"""
A buffer is freed by the deallocator of another allocator.

Each allocator has its own heap: `gpu.alloc` pairs with `gpu.dealloc`, and `memref.alloc` with
`memref.dealloc`. The `freed-by` key of an op table declares further pairs.

```diff
 func.func @f() {
   %a = gpu.alloc () : memref<8xf32>
-  memref.dealloc %a : memref<8xf32>
+  gpu.dealloc %a : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import FaultKind
from memlint.findings import Finding, Level, listed
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.analysis.of_kind(FaultKind.MISMATCHED_FREE):
        partner = listed(unit.deallocators(fault.buffer), "or")
        trace = [*unit.history(fault), unit.label(fault.op, "freed here")]
        message = f"{unit.subject(fault)} must be freed with {partner}, not {unit.op_name(fault.op)}"
        yield unit.finding(
            RULE, fault, message, trace, f"Use {partner}, or allocate it with this op's partner."
        )


RULE = Rule("mismatched-free", Level.ERROR, __doc__, check, cwe=762)
