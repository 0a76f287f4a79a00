"""
MLIR's canonicalizer will remove a clone, and the program will then be faulty.

The canonicalizer replaces a clone by its source and erases one of their frees, unless it sees another free on
the way. It overlooks those in calls, in regions and in `bufferization.dealloc`. memlint makes
[the same removals](passes.md#unsafe-clone-removals), and checks the result.

```diff
 func.func private @release(%m: memref<8xf32>) {
   memref.dealloc %m : memref<8xf32>
   return
 }

 func.func @f(%x: f32, %out: memref<8xf32>) {
   %a = memref.alloc() : memref<8xf32>
   linalg.fill ins(%x : f32) outs(%a : memref<8xf32>)
-  %b = bufferization.clone %a : memref<8xf32> to memref<8xf32>
+  %b = memref.alloc() : memref<8xf32>
+  memref.copy %a, %b : memref<8xf32> to memref<8xf32>
   func.call @release(%a) : (memref<8xf32>) -> ()
   memref.copy %b, %out : memref<8xf32> to memref<8xf32>
   memref.dealloc %b : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.findings import Finding, Label, Level
from memlint.rule import Rule
from memlint.unit import Unit

_OUTCOMES = {
    FaultKind.LEAK: "never freed",
    FaultKind.DOUBLE_FREE: "freed twice",
    FaultKind.USE_AFTER_FREE: "used after it is freed",
    FaultKind.RACE: "freed during an asynchronous use",
    FaultKind.INVALID_FREE: "freed although it is not on the heap",
    FaultKind.MISMATCHED_FREE: "freed by another allocator's op",
    FaultKind.STACK_ESCAPE: "used outside the scope of its stack memory",
}
_ADVICE = (
    "To keep the copy, write it as memref.alloc and memref.copy, which the canonicalizer does not merge."
)


def check(unit: Unit) -> Iterator[Finding]:
    if not any(effects.clones for effects in unit.effects_in_use):
        return
    from memlint.predict.canonicalizer import unsafe_removals

    for (clone, free, _), fault, follows in unsafe_removals(unit):
        copy, source = clone.results[0].name, clone.operands[0].name
        victim, outcome = (
            (fault.name, _OUTCOMES[fault.kind]) if fault else ("the function", "too hard to check")
        )
        trace = [unit.label(follows.clone, "this clone goes too")] if follows else []
        trace.append(unit.label(clone, f"{copy} becomes {source}"))
        trace += _consequences(unit, fault) if fault else ()
        trace.append(unit.label(free, "this free is erased"))
        message = f"-canonicalize will remove the clone {copy}, and {victim} is then {outcome}"
        yield unit.finding_at(RULE, clone, message, trace, _ADVICE, fault.witness if fault else ())


def _consequences(unit: Unit, fault: Fault) -> Iterator[Label]:
    for call in fault.freed_at[:-1]:
        yield unit.label(call, "the canonicalizer does not look into this call")
    for free in fault.freed_at[-1:]:
        yield unit.label(free, "it overlooks this free of the one buffer that is left")
    for call in fault.calls:
        yield unit.label(call, "reached through this call")
    yield unit.label(fault.op, f"{fault.name} would be {_OUTCOMES[fault.kind]}")


RULE = Rule("unsafe-clone-removal", Level.WARNING, __doc__, check, cwe=416)
