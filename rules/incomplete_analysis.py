"""
A function needs more effort than memlint allows, and was not checked.

It is an error so that a gate does not pass the function unseen. Its callers are still checked, and take the
call for an unknown op. Only input past a [limit on sizes](limits.md#sizes) gets here.

```diff
-llvm.func @f(%all: !llvm.array<300 x ptr>) -> !llvm.array<300 x ptr> {
+llvm.func @f(%all: !llvm.ptr) {
   %size = llvm.mlir.constant(8 : i64) : i64
   %new = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
-  %more = llvm.insertvalue %new, %all[299] : !llvm.array<300 x ptr>
-  llvm.return %more : !llvm.array<300 x ptr>
+  %last = llvm.getelementptr %all[299] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
+  llvm.store %new, %last : !llvm.ptr, !llvm.ptr
+  llvm.return
 }
```
"""

from collections.abc import Iterator

from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for function, reason in unit.analysis.incomplete:
        place = unit.place(function.op or function.body.blocks[0].operations[0])
        message = f"{function.name or 'this module'} was not checked: {reason}"
        advice = "Split the function, or simplify it with -canonicalize."
        yield Finding(
            RULE.id, RULE.level, message, place, advice=advice, function=function.name, is_unchecked=True
        )


RULE = Rule("incomplete-analysis", Level.ERROR, __doc__, check)
