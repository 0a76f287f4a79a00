"""Sets of integer points. A few values are tried first, and what they leave open is asked of isl."""

from __future__ import annotations

from collections import Counter as Multiset
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeVar

from memlint.solve.counters import Counter
from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Index,
    NonAffine,
    Origin,
    Symbol,
    all_of,
    negation,
    operands_of,
    parts_of,
    substituted,
    symbols_of,
    weight,
)
from memlint.solve.isl import GaveUp, IslSet, ask
from memlint.solve.sets import coordinates, set_of

MAX_TOTAL_WEIGHT = 5_000
MAX_LOOPING_HOLES = 64
_MAX_FLAGS_TRIED = 4
_MANY_CHOICES, _MAX_VALUES_TRIED = 6, 16
# Of the first try at a question, and of the only try at one on unknowns.
_SHORT_STEPS = 50_000
_MAX_LONG_QUESTIONS = 20
_MAX_FUTILE_WEIGHT, _COST_OF_QUESTION = 2_000, 150
# Of a question on unknowns that is always asked, of a guard that is part of one, and of any that is asked.
_SMALL_WEIGHT, _MAX_GUARD_WEIGHT, _MAX_UNKNOWN_WEIGHT = 20, 80, 250
# Integers are taken not to overflow, so a fault that needs a greater input has no witness.
_GREATEST_INPUT = 2**31 - 1

T = TypeVar("T")
Point = dict[Symbol, int]


class Hole(NamedTuple):
    """The points where the condition holds for some values of its own symbols."""

    own: Collection[Symbol]
    condition: Index


class Solver:
    """Asks isl for one function, and sees to it that hard and futile questions do not add up."""

    def __init__(self) -> None:
        self._long_questions = 0
        self._futile_weight = 0

    def ask(self, points: Points, question: Callable[[], T]) -> T:
        if not self.admits(points.condition):
            raise GaveUp
        try:
            return ask(question, _SHORT_STEPS)
        except GaveUp:
            self.note_futile(points)
            self._long_questions += 1
            if self._long_questions > _MAX_LONG_QUESTIONS or _has_unknown(points.condition):
                raise
        return ask(question)

    def admits(self, *indices: Index) -> bool:
        """Few questions on unknowns lead anywhere, and hand-written code has thousands."""
        size = sum(map(weight, indices))
        if self.is_spent and size > _SMALL_WEIGHT and _has_unknown(*indices):
            return False
        return size <= _MAX_UNKNOWN_WEIGHT or not _has_data(*indices)

    @property
    def is_spent(self) -> bool:
        return self._futile_weight > _MAX_FUTILE_WEIGHT

    def note_futile(self, points: Points) -> None:
        self._futile_weight += points.weight + _COST_OF_QUESTION

    def note_open(self, points: Points) -> None:
        """The cases of an index that comes from data multiply, and the next such will fare no better."""
        if points.weight <= _MAX_UNKNOWN_WEIGHT and _has_data(points.condition):
            self._futile_weight += points.weight**2 // 8


def _has_unknown(*indices: Index) -> bool:
    return any(symbol.origin is Origin.OPAQUE for symbol in symbols_of(*indices))


def _has_data(*indices: Index) -> bool:
    """The program decides one of their symbols, in a way that is not followed."""
    return not all(it.is_free or isinstance(it, NonAffine | Counter) for it in symbols_of(*indices))


def bearing_on(question: Index, condition: Index) -> Index:
    """The parts of a condition that share symbols with the question, but for great ones about unknowns."""
    parts = {
        part: symbols_of(part, deeply=True).keys()
        for part in operands_of(CompoundKind.ALL, condition)
        if weight(part) <= _MAX_GUARD_WEIGHT or not _has_unknown(part)
    }
    shared, kept = set(symbols_of(question, deeply=True)), set[Index]()
    while more := [it for it, own in parts.items() if it not in kept and not shared.isdisjoint(own)]:
        kept.update(more)
        shared.update(*(parts[it] for it in more))
    return all_of(*(part for part in parts if part in kept))


