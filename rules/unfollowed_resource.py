"""
Ops or calls look like allocation or release, but no op table describes them.

A leak or a double free of what they make would pass unseen, so one warning a file names them. Describe them
in an [op table](op-tables.md), with `pure = true` if only the name misleads.

```diff
 func.func @f() {
-  %a = my.alloc_block : !my.block
-  my.free_block %a : !my.block
+  %a = memref.alloc() : memref<8xf32>
+  memref.dealloc %a : memref<8xf32>
   return
 }
```
"""

from collections.abc import Iterator
from dataclasses import replace

from memlint.findings import Finding, Label, Level, Subject, listed
from memlint.rule import Rule
from memlint.unit import Unit

_NAMED = 4
_ADVICE = "Say what they do in an op table; `memlint ops unknown` prints one to fill in."


def check(unit: Unit) -> Iterator[Finding]:
    """One finding for each name, which `merge` words."""
    seen = set()
    for op in sorted(unit.analysis.look_alikes, key=lambda op: op.start):
        if (name := unit.callee(op) or op.name) not in seen:
            seen.add(name)
            finding = unit.finding_at(RULE, op, name, advice=_ADVICE)
            yield replace(finding, subject=Subject("LOOK_ALIKE", name, op.start))


def merge(findings: list[Finding]) -> Iterator[Finding]:
    places = {finding.subject.buffer: finding.place for finding in reversed(findings) if finding.subject}
    names = sorted(places, key=places.__getitem__)
    looks, is_ = ("looks", "is") if len(names) == 1 else ("look", "are")
    yield replace(
        findings[0],
        message=f"{listed(names, most=_NAMED)} {looks} like allocation or release, but {is_} not followed",
        trace=tuple(Label(places[name], f"no table describes {name}") for name in names),
        subject=None,
    )


RULE = Rule("unfollowed-resource", Level.WARNING, __doc__, check, merge=merge)
