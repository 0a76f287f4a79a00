"""Bounds on what a loop carries unevenly: numbers, and the bytes that lie ahead of pointers.

As in Houdini, a trip assumes every guess that holds on entry, and must hand each on to the next. A guess that
fails is withdrawn, and the function is walked again. Only a walk in which none fails proves anything.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import product
from math import inf, prod
from typing import NamedTuple

from memlint.checks.accesses.environment import (
    Environment,
    Progress,
    addresses_of,
    number_of,
    passed,
)
from memlint.checks.accesses.proofs import proves
from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import Buffer, bytes_ahead, frozen
from memlint.checks.accesses.walk import Walk
from memlint.core.graph import Edge, Kind, Loop, Term, origins
from memlint.passes.induction import back_edges, is_condition
from memlint.solve.counters import may_vary
from memlint.solve.expressions import (
    CONDITIONS,
    Compound,
    CompoundKind,
    Index,
    NonAffine,
    Sum,
    Symbol,
    all_of,
    at_least,
    high,
    linear,
    low,
    maximum,
    symbols_of,
)

# With more numbers than this, a loop gets no guesses that relate two of them.
_MAX_RELATED = 6

Values = Mapping[Term, Index]


class _Guess(NamedTuple):
    """That `sign * term >= factor * other + rest`."""

    term: Term
    rest: Index
    other: Term | None = None
    factor: Index = 0
    sign: int = 1


class Invariants:
    """Of one loop, from where its trip begins."""

    def __init__(self, walk: Walk, loop: Loop, trip: Environment) -> None:
        self.walk, self.loop, self.trip = walk, loop, trip
        assert trip.outer and trip.progress
        self._anywhere = trip.outer.within(loop, Scope.anywhere(), Progress(()))
        entries = trip.progress.entries
        self.pointers: list[Term] = []
        first = self.first = dict[Term, Index]()
        for term in (it for it in loop.header.params if it.kind is Kind.PHI and not is_condition(it)):
            if (ahead := bytes_ahead(addresses_of(passed(entries, term)))) != 0:
                self.pointers.append(term)
                first[term] = ahead
            elif (number := number_of(passed(entries, term))) is not None and growth(walk, number) <= 1:
                first[term] = number
        self.numbers = [it for it in first if it not in self.pointers]
        self.guesses = {
            (term, at): guess
            for term in filter(trip.is_uneven, first)
            for at, guess in enumerate(self._guesses(term, first))
            if (term, at) not in walk.guesses.withdrawn and self._holds(guess, first, walk.scope)
        }
        self._assume(first)

    def _guesses(self, term: Term, first: Values) -> Iterator[_Guess]:
        start, ahead = first[term], self._anywhere
        if term in self.pointers:
            yield _Guess(term, int(max(0, min(low(start), self.walk.guesses.least_bytes.get(term, inf)))))
            # An aligned buffer has one byte to spare.
            yield from (_Guess(term, start), _Guess(term, start - 1))
            sources = [size for it in origins([term]) if (size := ahead.activation.bytes.get(it))]
        else:
            yield from (_Guess(term, 0), _Guess(term, start), _Guess(term, -start, sign=-1))
            sources = origins([term])
        for other in (it for it in self.numbers if it is not term):
            factors = dict.fromkeys(self._ratios(sources, origins([other])))
            if term in self.pointers:
                yield from (_Guess(term, 0, other, it) for it in factors)
            elif len(self.numbers) <= _MAX_RELATED:
                for factor, sign in product({1: None} | factors, (1, -1)):
                    gap = start - self.walk.integers.product(factor, first[other])
                    for rest in (0, gap) if gap and isinstance(gap, int) else (0,):
                        yield _Guess(term, rest * sign, other, factor * sign, sign)

    def _ratios(self, these: Sequence[Term], those: Sequence[Term]) -> Iterator[Index]:
        """How many times faster one of these grows than one of those."""
        for this, that in product(map(self._anywhere.number, these), map(self._anywhere.number, those)):
            for part, factor in (dict.fromkeys(linear(this)[0], 1) | linear(that)[0]).items():
                slope = self.walk.integers.slope(this, part)
                if slope and factor > 0 and not may_vary(slope) and high(slope // factor) > 0:
                    yield slope // factor

    def _bound(self, guess: _Guess, values: Values) -> Index:
        return (
            self.walk.integers.product(guess.factor, values[guess.other]) + guess.rest
            if guess.other
            else guess.rest
        )

    def _claim(self, guess: _Guess, values: Values) -> Index:
        return at_least(values[guess.term] * guess.sign, self._bound(guess, values))

    def _holds(self, guess: _Guess, values: Values, scope: Scope) -> bool:
        return proves(self.walk, self._claim(guess, values), scope)

    def _assume(self, first: Values) -> None:
        walk, trip, guesses = self.walk, self.trip, [*self.guesses.values()]
        for term in filter(trip.is_uneven, self.numbers):
            floors = [it.rest for it in guesses if it.term is term and not it.other and it.sign > 0]
            if first[term] in floors and _Guess(term, -first[term], sign=-1) in guesses:
                trip.bind(term, first[term])
            else:
                trip.unknown(term).low = max(map(low, (trip.number(term), *floors)))
        now = {it: trip.number(it) for it in self.numbers}
        walk.narrow(all_of(*(self._claim(it, now) for it in guesses if it.term in now)), is_fact=True)
        for term in filter(trip.is_uneven, self.pointers):
            size = maximum(0, *(self._bound(it, now) for it in guesses if it.term is term))
            trip.define(term, Buffer("", None, None, frozen([size]), walk.scope))

    def check(self, scope: Scope, back: Edge) -> None:
        """Withdraws the guesses that do not hold for what this way hands on."""
        walk, where, args = self.walk, self.trip, back.args
        values = {it: where.number(args[it.data]) for it in self.numbers}
        values |= {it: bytes_ahead(where.addresses(args[it.data])) for it in self.pointers}
        # A number that is multiplied on each trip soon wraps, unless that much memory is allocated.
        sizes = {it.other for it in self.guesses.values() if it.term in self.pointers}
        sizes.update(size for it in self.loop.extents.values() for size in it.values())
        wrapping = {it for it in self.numbers if it not in sizes and growth(walk, values[it]) > 1}
        wrapping.update(it for it in self.numbers if self._adds_up_too_far(it))
        for (term, at), guess in self.guesses.items():
            if term in wrapping or not self._holds(guess, values, scope):
                walk.guesses.has_failed = True
                if term in self.pointers and at == 0:
                    walk.guesses.least_bytes[term] = low(values[term])
                else:
                    walk.guesses.withdrawn.add((term, at))

    def _adds_up_too_far(self, term: Term) -> bool:
        """The file's own numbers may make it wrap. If they bound it, later arithmetic is told so."""
        trip, progress, number = self.trip, self.trip.progress, self.trip.number(term)
        trips = high(progress.distance) // progress.pace + 1 if progress and progress.distance else inf
        if not trips < inf:
            return False
        # Its interval is worked out anew, with what earlier loops have told.
        first, outer = Sum(*linear(self.first[term])), trip.outer.scope.counters() if trip.outer else ()
        rounds = prod(it for loop in outer if (it := loop.high - loop.low + 1) < inf)
        steps = (trip.number(it) - number for it in origins([term]) if self.loop.contains(it.home))
        if any(_size(first) + _size(it) * trips * rounds >= 2**31 for it in steps):
            return True
        added = [0, *(trip.number(it.args[term.data]) - number for it in back_edges(self.loop))]
        if type(number) is Symbol and self.walk.guesses.carried.get(number) is self.loop:
            number.low = max(number.low, low(first) + min(map(low, added)) * trips)
            number.high = min(number.high, high(first) + max(map(high, added)) * trips)
        return False


def _size(index: Index) -> float:
    """As far as the file's own numbers tell."""
    return max((abs(it) for it in (low(index), high(index)) if abs(it) < inf), default=0)


def growth(walk: Walk, index: Index, carried: Container[object] = ()) -> float:
    """At most how many times it holds one of these numbers, or else one that a loop carries."""
    index, carried = walk.integers.too_heavy.get(index, index), carried or walk.guesses.carried
    if isinstance(index, Sum):
        return sum(abs(factor) * growth(walk, part, carried) for part, factor in index.parts.items())
    if isinstance(index, Compound) and index.kind not in (*CONDITIONS, CompoundKind.REMAINDER):
        divisor = low(index.operands[1]) if index.kind is CompoundKind.QUOTIENT else 1
        return max(growth(walk, it, carried) for it in index.operands) / divisor
    if isinstance(index, NonAffine):
        return inf if any(it in carried for it in symbols_of(index, deeply=True)) else 0
    return index in carried
