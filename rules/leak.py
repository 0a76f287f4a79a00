"""
A buffer is allocated and, on some path, neither freed nor handed on.

Returning a buffer hands it to the caller, so a call that returns one counts as its allocation. A leak in a
loop or in a function that is called often makes memory grow without bound.

The leak is a warning if an op of unknown effects could have freed or kept the buffer; an op table settles it.
It is a note in a chunk of a lit test that frees nothing, if the RUN lines add the deallocations or never
execute the IR. With `--before-deallocation`, only the leaks that MLIR's deallocation pass will leave are
reported.

## Bad

```mlir
func.func @f(%c: i1) {
  %a = memref.alloc() : memref<8xf32>
  scf.if %c {
    memref.dealloc %a : memref<8xf32>
  }
  return
}
```

## Good

```mlir
func.func @f(%c: i1) {
  %a = memref.alloc() : memref<8xf32>
  memref.dealloc %a : memref<8xf32>
  return
}
```
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from memlint.analysis.faults import Fault, FaultKind
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit

_FOLD_FROM = 3


def check(unit: Unit) -> Iterator[Finding]:
    analysis = unit.analysis
    leaks = analysis.of_kind(FaultKind.LEAK)
    if not leaks:
        return
    if unit.before_deallocation:
        from memlint.predict.preconditions import will_free

        leaks = [leak for leak in leaks if not will_free(leak)]
    excuse = (
        "its RUN lines never execute it"
        if unit.lit.is_never_executed
        else "its RUN lines add the deallocations"
        if unit.lit.is_deallocated_first
        else ""
    )
    certain = Counter(fault.function for fault in leaks if not fault.keeper)
    for fault in leaks:
        finding = replace(_describe(unit, fault), is_provisional=True)
        function = fault.function
        if excuse:
            folded = f"this lit test frees nothing, and {excuse}"
            yield replace(
                finding, level=Level.NOTE, cause="lit", folded=folded, advice=f"Nothing to do: {excuse}."
            )
        elif not fault.keeper and function not in analysis.freeing and certain[function] >= _FOLD_FROM:
            yield replace(
                finding,
                cause=f"nothing freed at {function.body.start}",
                folded=f"{function.name or 'this module'} frees none of its buffers",
                advice="Run a deallocation pass, or pass --before-deallocation if one is still to come.",
            )
        else:
            yield finding


def _describe(unit: Unit, fault: Fault) -> Finding:
    name, keeper = fault.name, fault.keeper
    trace = unit.history(fault)
    if keeper:
        trace.append(unit.label(keeper, "may free or keep it"))
    if fault.lost_at:
        trace.append(
            unit.label(fault.lost_at, "lost at the end of this op" if fault.lost_at.regions else "lost here")
        )
    if not keeper:
        free = next(iter(fault.buffer.freed_by), "memref.dealloc")
        verb = "is not freed" if fault.witness else "is never freed"
        return unit.finding(RULE, fault, f"{name} {verb}", trace, f"Free it with {free} after its last use.")
    if unit.program.effects(keeper).unknown:
        advice = (
            f'Say what the op does in an op table: [[op]] name = "{keeper.name}" with reads = "all" if it '
            "only uses the buffer, or with frees = N or keeps = N if it takes over operand N."
        )
    else:
        advice = "The buffer is not followed past this op. Free it once nothing derived from it is in use."
    finding = unit.finding(
        RULE, fault, f"{name} is not freed, unless {keeper.name} frees or keeps it", trace, advice
    )
    return replace(finding, level=Level.WARNING)


RULE = Rule("leak", Level.ERROR, __doc__, check, cwe=401)
