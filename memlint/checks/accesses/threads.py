"""Keeps the log from which races are found. A walk has none unless two ops of its module may run at once."""

from collections.abc import Iterator, Sequence

from memlint.checks.accesses import parts
from memlint.checks.accesses.scopes import MAX_HEIGHT, Scope
from memlint.checks.accesses.views import (
    Buffer,
    Indices,
    Location,
    View,
    dot,
    flattened,
    locate,
    unflattened,
)
from memlint.checks.accesses.walk import Walk
from memlint.checks.races.log import Calls, Contact, Mark, Moment, ThreadLog
from memlint.core.accesses import Access, Store
from memlint.core.steps import Use
from memlint.core.threads import Barrier, Commit, End, Enter, Pass, Runs, Spawn, Touch, Wait, Waited
from memlint.ir import Operation, Value
from memlint.ir.affine import AffineMap
from memlint.ir.types import MemRef, Strided
from memlint.solve.expressions import Index, Symbol, high, holds, substituted

Ordering = Enter | Spawn | End | Barrier | Commit | Wait | Waited | Pass


def settle(walk: Walk) -> None:
    """Looks for races among what has been logged, none of which is still running."""
    if (log := walk.log) and (log.contacts or log.uses or log.barriers):
        from memlint.checks.races.meeting import Referee
        from memlint.checks.races.parallel import check_parallel
        from memlint.checks.races.pending import check_pending

        log.contacts += (it for it in log.uses if it.op not in log.told)
        referee = Referee(log, walk.solver, walk.integers, lambda it: _may_be_reached(walk, it.buffer))
        check_parallel(referee)
        check_pending(referee)
        log.contacts, log.uses, log.barriers, log.fences = [], [], [], []


def _may_be_reached(walk: Walk, buffer: Buffer) -> bool:
    contents = walk.contents.get(buffer)
    return not contents or contents.has_escaped or buffer.outlives


def _watching(walk: Walk) -> ThreadLog | None:
    return walk.log if walk.log and walk.log.is_watching(walk.scope) else None


def _now(walk: Walk, log: ThreadLog, op: Operation) -> tuple[int, Operation, Calls, Scope]:
    log.now += 1
    return log.now, op, walk.calls, walk.scope


def _leave_regions_open(log: ThreadLog, scope: Scope, why: str) -> None:
    tasks = (it.op for it in log.marks_of(scope) if isinstance(it.step, Spawn))
    for region in (*(it.op for it in scope.counters() if it.parallel), *tasks):
        log.races.leave_open(region, why)


def note_skipped(walk: Walk, call: Operation) -> None:
    if walk.log:
        _leave_regions_open(walk.log, walk.scope, "unknown-call")
        note_order(walk, Barrier(call, is_sure=False))


def note_access(walk: Walk, step: Access, view: View, indices: Indices | None) -> None:
    if not (log := _watching(walk)):
        return
    log.told.add(step.op)
    places = _located(view, indices)
    if step.runs_on:
        places = [*map(_in_rows, places)]
    mark, is_copy = log.tagged, isinstance(step, Store) and step.source and step.source.op is step.op
    tag = mark.step.tag if mark and mark.op is step.op and not isinstance(mark.step, Enter) else None
    if mark and tag is step.operand.value:
        mark.tag = places[0] if len(places) == 1 else None
    elif is_copy and _is_copied_onto_itself(log, step.op, places, walk.scope):
        log.contacts.pop()
    else:
        log.contacts += _contacts(
            walk, step.op, step.operand.value, places, isinstance(step, Store), step.is_atomic
        )


def _is_copied_onto_itself(log: ThreadLog, op: Operation, places: Sequence[Location], scope: Scope) -> bool:
    """Bufferization leaves such copies, which do nothing."""
    match log.contacts[-1:], places:
        case [source], [Location(_, buffer, [*element])] if source.op is op and source.buffer is buffer:
            lanes: dict[Symbol, Index] = dict(zip(source.counters, scope.counters(), strict=False))
            return [substituted(it, lanes) for it in source.place.coordinates or ()] == element
    return False


def note_bytes(walk: Walk, step: Access, view: View, start: Index | None) -> None:
    outer = walk.scope
    if (byte := walk.enter_loop(0, step.width or 1)) is not None:
        note_access(walk, step, view, None if start is None else [start + byte])
    walk.leave(outer)


def _in_rows(place: Location) -> Location:
    """A vector may run on from one row into the next."""
    at, sizes = place.coordinates, place.buffer.sizes
    if not (at and sizes) or isinstance(at[-1], int) or at[-1].high < high(sizes[-1]):
        return place
    return place._replace(coordinates=unflattened(flattened(at, sizes), sizes) or at)


