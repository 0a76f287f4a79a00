"""Sets of integer points. A few values are tried first, and what they leave open is asked of isl."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import product, starmap
from math import inf
from typing import NamedTuple, TypeVar

from memlint.analysis.accesses.scopes import Counter
from memlint.analysis.accesses.terms import (
    Compound,
    Index,
    Kind,
    Origin,
    Sum,
    Symbol,
    all_of,
    negation,
    operands_of,
    substituted,
    symbols_of,
    weight,
)
from memlint.analysis.isl import GaveUp, IslSet, ask, read_set

# isl bounds its steps but not their cost, which grows with the symbols and with coprime factors.
MAX_SYMBOLS = 60
MAX_FACTOR_BITS = 96
MAX_TOTAL_WEIGHT = 5_000
MAX_LOOPING_HOLES = 64
_MAX_FLAGS_TRIED = 4
_SHORT_STEPS = 50_000
_MAX_LONG_QUESTIONS = 20
# Integers are taken not to overflow, so a fault that needs a greater input has no witness.
_GREATEST_INPUT = 2**31 - 1

T = TypeVar("T")
Point = dict[Symbol, int]


class Hole(NamedTuple):
    """The points where the condition holds for some values of its own symbols."""

    own: Collection[Symbol]
    condition: Index


class Solver:
    """Asks isl for one module. Few questions may take long, so that many hard ones do not add up."""

    def __init__(self) -> None:
        self._long_questions = 0

    def ask(self, question: Callable[[], T]) -> T:
        try:
            return ask(question, _SHORT_STEPS)
        except GaveUp:
            self._long_questions += 1
            if self._long_questions > _MAX_LONG_QUESTIONS:
                raise
        return ask(question)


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

    def where(self, condition: Index) -> Points:
        return self if condition == 1 else Points(self.solver, all_of(self.condition, condition), self.holes)

    def substituted(self, values: Mapping[Symbol, Index]) -> Points:
        holes = [Hole(own, substituted(condition, values)) for own, condition in self.holes]
        return Points(self.solver, substituted(self.condition, values), holes)

    def is_empty(self) -> bool:
        if self._guess is not None:
            return False
        return self._is_plainly_empty or bool(self.solver.ask(lambda: self._set.is_empty()))

    def first(self) -> Point | None:
        """A point whose unknowns are small and not negative."""
        if self._guess is not None or self._is_plainly_empty:
            return self._guess
        return self.solver.ask(self._least)

    def covers(self, condition: Index, kept: Collection[Symbol]) -> bool:
        """Whichever values of the kept symbols can meet the condition can also make a point."""
        return bool(self.solver.ask(lambda: _read(condition, kept).is_subset(_projection(self._set, kept))))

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
        return self._formula == 0 or (self._guess is None and len(self._flags) == len(self.symbols))

    @cached_property
    def _guess(self) -> Point | None:
        if not self._formula:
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
        total = weight(self.condition) + sum(weight(hole.condition) for hole in self.holes)
        if total > MAX_TOTAL_WEIGHT or sum(bool(hole.own) for hole in self.holes) > MAX_LOOPING_HOLES:
            raise GaveUp
        points = _read(self.condition, self.symbols)
        space = points.get_space()
        for own, condition in self.holes:
            shared = [symbol for symbol in symbols_of(condition) if symbol not in own]
            points = (points - _read(condition, shared)).coalesce()
            if points.is_empty():
                break
        return points.align_params(space)

    def _least(self) -> Point | None:
        from islpy import Val, dim_type

        points = self._set.from_params().move_dims(dim_type.set, 0, dim_type.param, 0, len(self.symbols))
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
        point = points.sample_point()
        return {
            symbol: point.get_coordinate_val(dim_type.set, position).to_python()
            for position, symbol in enumerate(self.symbols)
        }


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


def _projection(points: IslSet, kept: Collection[Symbol]) -> IslSet:
    from islpy import dim_type

    names = set(map(_name, kept))
    for position, name in reversed(list(enumerate(points.get_var_names(dim_type.param)))):
        if name not in names:
            points = points.project_out(dim_type.param, position, 1)
    return points


def _name(symbol: Symbol) -> str:
    return f"s{symbol.serial}"


def _read(condition: Index, shared: Collection[Symbol]) -> IslSet:
    """The values of the shared symbols for which the others can meet the condition."""
    writer = _Writer()
    own = [symbol for symbol in symbols_of(condition) if symbol not in shared]
    clauses = [writer.condition(part) for part in operands_of(Kind.ALL, condition)] + writer.definitions
    for symbol in (*shared, *own):
        clauses += [writer.test(symbol - int(symbol.low))] if symbol.low > -inf else []
        clauses += [writer.test(int(symbol.high) - symbol)] if symbol.high < inf else []
    bound = [*map(_name, own), *writer.names.values()]
    if len(shared) + len(bound) > MAX_SYMBOLS or sum(map(int.bit_length, writer.factors)) > MAX_FACTOR_BITS:
        raise GaveUp
    formula = " and ".join(dict.fromkeys(clauses))
    if bound:
        formula = f"exists ({', '.join(bound)} : {formula})"
    return read_set(f"[{', '.join(map(_name, shared))}] -> {{ : {formula} }}")


class _Writer:
    """Writes terms in isl's notation, which has no choice inside a sum: each gets a name and a definition."""

    def __init__(self) -> None:
        self.names: dict[Compound, str] = {}
        self.definitions: list[str] = []
        # The odd parts of all factors and divisors.
        self.factors: set[int] = set()

    def condition(self, condition: Index) -> str:
        if not isinstance(condition, Compound):
            return f"{condition} = 1"
        if condition.kind is Kind.TEST:
            return self.test(condition.operands[0])
        connective = " and " if condition.kind is Kind.ALL else " or "
        return f"({connective.join(map(self.condition, condition.operands))})"

    def test(self, margin: Index) -> str:
        """Reading the text is most of isl's work. It is quickest on equations and on few signs."""
        is_multiple = isinstance(part := -margin, Compound) and part.kind is Kind.REMAINDER
        return f"{self.number(part)} = 0" if is_multiple else f"{self.number(margin)} >= 0"

    def _addend(self, part: Index, factor: int) -> str:
        text = _name(part) if isinstance(part, Symbol) else f"({self.number(part)})"
        sign = "-" if factor < 0 else "+"
        return sign + text if abs(factor) == 1 else f"{sign}{self._factor(abs(factor))}*{text}"

    def number(self, index: Index) -> str:
        match index:
            case Symbol():
                return _name(index)
            case Sum():
                addends = " ".join(starmap(self._addend, index.parts.items())).removeprefix("+")
                return f"{addends} {index.constant:+}" if index.constant else addends
            case Compound(kind=Kind.QUOTIENT, operands=[dividend, int(divisor)]):
                return f"floor(({self.number(dividend)})/{self._factor(divisor)})"
            case Compound(kind=Kind.REMAINDER, operands=[dividend, int(divisor)]):
                return f"{self._addend(dividend, 1)[1:]} mod {self._factor(divisor)}"
            case Compound(kind=Kind.MINIMUM | Kind.MAXIMUM):
                extreme = "min" if index.kind is Kind.MINIMUM else "max"
                return f"{extreme}({', '.join(map(self.number, index.operands))})"
            case Compound():
                return self.names.get(index) or self._define(index)
        return str(index)

    def _factor(self, factor: int) -> int:
        self.factors.add(factor // (factor & -factor))
        return factor

    def _define(self, choice: Compound) -> str:
        name = self.names[choice] = f"e{len(self.names)}"
        test, if_true, if_false = choice.operands if choice.kind is Kind.SELECT else (choice, 1, 0)
        cases = ((test, if_true), (negation(test), if_false))
        either = " or ".join(
            f"({self.condition(it)} and {name} = {self.number(value)})" for it, value in cases
        )
        self.definitions.append(f"({either})")
        return name
