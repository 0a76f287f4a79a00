"""Decides whether some integers meet a list of claims: by trying a few, or by asking isl."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from random import Random
from typing import NamedTuple

from memlint.checks.ownership.confirmation.facts import Claim
from memlint.checks.ownership.symbols import Linear, Quantity, reachable
from memlint.core.arithmetic import Calculation, Computes
from memlint.solve import isl, sets
from memlint.solve.arithmetic import Integers
from memlint.solve.expressions import MAX_WEIGHT, Index, Origin, Symbol, all_of, at_least, inside, weight

# The claims that may be looked at for a function, and for each of its nodes.
_WORK, _WORK_PER_NODE = 50_000, 100
# What a question to isl counts for, each of its parts, and one that it gives up on.
_QUESTION, _PER_PART, _GIVING_UP = 30, 4, 10_000
_TRIALS, _SMALL = 20, 1 << 15

Claims = tuple[Claim, ...]
# A number for each unknown and, under a loop's frame, for the trip.
Point = dict[Hashable, int]


class Feasibility(Enum):
    MET = auto()
    REFUTED = auto()
    OPEN = auto()


class Answer(NamedTuple):
    verdict: Feasibility
    # A few of the claims that contradict each other. The fewer, the more paths they rule out.
    core: Claims = ()


class ClaimSolver:
    def __init__(self, nodes: int) -> None:
        self.work_left = _WORK + _WORK_PER_NODE * nodes
        self._points: dict[frozenset[Claim], Point | Feasibility] = {frozenset(): {}}
        self.decided = cache(self._decided)

    def _decided(self, claims: Claims) -> Answer:
        """Takes on one claim at a time, as long as the integers found so far violate any."""
        met = Answer(Feasibility.OPEN if _rests_on_unknown_op(claims) else Feasibility.MET)
        if self._are_met_by_trial(claims):
            return met
        taken: list[Claim] = []
        while isinstance(point := self._point(taken), dict):
            if not (claim := self._violated(claims, lambda unknown: point.get(unknown, 0))):
                return met
            taken.append(claim)
        if point is Feasibility.OPEN and self._point(claims) is not Feasibility.REFUTED:
            return Answer(Feasibility.OPEN)
        core = taken if point is Feasibility.REFUTED else list(claims)
        for claim in core[:-1]:
            others = [other for other in core if other is not claim]
            core = others if self._point(others) is Feasibility.REFUTED else core
        return Answer(Feasibility.REFUTED, tuple(core))

    def _point(self, claims: Sequence[Claim]) -> Point | Feasibility:
        if (key := frozenset(claims)) not in self._points and self.work_left > 0:
            try:
                self._points[key] = self._search(claims)
            except isl.GaveUp:
                self._points[key] = Feasibility.OPEN
                self.work_left -= _GIVING_UP
        return self._points.get(key, Feasibility.OPEN)

    def _search(self, claims: Sequence[Claim]) -> Point | Feasibility:
        """Exact on what is affine. To isl, anything else may be any number."""
        unknowns: dict[Hashable, Symbol] = defaultdict(lambda: Symbol(Origin.NUMBER, 0))
        condition = all_of(*map(_Reading(unknowns.__getitem__).holds, claims))
        self.work_left -= _QUESTION + _PER_PART * weight(condition)
        if (values := sets.sample(condition)) is None:
            return Feasibility.REFUTED
        point = {unknown: values.get(symbol, 0) for unknown, symbol in unknowns.items()}
        return Feasibility.OPEN if self._violated(claims, lambda it: point.get(it, 0)) else point

    def _violated(
        self, claims: Sequence[Claim], pick: Callable[[Hashable], int], equals: Mapping[Quantity, Linear] = {}
    ) -> Claim | None:
        reading = _Reading(pick, equals)
        found = next((claim for claim in claims if not reading.holds(claim)), None)
        self.work_left -= 1 + len(reading.values)
        return found

    def _are_met_by_trial(self, claims: Claims) -> bool:
        """Small numbers, and those at the claims' limits, meet most that can be met."""
        edges = {limit for claim in claims for limit in (claim.low, claim.high) if limit is not None}
        edges |= {arg.offset for symbol in _symbols(claims) for arg in symbol.args if not arg.symbol}
        near = (edge + shift for edge in edges if abs(edge) < _SMALL for shift in (-1, 0, 1))
        numbers = sorted({*range(-1, 5), *near}, key=abs)
        equals = {
            x: Linear(y, low) for x, y, low, high in claims if x.choices and low is not None and low == high
        }
        choose = Random(0).choice
        pools = [*([number] for number in numbers[:_TRIALS]), *[numbers] * _TRIALS]
        return any(not self._violated(claims, lambda _: choose(pool), equals) for pool in pools)  # noqa: B023


class _Reading:
    """Claims as conditions on what is picked for their unknowns. On numbers, each is 0 or 1."""

    def __init__(self, pick: Callable[[Hashable], Index], equals: Mapping[Quantity, Linear] = {}) -> None:
        self._pick = cache(pick)
        self._equals = equals
        self._arithmetic = Integers()
        self.values: dict[Quantity, Index] = {}
        # What must hold for the values that have just been worked out to be defined.
        self._premises: list[Index] = []

    def holds(self, claim: Claim) -> Index:
        x, y, low, high = claim
        difference = self._number(Linear(x, 0)) - self._number(Linear(y, 0))
        premises, self._premises = self._premises, []
        above, below = (
            1 if low is None else at_least(difference, low),
            1 if high is None else at_least(high, difference),
        )
        return all_of(*premises, above, below)

    def _number(self, value: Linear) -> Index:
        symbol, offset = value
        if symbol and symbol not in self.values:
            # In place first, since what it equals may be defined by it.
            self.values[symbol] = self._pick(symbol)
            if (result := self._computed(symbol)) is not None and weight(result) <= MAX_WEIGHT:
                self.values[symbol] = result
            if symbol.is_size and not symbol.operands:
                self._premises.append(at_least(self.values[symbol], 0))
        return self.values[symbol] + offset if symbol else offset

    def _computed(self, symbol: Quantity) -> Index | None:
        if isinstance(how := symbol.how, Calculation):
            operands, half = (
                [self._number(arg) for arg in symbol.args],
                0 if how.width == 1 else 1 << how.width - 1,
            )
            self._premises += (inside(it + half, 1 << how.width) for it in operands)
            if how.computes is Computes.ADVANCE:
                self._premises.append(at_least(operands[1], 1))
            return self._arithmetic.calculate(how, operands)
        if symbol.start and symbol.step is not None:
            self._premises.append(at_least(trips := self._pick(symbol.frame), 0))
            return self._number(symbol.start) + trips * symbol.step
        return self._number(self._equals[symbol]) if symbol in self._equals else None


def _symbols(claims: Sequence[Claim]) -> list[Quantity]:
    """Those that are compared, and those that they can be evaluated from."""

    def sources(symbol: Quantity) -> Sequence[Linear]:
        return symbol.args if isinstance(symbol.how, Calculation) else symbol.starts if symbol.start else ()

    return reachable((side for claim in claims for side in (claim.x, claim.y)), sources)


def _rests_on_unknown_op(claims: Sequence[Claim]) -> bool:
    """An op that cannot be evaluated has an operand that the claims also reach in another way."""
    visible = _symbols(claims)
    reached = set(visible)
    for symbol in visible:
        if not isinstance(symbol.how, Calculation):
            below = reachable(symbol.operands, lambda it: it.args if it.operands else ())
            if not reached.isdisjoint(below):
                return True
            reached.update(below)
    return False
