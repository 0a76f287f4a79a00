"""When one run of an op comes before a run of another, and what can lie between the two."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memlint.checks.races.log import Mark, Moment, ThreadLog
from memlint.core.graph import Parallel
from memlint.core.threads import Spawn, Wait
from memlint.solve.counters import Counter, in_order, unknowns_of
from memlint.solve.expressions import (
    CompoundKind,
    Index,
    Origin,
    Symbol,
    all_of,
    at_least,
    equal,
    maximum,
    operands_of,
    select,
    substituted,
    symbols_of,
    times,
)
from memlint.solve.points import Hole

TEAMS = (Parallel.BLOCKS, Parallel.THREADS)


class Twin(Symbol):
    """What a symbol is in another thread or trip."""

    __slots__ = ("original",)

    def __init__(self, original: Symbol) -> None:
        super().__init__(original.origin, original.depth, original.low, original.high)
        self.original, self.value = original, original.value


class Side(NamedTuple):
    """One run of an op, with these values in place of some of its symbols."""

    moment: Moment
    values: Mapping[Symbol, Index] = {}

    def of(self, index: Index) -> Index:
        return substituted(index, self.values)

    def at(self, moment: Moment) -> "Side":
        """The run of an op around this one."""
        return Side(moment, self.values)

    @property
    def reached(self) -> Index:
        return self.of(self.moment.scope.condition)


def another(moment: Moment, depth: int, *indices: Index) -> dict[Symbol, Index]:
    """Values for any run of it that is in the same trip of so many of the outermost loops."""
    inner = moment.counters[depth:]
    symbols = symbols_of(*inner, *(it.lower for it in inner), moment.scope.condition, *indices)
    return {it: Twin(it) for it in symbols if it.depth > depth or it in inner}


def shared_loops(one: Moment, other: Moment, depth: int = 0) -> list[Counter]:
    """Those around both whose trips one thread takes in turn."""
    pairs = zip(one.counters[depth:], other.counters[depth:], strict=False)
    return [it for it, its in pairs if it is its and it.parallel not in TEAMS]


def may_precede(first: Moment, second: Moment, depth: int) -> bool:
    return first.number < second.number or bool(shared_loops(first, second, depth))


def precedes(first: Side, second: Side) -> Index:
    """Threads may begin a loop at different values, so it is their trips that are compared."""
    trips = (loop - loop.lower for loop in shared_loops(first.moment, second.moment))
    return in_order(
        [(first.of(it), second.of(it)) for it in trips], first.moment.number < second.moment.number
    )


def between(first: Side, second: Side, middle: Sequence[Side], demand: Index = 1) -> Hole:
    """Where those in the middle run, in their order, after the first and before the second."""
    chain, given = [first, *middle, second], set(operands_of(CompoundKind.ALL, first.moment.scope.condition))
    reached = (
        part for side in middle for part in operands_of(CompoundKind.ALL, side.reached) if part not in given
    )
    condition = all_of(demand, *map(precedes, chain, chain[1:]), *reached)
    own = symbols_of(*(it for side in middle for it in side.values.values()))
    return Hole([it for it in symbols_of(condition) if it in own], condition)


def is_followed(moment: Moment, depth: int) -> bool:
    """It is known in which trips of the inner loops it runs."""
    return all(it.depth <= depth for it in unknowns_of(moment.scope.condition))


def endings(log: ThreadLog, task: Side, depth: int) -> Iterator[tuple[Side, Index | None]]:
    """Each wait that may end a task without a token, and when it does; None if that is not known."""
    mark = task.moment
    assert isinstance(mark, Mark) and isinstance(mark.step, Spawn)
    for wait in log.waits:
        assert isinstance(wait.step, Wait)
        if bool(wait.step.tag) != bool(mark.step.tag) or not may_precede(mark, wait, depth):
            continue
        element = (wait.tag and wait.tag.coordinates) or ()
        side = Side(wait, {**_of_outer(task, depth), **another(wait, depth, *element)})
        ends = _has_tag(task, side, depth) if mark.step.tag else _is_older(log, task, side, wait.step.pending)
        if ends != 0:
            yield side, ends if is_followed(wait, depth) else None


def _of_outer(side: Side, depth: int) -> dict[Symbol, Index]:
    return {symbol: value for symbol, value in side.values.items() if symbol.depth <= depth}


def _has_tag(task: Side, wait: Side, depth: int) -> Index | None:
    assert isinstance(task.moment, Mark) and isinstance(wait.moment, Mark)
    one, other = task.moment.tag, wait.moment.tag
    if not (one and other) or one.coordinates is None or other.coordinates is None:
        return None
    if any(it.depth > depth for it in unknowns_of(*one.coordinates, *other.coordinates)):
        return None
    pairs = zip(map(task.of, one.coordinates), map(wait.of, other.coordinates), strict=False)
    return all_of(int(one.buffer is other.buffer), *(equal(*pair) for pair in pairs))


def _is_older(log: ThreadLog, task: Side, wait: Side, pending: int) -> Index | None:
    """Its own group has been closed by then, and as many more as may stay pending."""
    closed: Index = 0
    for commit in log.commits if pending else ():
        before, by_then = _runs_before(commit, task), _runs_before(commit, wait)
        if before is None or by_then is None:
            return None
        closed = closed + by_then - before
    return at_least(closed, pending + 1) if pending else 1


def _runs_before(moment: Moment, side: Side) -> Index | None:
    """How often it has run by then, if that is affine."""
    shared, is_before = shared_loops(moment, side.moment), moment.number < side.moment.number
    each: Index | None = 1
    total: Index | None = int(is_before)
    for scope in moment.scope.outwards():
        if (loop := scope.counter) and loop.parallel in TEAMS:
            break
        if each is None or total is None:
            return None
        if loop and loop in symbols_of(each):
            return None
        if loop and loop in shared:
            earlier = times((loop - loop.lower) // loop.step, each)
            total = None if earlier is None else total + earlier
        if loop:
            each = times(each, maximum((loop.upper - loop.lower + (loop.step - 1)) // loop.step, 0))
            total = total if loop in shared else times(each, int(is_before))
        elif total is not None and not scope.is_fact:
            each, total = select(scope.guard, each, 0), select(scope.guard, total, 0)
    is_exact = total is not None and all(
        it.origin is not Origin.OPAQUE or not it.depth for it in symbols_of(total)
    )
    return side.of(total) if total is not None and is_exact else None
