"""
A buffer is freed when it has already been freed.

The two frees may name it differently: through a view, a select, a block argument or a call.
`memref.realloc` frees its operand too. A second free corrupts the allocator, and usually crashes far from
its cause.

```diff
 func.func @f() {
   %a = memref.alloc() : memref<8xf32>
   %b = memref.realloc %a : memref<8xf32> to memref<16xf32>
-  memref.dealloc %a : memref<8xf32>
   memref.dealloc %b : memref<16xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import FaultKind
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.analysis.of_kind(FaultKind.DOUBLE_FREE):
        trace = [*unit.history(fault, "first freed here"), unit.label(fault.op, "freed again here")]
        if fault.freed_at == (*fault.calls, fault.op):
            advice = "Free it once, after the last time that it is needed, or allocate it anew each time."
        else:
            advice = "Remove one of the frees, or guard them with conditions that exclude each other."
        yield unit.finding(RULE, fault, f"{unit.subject(fault)} is freed twice", trace, advice)


RULE = Rule("double-free", Level.ERROR, __doc__, check, cwe=415)
