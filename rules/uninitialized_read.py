"""
A value is computed from elements of an allocation that nothing wrote.

It goes element by element, so it finds an accumulator that was never filled, a skipped remainder, a padded
border and the tail of a `memref.realloc`. A copy of such elements is reported once it is used, or stays in an
argument, a global or a result. It is a warning if it needs certain sizes: see
[Accesses](accesses.md#verdicts).

```diff
 func.func @dot(%a: memref<8xf32>, %b: memref<8xf32>) -> f32 {
+  %zero = arith.constant 0.0 : f32
   %sum = memref.alloca() : memref<f32>
+  memref.store %zero, %sum[] : memref<f32>
   linalg.dot ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%sum : memref<f32>)
   %result = memref.load %sum[] : memref<f32>
   return %result : f32
 }
```
"""

from collections.abc import Iterator

from memlint.checks.accesses.faults import AccessKind
from memlint.core.accesses import Act
from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.accesses.of_kind(AccessKind.UNINITIALIZED_READ):
        what = f"unwritten {fault.buffer}"
        if element := fault.element:
            unit_ = "byte" if fault.is_in_bytes else "element"
            what = f"unwritten {unit_} {list(element) if element[1:] else element[0]} of {fault.buffer}"
        if fault.act is Act.HANDS_OUT:
            label = f"leaves {what} in {fault.name}"
        else:
            label = f"reads {'a copy of ' if fault.sources else ''}{what}"
        advice = f"Write all of {fault.buffer} that is read, or fill it after its allocation."
        finding = unit.access_finding(RULE, fault, f"{unit.op_name(fault.op)} {label}", label, advice)
        yield unit.excused(finding, "reads unwritten memory", by_deallocation=False)


RULE = Rule("uninitialized-read", Level.ERROR, __doc__, check, cwe=908)
