"""
The text is not MLIR.

The statement is taken for an unknown op, and the rest of the file is still checked. An unknown dialect is no
syntax error, and nor is anything in a chunk that holds `expected-error`.

```diff
 func.func @f() {
-  %a = memref.alloca( : memref<8xf32>
+  %a = memref.alloca() : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator

from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    if unit.module.syntax_errors and not unit.is_invalid_on_purpose:
        yield from (unit.problem(RULE, problem) for problem in unit.module.syntax_errors)


RULE = Rule("syntax-error", Level.ERROR, __doc__, check)
