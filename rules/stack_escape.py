"""
Stack memory leaves the scope that allocated it, or is used after that scope.

`memref.alloca` lives until control leaves the nearest function, `memref.alloca_scope`, `async.execute`,
`gpu.launch`, or trip of an `scf` or `affine` for or parallel loop. Later calls overwrite it. A slot with
LLVM's lifetime markers lives only between them. To leave its address in a global or in the caller's memory is
a warning, and to use it from there is an error.

```diff
 func.func @f() -> memref<8xf32> {
-  %a = memref.alloca() : memref<8xf32>
+  %a = memref.alloc() : memref<8xf32>
   return %a : memref<8xf32>
 }
```
"""

from collections.abc import Iterator

from memlint.checks.ownership.faults import FaultKind
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.analysis.of_kind(FaultKind.STACK_ESCAPE):
        is_early = any(unit.program.effects(it).begins for it in fault.freed_at)
        when, scope = ("before the start", "begins") if is_early else ("after the end", "ends")
        if fault.freed_at:
            message, label = f"is used {when} of its scope", "used here"
        else:
            message, label = "leaves its scope", "leaves here"
        trace = [*unit.history(fault, f"its scope {scope} here"), unit.label(fault.op, label)]
        advice = "Allocate it outside the scope, or on the heap."
        yield unit.finding(RULE, fault, f"stack memory {unit.name(fault.buffer)} {message}", trace, advice)


RULE = Rule("stack-escape", Level.ERROR, __doc__, check, cwe=562)
