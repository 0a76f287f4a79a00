"""How many trips a loop makes whose op does not say so."""

from collections.abc import Iterable
from typing import NamedTuple

from memlint.checks.accesses.environment import Arrival, Environment, Progress
from memlint.checks.accesses.proofs import proves
from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.verdicts import natural
from memlint.checks.accesses.walk import Walk
from memlint.core.graph import Counted, Edge, Loop, Node
from memlint.passes.induction import back_edges
from memlint.solve.counters import may_vary
from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Index,
    Origin,
    Symbol,
    all_of,
    at_least,
    equal,
    high,
    holds,
    linear,
    low,
    maximum,
    minimum,
    negation,
    operands_of,
    select,
    symbols_of,
)
from memlint.solve.implication import follows

# A loop whose trips constants tell is walked trip by trip if there are no more than this.
MAX_TRIPS_WALKED = 32
# Stands for the distance that a loop goes if it passes its end.
_ENDLESS = 2**31


class Limit(NamedTuple):
    """The loop goes on as long as it has not come further than `distance`, at `pace` a trip."""

    distance: Index
    pace: int
    # Its counter is known to arrive just at its bound.
    meets_bound: bool = False

    @property
    def final(self) -> Index:
        """How far it has come when its test fails."""
        if self.meets_bound:
            return self.distance + 1
        return maximum(self.distance // self.pace + 1, 0) * self.pace

    def end(self, walk: Walk) -> Index:
        """A bound for all its trips, as plain as can be, since rows are multiplied by it."""
        last = self.distance + (1 if self.meets_bound else self.pace)
        has_trip = self.meets_bound or follows(at_least(last, 0), walk.scope.guards(), walk.integers)
        return (last if has_trip else maximum(last, 0)) + 1


def latch_of(loop: Loop) -> Node | None:
    return backs[0].source if len(backs := back_edges(loop)) == 1 else None


def limits_of(
    walk: Walk, loop: Loop, entries: list[Arrival], exits: Iterable[Edge]
) -> tuple[dict[Edge, Limit], list[Edge]]:
    """Of the exits that every trip comes by; and apart, those for which another always comes first."""
    passed = [loop.header]
    while len(on := [it.target for it in passed[-1].outgoing if loop.contains(it.target)]) == 1:
        if on[0].is_header:
            break
        passed += on
    found = {it: _limit_of(walk, loop, entries, it) for it in exits if it.source in (*passed, latch_of(loop))}
    limits = {edge: limit for edge, limit in found.items() if limit}
    counts = {edge: limit.final // limit.pace for edge, limit in limits.items()}
    dead = [edge for edge in limits if any(high(it) < low(counts[edge]) for it in counts.values())]
    return {edge: limit for edge, limit in limits.items() if edge not in dead}, dead


def _limit_of(walk: Walk, loop: Loop, entries: list[Arrival], exit_: Edge) -> Limit | None:
    trip = Symbol(Origin.COUNTER, 0, 0)
    ahead = walk.environment.within(loop, Scope.anywhere(), Progress(entries, trip))
    goes_on = negation(holds(ahead.number(exit_.condition)))
    if may_vary(goes_on):
        return None
    limits = [_limit(walk, part, trip) for part in operands_of(CompoundKind.ALL, goes_on)]
    known = [limit for limit in limits if limit]
    if len(known) < len(limits) or len({it.pace for it in known}) != 1:
        return None
    return Limit(minimum(*(it.distance for it in known)), known[0].pace, all(it.meets_bound for it in known))


def _limit(walk: Walk, goes_on: Index, trip: Symbol) -> Limit | None:
    tests = operands_of(CompoundKind.ANY, goes_on)
    falling = [limit for test in tests if (limit := _falling(test, trip))]
    if len({it.pace for it in falling}) != 1:
        return None
    distance, pace = maximum(*(it.distance for it in falling)), falling[0].pace
    others = [test for test in tests if not _falling(test, trip)]
    if not others:
        return Limit(distance, pace)
    if others == [at_least(trip * pace, distance + 2)]:
        # It ends only where the counter is just at its bound.
        meets = all_of(at_least(distance, -1), equal((distance + 1) % pace, 0))
        if meets == 0:
            return Limit(_ENDLESS, pace)
        return Limit(distance, pace, meets_bound=True) if _holds_for_sizes(walk, meets) else None
    if len(others) > 1 or trip in symbols_of(*others):
        return None
    # Read as unsigned, a negative bound is huge. One that is a plain unknown is taken not to be.
    untested = symbols_of(*others).keys() - walk.shapes.maybe_negative
    is_plain = any(others[0] == at_least(-1, symbol) for symbol in untested)
    is_natural = is_plain or _holds_for_sizes(walk, negation(others[0]))
    return Limit(distance if is_natural else select(others[0], _ENDLESS, distance), pace)


def _holds_for_sizes(walk: Walk, condition: Index) -> bool:
    """For inputs that are not negative, unless the program tests for that."""
    symbols = symbols_of(condition, walk.scope.condition)
    given = natural(it for it in symbols if it not in walk.shapes.maybe_negative)
    return proves(walk, condition, walk.scope.where(given) or walk.scope)


def _falling(test: Index, trip: Symbol) -> Limit | None:
    if not (isinstance(test, Compound) and test.kind is CompoundKind.TEST):
        return None
    slope = linear(test.operands[0])[0].get(trip, 0)
    distance = test.operands[0] - trip * slope
    is_straight = slope < 0 and trip not in symbols_of(distance, deeply=True)
    return Limit(distance, -slope) if is_straight else None


def has_few_trips(outer: Environment, loop: Loop, entries: list[Arrival], back: Edge, exit_: Edge) -> bool:
    """Constants decide its test on each of them, as for a stride that is halved."""
    arrivals = entries
    for _ in range(MAX_TRIPS_WALKED + 1):
        trip = outer.within(loop, Scope.anywhere())
        trip.arrivals[loop.header] = arrivals
        if (ends := holds(trip.number(exit_.condition))) != 0:
            return ends == 1
        arrivals = [Arrival(1, trip, back)]
    return False


def has_few_exponents(outer: Environment, counted: Counted) -> bool:
    """Trip by trip, each of its shifts is by a constant."""
    match [*map(outer.number, counted[1:4])] if counted.is_exponent and not counted.parallel else ():
        case [int(lower), int(upper), int(step)] if step:
            return not range(lower, upper, step)[MAX_TRIPS_WALKED // 2 :]
    return False
