"""
An op touches an element that its memref, tensor or array does not have.

That covers loads and stores of all kinds, views that reach past their source, operands whose sizes disagree,
and casts that promise a wrong size or layout. Tiling, peeling, fusion and vectorization are the usual causes.
It is a warning if it needs certain sizes: see [Accesses](accesses.md#verdicts).

```diff
 func.func @clear(%a: memref<40xf32>, %zero: f32) {
-  affine.for %i = 0 to 41 {
+  affine.for %i = 0 to 40 {
     affine.store %zero, %a[%i] : memref<40xf32>
   }
   return
 }
```
"""

from collections.abc import Iterator
from dataclasses import replace

from memlint.checks.accesses.faults import AccessFault, AccessKind
from memlint.core.accesses import Act
from memlint.findings import Finding, Level
from memlint.graphs.names import operand_name
from memlint.lower.consumers import is_dead
from memlint.rule import Rule
from memlint.unit import Unit

_VERBS = {Act.READS: "reads", Act.WRITES: "writes", Act.VIEWS: "takes in"}
_PROPERTIES = {
    Act.NEEDS_SIZE: "size",
    Act.NEEDS_RANK: "rank",
    Act.NEEDS_STRIDE: "stride",
    Act.NEEDS_OFFSET: "offset",
}


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.accesses.of_kind(AccessKind.OUT_OF_BOUNDS):
        label, advice = _describe(unit, fault)
        if not fault.witness.is_certain:
            advice = "Other sizes are safe. Handle this one too, or rule it out with cf.assert."
        finding = unit.access_finding(RULE, fault, f"{unit.op_name(fault.op)} {label}", label, advice)
        if is_dead(unit.program, fault.op):
            finding = replace(finding, level=Level.NOTE, advice=f"Nothing uses its result so far. {advice}")
        elif fault.act is Act.POINTS:
            advice = f"It does harm once anything goes through that address. {advice}"
            finding = replace(finding, level=Level.WARNING, advice=advice)
        elif fault.is_dropped:
            finding = replace(finding, level=Level.WARNING, advice=f"The hardware drops the write. {advice}")
        yield finding


def _describe(unit: Unit, fault: AccessFault) -> tuple[str, str]:
    [number], limit = fault.element, fault.limit
    where = fault.name if fault.dimension is None else f"dimension {fault.dimension} of {fault.name}"
    if fault.bounds:
        return _describe_subscript(operand_name(unit.program, fault.op, fault.name), fault, *fault.bounds)
    if fault.act in _VERBS:
        what = "byte" if fault.is_in_bytes else "element"
        return (
            f"{_VERBS[fault.act]} {what} {number} of {limit} in {where}",
            "Correct the index, its loop's bounds or the size.",
        )
    if fault.act is Act.ASKS_SIZE:
        return f"asks for dimension {number} of {where}, whose rank is {limit}", "Dimensions count from 0."
    what = _PROPERTIES[fault.act]
    return f"needs {where} to have {what} {number}, but it has {limit}", f"Make the {what}s agree."


def _describe_subscript(name: str, fault: AccessFault, lower: int, rank: int) -> tuple[str, str]:
    [number], limit, dimension = fault.element, fault.limit, fault.dimension or 0
    if fault.act is Act.NEEDS_SIZE:
        where = name if rank == 1 else f"dimension {dimension + 1} of {name}"
        return f"assigns {number} elements to {where}, which has {limit}", "Make the shapes agree."
    # Below the lower bound, the upper one may not be known.
    upper = "" if number < 0 and not limit else lower + limit - 1
    element, bounds = (
        ", ".join(text if at == dimension else ":" for at in range(rank))
        for text in (str(lower + number), f"{lower}:{upper}")
    )
    verb = "takes the address of" if fault.act is Act.POINTS else "takes"
    return (
        f"{verb} {name}({element}) of {name}({bounds})",
        "Correct the subscript, its loop's bounds or the array's.",
    )


RULE = Rule("out-of-bounds", Level.ERROR, __doc__, check, cwe=119)
