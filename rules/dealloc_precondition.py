"""
With --before-deallocation: MLIR's ownership-based buffer deallocation would refuse this op.

The pass stops at the first such op, and this rule reports them all: ops that declare no memory effects in the
`traits` of an op table, frees that are not marked as manual, loops of blocks, and the regions and terminators
that it cannot take buffers through.

```diff
 func.func @f() {
   %a = memref.alloc() : memref<8xf32>
-  memref.dealloc %a : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator
from dataclasses import replace

from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    if not unit.before_deallocation:
        return
    from memlint.predict.preconditions import Refusal, refusals

    for function in unit.analysis.functions:
        for op, refusal in refusals(unit.program, function):
            reason, advice = (text.replace("OP", op.name) for text in refusal.value)
            repeats = refusal in (Refusal.UNKNOWN_EFFECTS, Refusal.FREE, Refusal.DEALLOC_LIST)
            message = f"the deallocation pass will refuse {op.name}: {reason}"
            finding = replace(unit.finding_at(RULE, op, message, advice=advice), is_provisional=True)
            yield replace(finding, cause=message, folded=message) if repeats else finding


RULE = Rule("dealloc-precondition", Level.ERROR, __doc__, check)
