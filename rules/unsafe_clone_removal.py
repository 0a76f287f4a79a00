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
from typing import TYPE_CHECKING

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.findings import Finding, Label, Level
from memlint.rule import Rule
from memlint.unit import Unit

if TYPE_CHECKING:
    from memlint.predict.canonicalizer import UnsafeRemoval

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

    for unsafe in unsafe_removals(unit):
        yield _describe(unit, unsafe)


def _describe(unit: Unit, unsafe: "UnsafeRemoval") -> Finding:
    clone, free = unsafe.removal.clone, unsafe.removal.free
    copy, source = clone.results[0].name, clone.operands[0].name
    message = f"-canonicalize will remove the clone {copy}"
    start = [unit.label(unsafe.follows.clone, "this clone goes too")] if unsafe.follows else []
    start.append(unit.label(clone, f"{copy} becomes {source}"))
    erased = unit.label(free, "this free is erased")
    if not unsafe.faults:
        message += ", and the function is then too hard to check"
        return unit.finding_at(RULE, clone, message, (*start, erased), _ADVICE)
    fault = unsafe.faults[0]
    message += f", and {fault.name} is then {_OUTCOMES[fault.kind]}"
    trace = (*start, *_consequences(unit, fault), erased)
    return unit.finding_at(RULE, clone, message, trace, _ADVICE, fault.witness, fault.doubts)


def _consequences(unit: Unit, fault: Fault) -> Iterator[Label]:
    for call in fault.freed_at[:-1]:
        yield unit.label(call, "the canonicalizer does not look into this call")
    for free in fault.freed_at[-1:]:
        yield unit.label(free, "it overlooks this free of the one buffer that is left")
    for call in fault.calls:
        yield unit.label(call, "reached through this call")
    yield unit.label(fault.op, f"{fault.name} would be {_OUTCOMES[fault.kind]}")


RULE = Rule("unsafe-clone-removal", Level.WARNING, __doc__, check, cwe=416)
