"""Accesses to variables that carry their bounds, as Fortran's do. Their elements are not followed."""

from functools import reduce

from memlint.checks.accesses.bounds import forbid_null, require
from memlint.checks.accesses.faults import Reason, Verdict
from memlint.checks.accesses.views import NOWHERE, Buffer, Indices, frozen
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Act, Designate, Subscript
from memlint.core.graph import STORAGE, Kind
from memlint.solve.expressions import Index, any_of, at_least, holds, negation, symbols_of
from memlint.solve.implication import follows


def designate(walk: Walk, step: Designate) -> None:
    record, outer, op = walk.record, walk.scope, step.op
    record.count(op, Verdict.PROVED)
    record.parts.update(step.parts)
    for part in (it for it in step.parts if record.verdicts.get(it)):
        record.count(op, record.verdicts[part])
        record.reasons.setdefault(op, record.reasons.get(part, Reason("unknown-index", None)))
    if not step.is_known:
        record.leave_open(op, "unknown-elements", None)
    if step.act is Act.READS:
        record.count_read(op, Verdict.UNDECIDED)
    elif step.act is Act.WRITES:
        walk.environment.escape([step.variable.term])
    if walk.enter_lanes(step.lanes) is not None and _is_set(walk, step) and step.subscripts:
        _require_bounds(walk, step)
    walk.leave(outer)


def _is_set(walk: Walk, step: Designate) -> bool:
    """Goes on where the variable is not null, and says whether that is anywhere."""
    # What is wrong with a subscript has been said there.
    if not (step.subscripts or step.act in (Act.READS, Act.WRITES)) or any(
        map(walk.record.verdicts.get, step.parts)
    ):
        return True
    environment, site = walk.environment, walk.site(step, step.act, step.variable, NOWHERE)
    is_null = any_of(*(it.condition for it in environment.addresses(step.variable.term) if not it.view))
    for condition in (is_null, holds(environment.number(step.is_null)) if step.is_null else 0):
        if condition != 0:
            forbid_null(walk, site, condition)
            if walk.record.verdicts[step.op] is Verdict.UNDECIDED:
                walk.record.leave_open(step.op, "may-be-null", None)
    return walk.narrow(negation(is_null), is_fact=True)


def _require_bounds(walk: Walk, step: Designate) -> None:
    number, product, last = walk.environment.number, walk.integers.product, step.subscripts[-1]
    lowers, sizes = (
        [number(it.lower) for it in step.subscripts],
        [number(it.extent) for it in step.subscripts],
    )
    indices = [number(it.number) - lower for it, lower in zip(step.subscripts, lowers, strict=True)]
    given = _given(walk, last)
    if given is not None and not sizes[1:] and last.extent.kind is Kind.UNKNOWN:
        sizes = [given]
    _require_inside(walk, step, indices, lowers, sizes)
    if given is not None and not follows(at_least(given, reduce(product, sizes)), (), walk.integers):
        place = indices[-1]
        for index, size in zip(indices[-2::-1], sizes[-2::-1], strict=True):
            place = product(place, size) + index
        _require_inside(walk, step, [place], [1], [given])


def _require_inside(walk: Walk, step: Designate, indices: Indices, lowers: Indices, sizes: Indices) -> None:
    array = Buffer(step.variable.value.name, None, None, frozen(sizes), walk.scope)
    array.lowers, array.is_of_bytes = lowers, False
    site = walk.site(step, step.act, step.variable, array)
    for at, (index, size) in enumerate(zip(indices, sizes, strict=True)):
        walk.record.count(step.op, require(walk, site, index, size, at))


def _given(walk: Walk, subscript: Subscript) -> Index | None:
    """How many elements a dummy argument or a pointer has been given. An outside caller gives enough."""
    if not subscript.storage:
        return None
    storage, width = subscript.storage
    size = walk.environment.number(storage)
    if walk.integers.unknown(STORAGE) in symbols_of(size, deeply=True):
        return None
    return size // width if width else walk.environment.unknown(storage, (storage, width))
