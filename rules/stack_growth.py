"""
A loop allocates stack memory on each trip, and nothing releases it before the function returns.

Lowering restores the stack after `memref.alloca_scope`, but not after a trip of `scf.for`, `scf.while`,
`affine.for` or a loop of blocks. Enough trips overflow the stack.

```diff
 func.func @f(%n: index) {
+  %a = memref.alloca() : memref<8xf32>
   affine.for %i = 0 to %n {
-    %a = memref.alloca() : memref<8xf32>
   }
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
    for fault in unit.analysis.of_kind(FaultKind.STACK_GROWTH):
        trace = [unit.label(fault.lost_at, "on each trip of this loop")] if fault.lost_at else []
        trace.append(unit.label(fault.op, "allocated on the stack here"))
        release = (
            "put the loop's body in memref.alloca_scope"
            if unit.is_memref(fault.buffer)
            else "save and restore the stack around the loop's body"
        )
        advice = f"Move the allocation before the loop, or {release}."
        message = f"{unit.name(fault.buffer)} grows the stack on each trip of a loop"
        yield unit.finding(RULE, fault._replace(witness=()), message, trace, advice)


RULE = Rule("stack-growth", Level.WARNING, __doc__, check, cwe=770)
