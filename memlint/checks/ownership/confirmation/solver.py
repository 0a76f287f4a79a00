"""Decides whether some integers meet a list of claims: by trying a few, or by asking isl."""

from collections.abc import Hashable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from memlint.checks.ownership.confirmation.encoding import Encoding
from memlint.checks.ownership.confirmation.evaluation import by_trial, rests_on_unknown_op, violated
from memlint.checks.ownership.confirmation.facts import Claim
from memlint.checks.ownership.symbols import Symbol
from memlint.solve import isl

# For a function, and for each node of its flow graph. A question on a convex set counts as one.
MAX_WORK, _WORK_PER_NODE = 4_000, 20
_GIVING_UP = 200
# Of the operands of products and the like, which make them affine.
_MAX_PINS = 12

Claims = tuple[Claim, ...]
Point = dict[Hashable, int]


class Verdict(Enum):
    MET = auto()
    REFUTED = auto()
    OPEN = auto()


class Answer(NamedTuple):
    verdict: Verdict
    # A few of the claims that contradict each other. The fewer, the more paths they rule out.
    core: Claims = ()


class Solver:
    def __init__(self, nodes: int) -> None:
        self.work, self._limit = 0, MAX_WORK + _WORK_PER_NODE * nodes
        self._trials: dict[Claims, bool] = {}
        self._points: dict[frozenset[Claim], Point | Verdict] = {frozenset(): {}}

    def tried(self, claims: Claims) -> Answer:
        """Never refutes, and does without isl."""
        if claims not in self._trials:
            self._trials[claims] = by_trial(claims) and not rests_on_unknown_op(claims)
        return Answer(Verdict.MET if self._trials[claims] else Verdict.OPEN)

    def decided(self, claims: Claims) -> Answer:
        """Takes on one claim at a time, as long as the integers found so far violate any."""
        taken: list[Claim] = []
        while isinstance(point := self._point(taken), dict):
            if not (claim := violated(claims, lambda unknown: point.get(unknown, 0))):
                return Answer(Verdict.OPEN if rests_on_unknown_op(claims) else Verdict.MET)
            taken.append(claim)
        if point is Verdict.OPEN and self._point(claims) is not Verdict.REFUTED:
            return self.tried(claims)
        core = taken if point is Verdict.REFUTED else list(claims)
        for claim in core[:-1]:
            others = [other for other in core if other is not claim]
            core = others if self._point(others) is Verdict.REFUTED else core
        return Answer(Verdict.REFUTED, tuple(core))

    def _point(self, claims: Sequence[Claim]) -> Point | Verdict:
        if (key := frozenset(claims)) not in self._points:
            if self.work >= self._limit:
                return Verdict.OPEN
            try:
                self._points[key] = self._search(claims, {}, [], iter(range(_MAX_PINS)))
            except isl.GaveUp:
                self._points[key] = Verdict.OPEN
                self.work += _GIVING_UP
        return self._points[key]

    def _search(
        self,
        claims: Sequence[Claim],
        pinned: dict[Symbol, int],
        avoided: list[tuple[Symbol, int]],
        pins: Iterator[int],
    ) -> Point | Verdict:
        """Exact on what is affine. Otherwise an operand is pinned to a value, and then kept from it."""
        encoding = Encoding(claims, pinned, avoided)
        # Limits of 64 bits slow isl down, and seldom matter.
        if (point := encoding.sample()) and violated(claims, point.__getitem__):
            ranges, small = encoding.ranges(), encoding.small_pins()
            point = (small and encoding.sample(*ranges, *small)) or encoding.sample(*ranges)
        self.work += encoding.work
        if not point:
            return Verdict.REFUTED
        if not violated(claims, point.__getitem__):
            return point
        if not encoding.to_pin or next(pins, None) is None:
            return Verdict.OPEN
        symbol = encoding.to_pin[0]
        if isinstance(first := self._search(claims, pinned | {symbol: point[symbol]}, avoided, pins), dict):
            return first
        second = self._search(claims, pinned, [*avoided, (symbol, point[symbol])], pins)
        return first if second is Verdict.REFUTED else second
