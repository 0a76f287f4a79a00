"""
The text parses, but breaks a rule of the IR that the analysis relies on.

That is an undefined or redefined value or block, a branch with the wrong number of arguments, or a
`bufferization.dealloc` without one condition for each memref. Leaks are not reported in such a function.
Types and attributes are not verified, and a chunk that holds `expected-error` is exempt.

```diff
 func.func @f() {
+  %a = memref.alloc() : memref<8xf32>
   memref.dealloc %a : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    problems = unit.module.invalid + unit.analysis.invalid
    if problems and not unit.is_invalid_on_purpose:
        yield from (unit.problem(RULE, problem) for problem in problems)


RULE = Rule("invalid-ir", Level.ERROR, __doc__, check)
