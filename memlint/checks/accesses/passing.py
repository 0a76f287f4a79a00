"""Gives arguments and results the values that are passed to them, along one of several ways."""

from collections.abc import Sequence

from memlint.checks.accesses.lanes import PassedVector
from memlint.checks.accesses.values import Frame
from memlint.checks.accesses.views import MAX_WAYS, Indices, View
from memlint.checks.accesses.walk import Walk
from memlint.ir import Operation, Value
from memlint.ir.types import Integer, Vector
from memlint.solve.expressions import MAX_WEIGHT, Index, select, weight


def pass_on(
    walk: Walk, targets: Sequence[Value], values: Sequence[Value], source: Frame | None = None
) -> None:
    pass_one_of(walk, targets, [1], [values], source or walk.frame)


def pass_one_of(
    walk: Walk, targets: Sequence[Value], conditions: Indices, ways: Sequence[Sequence[Value]], source: Frame
) -> None:
    """Each target is its value from the way whose condition holds. The source frame has those values."""
    if any(len(way) != len(targets) for way in ways):
        walk.escape_all((value for way in ways for value in way), source)
        return
    for target, *values in zip(targets, *ways, strict=True):
        type_ = walk.program.type_of(target) or walk.program.type_of(values[0])
        passed: Index | View | PassedVector | None = None
        if isinstance(type_, Integer):
            passed = _chosen(conditions, list(map(source.integer, values)))
        elif isinstance(type_, Vector) and len(values) == 1:
            passed = PassedVector(source, values[0])
        elif views := [view for value in values if (view := source.view(value, type_))]:
            passed = _chosen_view(target, conditions, views) if len(views) == len(values) else None
            for view in () if passed else views:
                walk.escape(view)
        if passed is not None:
            walk.frame.known[target] = passed


def _chosen(conditions: Indices, indices: Indices) -> Index | None:
    chosen = indices[-1]
    for condition, index in zip(conditions[:-1], indices, strict=False):
        chosen = select(condition, index, chosen)
        if weight(chosen) > MAX_WEIGHT:
            return None
    return chosen


def _chosen_view(target: Value, conditions: Indices, views: list[View]) -> View | None:
    ways = [(condition, view) for condition, view in zip(conditions, views, strict=True) if condition != 0]
    if len({view for _, view in ways}) == 1:
        return ways[0][1]
    shapes = [view.sizes for view in views if view.sizes is not None]
    if len(shapes) < len(views) or len(set(map(len, shapes))) > 1:
        return None
    sizes = [size for axis in zip(*shapes, strict=True) if (size := _chosen(conditions, axis)) is not None]
    is_simple = (
        sum(len(view.buffers) for view in views) <= MAX_WAYS and sum(map(weight, conditions)) <= MAX_WEIGHT
    )
    op = target.owner if isinstance(target.owner, Operation) else None
    return View(op, sizes, ways) if is_simple and len(sizes) == len(shapes[0]) else None