class Points:
    """The points that meet a condition and lie in no hole. Each question may raise `GaveUp`."""

    def __init__(self, solver: Solver, condition: Index, holes: Collection[Hole] = ()) -> None:
        self.solver = solver
        self.condition = condition
        self.holes = [hole for hole in holes if hole.condition != 0]

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Unknowns come first, so that the first point has the smallest sizes."""
        found = symbols_of(self.condition)
        for own, condition in self.holes:
            found |= {symbol: None for symbol in symbols_of(condition) if symbol not in own}
        return sorted(found, key=lambda symbol: (symbol.origin is Origin.COUNTER, symbol.serial))

    @property
    def weight(self) -> int:
        return weight(self.condition) + sum(weight(hole.condition) for hole in self.holes)

    def where(self, condition: Index) -> Points:
        return self if condition == 1 else Points(self.solver, all_of(self.condition, condition), self.holes)

    def substituted(self, values: Mapping[Symbol, Index]) -> Points:
        holes = [Hole(own, substituted(condition, values)) for own, condition in self.holes]
        return Points(self.solver, substituted(self.condition, values), holes)

    def is_empty(self) -> bool:
        if self._guess is not None:
            return False
        if not self._is_plainly_empty and (few := self._decisive()):
            return all(
                self.substituted({few: it}).is_empty() for it in range(int(few.low), int(few.high) + 1)
            )
        return self._is_plainly_empty or bool(self.solver.ask(self, lambda: self._set.is_empty()))

    def _decisive(self) -> Symbol | None:
        """One with few values on which many choices hang. isl would try all their combinations."""
        choices = {it for it in parts_of(self.condition) if isinstance(it, Compound)}
        tested = (symbols_of(it.operands[0]) for it in choices if it.kind is CompoundKind.SELECT)
        alone = Multiset(symbol for symbols in tested if len(symbols) == 1 for symbol in symbols)
        few = (it for it in alone if it.high - it.low < _MAX_VALUES_TRIED and alone[it] >= _MANY_CHOICES)
        return min(few, key=lambda it: it.serial, default=None)

    def first(self) -> Point | None:
        """A point whose unknowns are small and not negative."""
        is_told = self._guess is not None or self._is_plainly_empty
        return self._guess if is_told else self.solver.ask(self, self._least)

    def covers(self, condition: Index, kept: Collection[Symbol]) -> bool:
        """Whichever values of the kept symbols can meet the condition can also make a point."""
        return self.solver.ask(self, lambda: self._covers(condition, kept))

    # Without isl

    @cached_property
    def _formula(self) -> Index | None:
        """One condition for the set, unless a hole has symbols of its own."""
        if any(own for own, _ in self.holes):
            return None
        return all_of(self.condition, *(negation(condition) for _, condition in self.holes))

    @cached_property
    def _flags(self) -> list[Symbol]:
        flags = (symbol for symbol in self.symbols if symbol.origin is not Origin.COUNTER)
        return [flag for flag in flags if (flag.low, flag.high) == (0, 1)][:_MAX_FLAGS_TRIED]

    @cached_property
    def _is_plainly_empty(self) -> bool:
        if self._formula is None:
            return self.condition == 0 or any(condition == 1 for _, condition in self.holes)
        is_tried = weight(self._formula) <= _MAX_GUARD_WEIGHT and len(self._flags) == len(self.symbols)
        return self._formula == 0 or (is_tried and self._guess is None)

    @cached_property
    def _guess(self) -> Point | None:
        if not self._formula or (weight(self._formula) > _MAX_GUARD_WEIGHT and _has_unknown(self._formula)):
            return None
        return next((point for point in self._corners() if substituted(self._formula, point) == 1), None)

    def _corners(self) -> Iterator[Point]:
        """The first and the last trip of all loops, for each setting of the flags and all unknowns 0 or 1."""
        counters = sum(symbol.origin is Origin.COUNTER for symbol in self.symbols)
        smallest = (0, 1)[: 1 + (len(self.symbols) > counters + len(self._flags))]
        for unknown, at_end, *flags in product(
            smallest, (0, 1)[: 1 + counters], *[(0, 1)] * len(self._flags)
        ):
            point = dict(zip(self._flags, flags, strict=True))
            for symbol in self.symbols:
                if symbol not in point:
                    point[symbol] = _corner(symbol, point, bool(at_end), unknown)
            if all(symbol.low <= value <= symbol.high for symbol, value in point.items()):
                yield point

    # With isl

    @cached_property
    def _set(self) -> IslSet:
        if self.weight > MAX_TOTAL_WEIGHT or sum(bool(hole.own) for hole in self.holes) > MAX_LOOPING_HOLES:
            raise GaveUp
        points = set_of(self.condition, self.symbols)
        for hole in self.holes:
            points = (points - set_of(hole.condition, self.symbols)).coalesce()
            if points.is_empty():
                break
        return points

    def _covers(self, condition: Index, kept: Collection[Symbol]) -> bool:
        from islpy import dim_type

        points, shared = self._set, [symbol for symbol in self.symbols if symbol in kept]
        for position, symbol in reversed(list(enumerate(self.symbols))):
            if symbol not in kept:
                points = points.project_out(dim_type.set, position, 1)
        return bool(set_of(condition, shared).is_subset(points))

    def _least(self) -> Point | None:
        from islpy import Val, dim_type

        points = self._set
        zero, greatest = (Val.int_from_si(points.get_ctx(), it) for it in (0, _GREATEST_INPUT))
        for position, symbol in enumerate(self.symbols):
            if symbol.origin is not Origin.COUNTER:
                points = points.lower_bound_val(dim_type.set, position, zero)
                points = points.upper_bound_val(dim_type.set, position, greatest)
        if points.is_empty():
            return None
        # One symbol at a time, which takes far fewer steps than `lexmin`.
        for position in range(len(self.symbols)):
            if (least := points.dim_min_val(position)).is_int():
                points = points.fix_val(dim_type.set, position, least)
        return coordinates(points.sample_point(), self.symbols)


def _corner(symbol: Symbol, point: Point, at_end: bool = False, unknown: int = 0) -> int:
    if isinstance(symbol, Counter) and symbol.origin is Origin.COUNTER:
        return value_at(symbol.last if at_end else symbol.lower, point)
    return int(min(max(symbol.low, unknown), symbol.high))


def value_at(index: Index, point: Point) -> int:
    """A symbol that the point leaves free takes its first value."""
    values = {
        symbol: point[symbol] if symbol in point else _corner(symbol, point) for symbol in symbols_of(index)
    }
    value = substituted(index, values)
    assert isinstance(value, int)
    return value
