"""
A buffer is read, written, passed on or returned after it has been freed.

Views and tensors of a buffer die with it. Asking for its size or address is no use. An asynchronous op uses
its buffers until its token has been waited for, so a free that is not ordered after that token is reported
too.

```diff
 func.func @f(%x: f32, %out: memref<8xf32>) {
   %a = memref.alloc() : memref<8xf32>
   linalg.fill ins(%x : f32) outs(%a : memref<8xf32>)
+  memref.copy %a, %out : memref<8xf32> to memref<8xf32>
   memref.dealloc %a : memref<8xf32>
-  memref.copy %a, %out : memref<8xf32> to memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import FaultKind
from memlint.core.arithmetic import Computes
from memlint.dialects.effects import Control
from memlint.findings import Finding, Level
from memlint.ir import Operation
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    stale = unit.analysis.of_kind(FaultKind.USE_AFTER_FREE)
    for fault in stale:
        effects = unit.program.effects(fault.op)
        is_return = effects.control is Control.YIELD and not effects.reads
        verb = "returned" if is_return else "used"
        trace = [*unit.history(fault), unit.label(fault.op, f"{verb} here")]
        if conversion := _conversion(unit, fault.op):
            trace.append(
                unit.label(conversion, "what it read is converted here, where a run may show the fault")
            )
        advice = "Leave the free to the caller." if is_return else "Move the free after the last use."
        yield unit.finding(RULE, fault, f"{unit.subject(fault)} is {verb} after it is freed", trace, advice)
    reported = {fault.op for fault in stale}
    for fault in unit.analysis.of_kind(FaultKind.RACE):
        if fault.op not in reported:
            trace = [
                *unit.history(fault, "freed here, without waiting"),
                unit.label(fault.op, "may still be using it"),
            ]
            message = f"{unit.subject(fault)} may be freed while this asynchronous op uses it"
            yield unit.finding(RULE, fault, message, trace, "Wait for the op's token before the free.")


def _conversion(unit: Unit, load: Operation) -> Operation | None:
    """Code generation folds a load into the one op that converts its result, and keeps that op's line."""
    users = load.results[0].users if load.results and unit.program.effects(load).loads else ()
    return (
        users[0] if len(users) == 1 and unit.program.effects(users[0]).computes is Computes.CONVERT else None
    )


RULE = Rule("use-after-free", Level.ERROR, __doc__, check, cwe=416)
