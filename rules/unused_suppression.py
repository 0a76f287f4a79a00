"""
A `// memlint:` comment suppresses nothing.

Left in place, it would hide the next real fault there. It is not reported if its rule is off, or if part of
the file could not be checked.

```diff
 func.func @f() {
-  %a = memref.alloc() : memref<8xf32>  // memlint: ignore[leak]
-  memref.dealloc %a : memref<8xf32>
+  %a = memref.alloc() : memref<8xf32>  // memlint: ignore[leak] lives as long as the process
   return
 }
```
"""

from memlint.findings import Level
from memlint.rule import Rule

# Its findings depend on those of all other rules, so memlint/config/suppression.py makes them afterwards.
RULE = Rule("unused-suppression", Level.WARNING, __doc__, check=lambda unit: ())
