"""
A buffer is allocated and, on some path, neither freed nor handed on.

A function hands the buffers that it returns to its caller. Each leak says
[what it costs](reports.md#cost-of-a-leak). One that happens once is an error too, since LeakSanitizer fails
it. It is a warning if it rests on an [assumption](reports.md#assumptions), and a note in some
[lit tests](reports.md#lit-tests), or if the buffer stays in an internal global that nothing frees.

```diff
 func.func @f(%c: i1) {
   %a = memref.alloc() : memref<8xf32>
-  scf.if %c {
-    memref.dealloc %a : memref<8xf32>
-  }
+  memref.dealloc %a : memref<8xf32>
   return
 }
```
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.dialects import spelling
from memlint.driver.assumptions import table_entry
from memlint.driver.globals import left_in_globals
from memlint.findings import Cost, Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit

_FOLD_FROM = 3


def check(unit: Unit) -> Iterator[Finding]:
    for buffer, store, global_ in left_in_globals(unit.program):
        message = f"{buffer.name} stays in @{spelling.symbol(global_)}, from which nothing frees it"
        advice = "Free it before the program ends, unless it is meant to last that long."
        yield replace(unit.finding_at(RULE, store, message, advice=advice), level=Level.NOTE)
    analysis = unit.analysis
    leaks = analysis.of_kind(FaultKind.LEAK)
    if not leaks:
        return
    from memlint.driver.weight import Scales

    if unit.before_deallocation:
        from memlint.predict.preconditions import will_free

        leaks = [leak for leak in leaks if not will_free(leak)]
    scales = Scales(unit.program, unit.lit.entry_points, unit.source.line_of)
    findings = [_describe(unit, leak, scales.cost(leak)) for leak in leaks]
    certain = Counter(leak.function for leak, f in zip(leaks, findings, strict=True) if not f.assumptions)
    for leak, finding in zip(leaks, findings, strict=True):
        function, folded, advice = leak.function, "", finding.advice
        name = function.name or "this module"
        if not finding.assumptions and function not in analysis.freeing and certain[function] >= _FOLD_FROM:
            folded = f"{name} frees none of its buffers"
            if unit.is_memref(leak.buffer):
                advice = "Run a deallocation pass, or pass --before-deallocation if one is still to come."
        if finding.is_leak_at_exit:
            folded = f"{name} leaves buffers to the end of the process"
            advice += " To allow this, pass --leaks-at-exit note."
        if leak.borrowers and not leak.doubts:
            advice += f" --fix frees it if an op table says that {leak.borrowers[0]} only borrows it:\n"
            advice += table_entry(leak.borrowers[0], 'reads = "all"  # and writes = "all", if it does')
        cause = folded and f"{folded} at {function.body.start}"
        yield unit.excused(
            replace(finding, cause=cause, folded=folded, advice=advice, is_provisional=True), "leaks"
        )


def _describe(unit: Unit, leak: Fault, cost: Cost) -> Finding:
    trace = unit.history(leak)
    if leak.lost_at:
        trace.append(
            unit.label(leak.lost_at, "lost at the end of this op" if leak.lost_at.regions else "lost here")
        )
    message = f"{unit.name(leak.buffer)} {'is not freed' if leak.witness else 'is never freed'}"
    # By the calling convention, memref.dealloc frees a memref that a function returns.
    frees = unit.deallocators(leak.buffer) or ["memref.dealloc"] * unit.is_memref(leak.buffer)
    advice = f"Free it {f'with {frees[0]} ' if frees else ''}after its last use."
    return replace(unit.finding(RULE, leak, message, trace, advice), cost=cost)


RULE = Rule("leak", Level.ERROR, __doc__, check, cwe=401)
