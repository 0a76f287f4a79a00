"""
A public function frees a buffer that its caller passed.

By MLIR's calling convention a callee only borrows its arguments, so the caller frees the buffer again. A
private function is judged together with its callers instead.

```diff
-func.func @f(%in: memref<8xf32>) {
+func.func private @f(%in: memref<8xf32>) {
   memref.dealloc %in : memref<8xf32>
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
    for fault in unit.analysis.of_kind(FaultKind.FREES_ARGUMENT):
        inside = [unit.label(op, "freed here") for op in fault.freed_at[-1:]]
        own = unit.label(fault.op, "passed to this call" if inside else "freed here")
        trace = [*unit.history(fault._replace(freed_at=())), own, *inside]
        public = unit.program.function_of(fault.calls[0]) if fault.calls else fault.function
        message = f"public function {public.name} frees its argument {fault.buffer.name}"
        advice = "Leave the free to the caller, or make the function private."
        finding = unit.finding(RULE, fault._replace(freed_at=()), message, trace, advice)
        yield unit.excused(finding, "frees arguments", by_deallocation=False)


RULE = Rule("frees-argument", Level.WARNING, __doc__, check, cwe=763)
