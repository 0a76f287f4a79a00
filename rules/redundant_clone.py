"""
A clone and one free can both go, which saves an allocation and a copy.

The source then serves as the clone, and the later of their two frees releases it.
[Redundant clones](passes.md#redundant-clones) has the conditions.

```diff
 func.func @f() -> memref<8xf32> {
   %a = memref.alloc() : memref<8xf32>
-  %b = bufferization.clone %a : memref<8xf32> to memref<8xf32>
-  memref.dealloc %a : memref<8xf32>
-  return %b : memref<8xf32>
+  return %a : memref<8xf32>
 }
```
"""

from collections.abc import Iterator
from dataclasses import replace

from memlint.findings import Finding, Level, Subject
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    if not any(effects.clones for effects in unit.effects_in_use):
        return
    from memlint.predict.redundancy import redundant_clones

    for clone, free, _ in redundant_clones(unit):
        copy, source, freed = clone.results[0].name, clone.operands[0].name, free.operands[0].name
        trace = [
            unit.label(clone, f"{source} can take its place"),
            unit.label(free, "this free goes with it"),
        ]
        message = f"the clone {copy} can go, together with the free of {freed}"
        advice = f"Use {source} for {copy}, through a cast if their types differ, and delete both ops."
        finding = unit.finding_at(RULE, clone, message, trace, advice)
        yield replace(finding, subject=Subject("REDUNDANT_CLONE", copy, clone.start, finding.origin))


RULE = Rule("redundant-clone", Level.NOTE, __doc__, check)
