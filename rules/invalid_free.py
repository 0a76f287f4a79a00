"""
Stack memory, a global, poison or a pointer into the middle of a block is freed.

MLIR's verifier accepts this, and the lowered program passes the allocator a pointer that it never gave out.
The aligned pointer of a descriptor is such a pointer too: only the allocated one may be freed.

```diff
 func.func @f() {
   %a = memref.alloca() : memref<8xf32>
-  memref.dealloc %a : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import FaultKind
from memlint.core.steps import Storage
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit

_WHAT = {Storage.STACK: "stack memory", Storage.GLOBAL: "a global", Storage.POISON: "poison"}
_GUARD = "Remove the free, or guard it if its operand may also be on the heap."


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.analysis.of_kind(FaultKind.INVALID_FREE):
        trace = [*unit.history(fault), unit.label(fault.op, "freed here")]
        if fault.is_interior:
            wrong = "is freed through a pointer that is not its start"
            advice = "Free the pointer that the allocator returned, not one that was offset or aligned."
        else:
            wrong = f"is freed, but is {_WHAT[fault.buffer.storage]}"
            advice = _GUARD if fault.witness else "Remove the free."
        yield unit.finding(RULE, fault, f"{unit.subject(fault)} {wrong}", trace, advice)


RULE = Rule("invalid-free", Level.ERROR, __doc__, check, cwe=590)
