"""
A public function returns an argument or a global.

By MLIR's calling convention the caller frees each memref result, and so frees an argument twice or frees a
global. A private function is judged together with its callers instead.

```diff
 func.func @f(%in: memref<8xf32>) -> memref<8xf32> {
-  return %in : memref<8xf32>
+  %copy = bufferization.clone %in : memref<8xf32> to memref<8xf32>
+  return %copy : memref<8xf32>
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import FaultKind
from memlint.core.steps import Storage
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    if unit.before_deallocation:
        return  # The deallocation pass clones what is not owned.
    for fault in unit.analysis.of_kind(FaultKind.RETURNS_BORROWED):
        what = "the global" if fault.buffer.storage is Storage.GLOBAL else "its argument"
        trace = [*unit.history(fault), unit.label(fault.op, "returned here")]
        message = f"public function {fault.function.name} returns {what} {fault.buffer.name}"
        advice = "Return a bufferization.clone of it, or make the function private."
        yield unit.excused(unit.finding(RULE, fault, message, trace, advice), "returns borrowed buffers")


RULE = Rule("returns-borrowed", Level.WARNING, __doc__, check, cwe=763)