def _in_memory(walk: Walk, place: Location) -> Location:
    """Under a layout whose rows overlap, two indices name one element."""
    type_, reach = place.buffer.type, 0
    if not (
        isinstance(type_, MemRef) and place.coordinates and len(place.coordinates) == len(type_.shape or ())
    ):
        return place
    if isinstance(map_ := type_.layout, AffineMap) and not (map_.symbols or None in (type_.shape or ())):
        return place._replace(
            coordinates=[walk.integers.affine(it, place.coordinates) for it in map_.results]
        )
    if not isinstance(strided := type_.layout, Strided):
        return place
    axes = zip(strided.strides, type_.shape or (), strict=False)
    for stride, size in sorted((abs(it), size or 2) for it, size in axes if it is not None and size != 1):
        if stride <= reach:
            at = dot(place.coordinates, strided.strides)
            return place._replace(coordinates=None if at is None else [at])
        reach += stride * (size - 1)
    return place


def note_use(walk: Walk, step: Use) -> None:
    """Unless other steps tell what its op does, it may touch any element."""
    log, op = _watching(walk), step.op
    if log and not (op.regions or op in log.told):
        places = [Location(1, it, None) for it in parts.buffers(walk, walk.environment, step.term)]
        log.uses += _contacts(walk, op, step.operand, places, step.may_write, False)


def note_touch(walk: Walk, step: Touch) -> None:
    if not (log := _watching(walk)):
        return
    log.told.add(step.op)
    outer, (term, value, type_) = walk.scope, step.variable
    if walk.enter_lanes(step.lanes) is None:
        places = []
    elif type_:
        places = locate(walk.environment.view(term, type_), [0] * len(type_.shape or ()))
    elif step.is_in_bytes:
        addresses = ((it, _located(view, [at])) for it, view, at in walk.environment.addresses(term) if view)
        places = [place._replace(condition=it) for it, own in addresses for place in own]
    else:
        places = parts.places(walk, term, step.picks)
    for contact in _contacts(walk, step.op, value, places, step.writes, step.is_atomic):
        log.contacts.append(contact)
        contact.is_variable, last = not (type_ or step.is_in_bytes), step.picks[-1] if step.picks else 0
        if not step.lanes:
            contact.subscripts = (
                [] if isinstance(last, int) else [walk.environment.number(it.first) for it in last]
            )
    walk.leave(outer)


def _located(view: View, indices: Indices | None) -> list[Location]:
    """The size of a pointer's buffer need not be known."""
    return [Location(1, view, indices)] if isinstance(view, Buffer) else locate(view, indices)


def _contacts(
    walk: Walk, op: Operation, operand: Value, places: Sequence[Location], writes: bool, is_atomic: bool
) -> Iterator[Contact]:
    log = walk.log
    assert log
    ops, marks = log.races.ops, log.marks_of(walk.scope)
    if walk.scope.height > MAX_HEIGHT:
        _leave_regions_open(log, walk.scope, "too-complex")
        return
    for place in (_in_memory(walk, it) for it in places) if ops.is_memory(operand) else ():
        buffer = place.buffer
        names = (operand, *(buffer.op.results[:1] if buffer.op else ()))
        private_to = next(filter(None, map(ops.private_to, names)), None)
        is_unfollowed = buffer not in walk.contents and buffer not in log.followed
        now = _now(walk, log, op)
        yield Contact(*now, place, operand, writes, is_atomic, marks, log.waited, private_to, is_unfollowed)


def note_order(walk: Walk, step: Ordering) -> None:
    log, number = walk.log, walk.environment.number
    if not log:
        # A walk that only tries invariants keeps none.
        return
    match step:
        case Enter() | Spawn():
            guard = holds(number(step.guard)) if isinstance(step, Enter) and step.guard else 1
            walk.scope = Scope(walk.scope, None, guard, is_fact=guard == 1)
            log.tagged = log.marks[walk.scope] = Mark(*_now(walk, log, step.op), step)
            if isinstance(step, Enter) and step.chunk:
                log.tagged.chunk = number(step.chunk)
            if isinstance(step, Enter) and step.runs is Runs.UNKNOWN:
                log.races.leave_open(step.op, "unknown-threads")
        case End():
            marks = (it for it in log.marks_of(walk.scope) if it.op is step.op and it.calls == walk.calls)
            walk.scope = next((it.scope.parent for it in marks), None) or walk.scope
        case Barrier() if log.is_watching(walk.scope):
            (log.barriers if step.is_sure else log.fences).append(Moment(*_now(walk, log, step.op)))
        case Commit():
            log.commits.append(Moment(*_now(walk, log, step.op)))
        case Wait():
            log.tagged = Mark(*_now(walk, log, step.op), step)
            log.waits.append(log.tagged)
        case Waited():
            log.waited = {**log.waited, walk.environment.activation.calls: step.tokens}
        case Pass():
            log.passed[step.term] = step
