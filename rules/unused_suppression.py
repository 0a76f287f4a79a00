"""
A `// memlint:` comment suppresses nothing.

Its finding was fixed, it names the wrong rule, or it is not on or above the op that is reported.
Left in place, it would hide the next real fault there.

A comment is not reported if its rule is turned off, or if part of the file could not be checked.

## Bad

```mlir
func.func @f() {
  %a = memref.alloc() : memref<8xf32>  // memlint: ignore[leak]
  memref.dealloc %a : memref<8xf32>
  return
}
```

## Good

```mlir
func.func @f() {
  %a = memref.alloc() : memref<8xf32>  // memlint: ignore[leak] lives as long as the process
  return
}
```
"""

from memlint.findings import Level
from memlint.rule import Rule

# Its findings depend on those of all other rules, so memlint/config/suppression.py makes them afterwards.
RULE = Rule("unused-suppression", Level.WARNING, __doc__, check=lambda unit: ())
