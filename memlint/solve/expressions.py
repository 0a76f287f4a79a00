"""Integer expressions over loop counters and unknowns, each with the interval that it lies in.

They are mathematical integers. A condition is an expression that is 0 or 1. Whatever the intervals decide is
folded as it is built, so most questions are answered by building them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import count
from math import inf

from memlint.ir import Value

# A greater term is replaced by an unknown, which bounds the work on any one of them.
MAX_WEIGHT = 400
# A comparison up to this weight is split at its minima and maxima.
_MAX_SPLIT_WEIGHT = 30

_serials = count()


class Expression:
    __slots__ = ("high", "low", "weight")
    low: float
    high: float
    # The number of its nodes, written out as a tree.
    weight: int

    def __add__(self, other: Index) -> Index:
        return _combined(self, other, 1)

    __radd__ = __add__

    def __sub__(self, other: Index) -> Index:
        return _combined(self, other, -1)

    def __rsub__(self, other: int) -> Index:
        return _combined(other, self, -1)

    def __neg__(self) -> Index:
        return _combined(0, self, -1)

    def __mul__(self, factor: int) -> Index:
        return _combined(0, self, factor)

    __rmul__ = __mul__

    def __floordiv__(self, divisor: int) -> Index:
        multiple, rest, quotient = _divided(self, divisor)
        if quotient is not None:
            return multiple + quotient
        ends = (_floor(low(rest), divisor), _floor(high(rest), divisor))
        return multiple + Compound(CompoundKind.QUOTIENT, (rest, divisor), *ends)

    def __mod__(self, divisor: int) -> Index:
        _, rest, quotient = _divided(self, divisor)
        if quotient is not None:
            return rest - quotient * divisor
        return Compound(CompoundKind.REMAINDER, (rest, divisor), 0, divisor - 1)


Index = int | Expression


class Origin(Enum):
    COUNTER = auto()
    # These three are up to whoever calls the outermost function.
    NUMBER = auto()
    FLAG = auto()
    SIZE = auto()
    # Loaded, returned or not affine. Nothing says that it can take every value in its interval.
    OPAQUE = auto()


class Symbol(Expression):
    __slots__ = ("depth", "is_free", "name", "origin", "serial", "value")

    def __init__(
        self, origin: Origin, depth: int, low: float = -inf, high: float = inf, name: str = ""
    ) -> None:
        self.origin = origin
        # It may change with each trip of this many of the outermost loops.
        self.depth = depth
        self.low = low
        self.high = high
        self.name = name
        # The world outside chooses it, or a counter takes each of its values.
        self.is_free = origin is not Origin.OPAQUE
        # What the program calls it.
        self.value: Value | None = None
        self.weight = 1
        self.serial = next(_serials)


class FloatTest(Symbol):
    """The result of comparing a float that was just loaded."""

    __slots__ = ()


class NonAffine(Symbol):
    """The result of a calculation such as the product of two unknowns."""

    __slots__ = ("operands",)

    def __init__(self, operands: Sequence[Index], low: float = -inf, high: float = inf) -> None:
        super().__init__(Origin.OPAQUE, max((it.depth for it in symbols_of(*operands)), default=0), low, high)
        self.operands = operands


class Sum(Expression):
    __slots__ = ("constant", "parts")

    def __init__(self, parts: dict[Expression, int], constant: int) -> None:
        # The factor of each symbol or compound.
        self.parts = parts
        self.constant = constant
        least: float = constant
        most, weight = least, 1
        for part, factor in parts.items():
            least += factor * (part.low if factor > 0 else part.high)
            most += factor * (part.high if factor > 0 else part.low)
            weight += part.weight
        self.low, self.high, self.weight = least, most, weight

    def __eq__(self, other: object) -> bool:
        return type(other) is Sum and self.constant == other.constant and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(frozenset(self.parts.items())) + self.constant


class CompoundKind(Enum):
    QUOTIENT = auto()
    REMAINDER = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    SELECT = auto()
    # Its operand is at least zero.
    TEST = auto()
    ALL = auto()
    ANY = auto()


CONDITIONS = (CompoundKind.TEST, CompoundKind.ALL, CompoundKind.ANY)


class Compound(Expression):
    __slots__ = ("_hash", "kind", "operands", "opposite", "symbols")

    def __init__(
        self, kind: CompoundKind, operands: tuple[Index, ...], low: float = 0, high: float = 1
    ) -> None:
        self.kind = kind
        self.operands = operands
        self.low = low
        self.high = high
        self.weight = 1 + sum(map(weight, operands))
        self._hash = hash(operands)
        # The negation of a condition, once it has been needed.
        self.opposite: Compound | None = None
        self.symbols: dict[Symbol, None] | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Compound and self.kind is other.kind and self.operands == other.operands

    def __hash__(self) -> int:
        return self._hash


def low(index: Index) -> float:
    return index if isinstance(index, int) else index.low


def high(index: Index) -> float:
    return index if isinstance(index, int) else index.high


def weight(index: Index) -> int:
    return 0 if isinstance(index, int) else index.weight


# Arithmetic


def linear(index: Index) -> tuple[dict[Expression, int], int]:
    """The factor of each part, and the constant."""
    if isinstance(index, int):
        return {}, index
    return (index.parts, index.constant) if isinstance(index, Sum) else ({index: 1}, 0)


def _sum(parts: dict[Expression, int], constant: int) -> Index:
    if len(parts) == 1 and not constant and 1 in parts.values():
        return next(iter(parts))
    return Sum(parts, constant) if parts else constant


def _combined(left: Index, right: Index, factor: int) -> Index:
    parts, constant = linear(left)
    if isinstance(right, int):
        return _sum(parts, constant + right * factor) if right else left
    added, shift = linear(right)
    if factor and not parts:
        parts = {part: its * factor for part, its in added.items()}
    elif factor:
        parts = dict(parts)
        for part, its in added.items():
            if total := parts.get(part, 0) + its * factor:
                parts[part] = total
            else:
                del parts[part]
    return _sum(parts, constant + shift * factor)


def _floor(end: float, divisor: int) -> float:
    return end if abs(end) == inf else end // divisor


def _divided(index: Index, divisor: int) -> tuple[Index, Index, int | None]:
    """As `multiple * divisor + rest`, with the quotient of the rest if that is always the same."""
    parts, constant = linear(index)
    multiple = _sum({part: factor // divisor for part, factor in parts.items() if not factor % divisor}, 0)
    rest = _sum({part: factor for part, factor in parts.items() if factor % divisor}, constant)
    least = _floor(low(rest), divisor)
    return multiple, rest, int(least) if least == _floor(high(rest), divisor) else None


def times(left: Index | None, right: Index | None) -> Index | None:
    """None unless the product is affine."""
    if left == 0 or right == 0:
        return 0
    if isinstance(left, int) and right is not None:
        return right * left
    return left * right if isinstance(right, int) and left is not None else None


def minimum(*indices: Index) -> Index:
    return _extreme(CompoundKind.MINIMUM, indices)


def maximum(*indices: Index) -> Index:
    return _extreme(CompoundKind.MAXIMUM, indices)


def _extreme(kind: CompoundKind, indices: Iterable[Index]) -> Index:
    sign, best = (1, max) if kind is CompoundKind.MAXIMUM else (-1, min)
    kept: list[Index] = []
    for index in _flattened(kind, indices):
        if not any(low((other - index) * sign) >= 0 for other in kept):
            kept = [other for other in kept if low((index - other) * sign) < 0] + [index]
    if len(kept) == 1:
        return kept[0]
    return Compound(kind, tuple(kept), best(map(low, kept)), best(map(high, kept)))


def _flattened(kind: CompoundKind, indices: Iterable[Index]) -> list[Index]:
    return [part for index in indices for part in operands_of(kind, index)]


def operands_of(kind: CompoundKind, index: Index) -> tuple[Index, ...]:
    """Its operands if it is of that kind, or else itself alone."""
    return index.operands if isinstance(index, Compound) and index.kind is kind else (index,)


def select(condition: Index, if_true: Index, if_false: Index) -> Index:
    if isinstance(condition, int) or if_true == if_false:
        return if_true if condition else if_false
    if isinstance(condition, Compound) and condition.kind is CompoundKind.TEST:
        # This is how a minimum or a maximum used to be lowered.
        [margin] = condition.operands
        if if_true - if_false in (margin, margin + 1):
            return maximum(if_true, if_false)
        if if_false - if_true in (margin, margin + 1):
            return minimum(if_true, if_false)
    ends = min(low(if_true), low(if_false)), max(high(if_true), high(if_false))
    if ends == (0, 1):
        return any_of(all_of(condition, holds(if_true)), all_of(negation(condition), holds(if_false)))
    others = linear(if_false)[0]
    if shared := {part: factor for part, factor in linear(if_true)[0].items() if others.get(part) == factor}:
        # Written once, so that a chain of choices stays small.
        common = _sum(shared, 0)
        return common + select(condition, if_true - common, if_false - common)
    return Compound(CompoundKind.SELECT, (condition, if_true, if_false), *ends)


# Conditions


def at_least(left: Index, right: Index) -> Index:
    margin = left - right
    if isinstance(margin, int) or margin.low >= 0 or margin.high < 0:
        return int(low(margin) >= 0)
    if margin.weight <= _MAX_SPLIT_WEIGHT:
        for part, factor in linear(margin)[0].items():
            if isinstance(part, Compound) and part.kind in (CompoundKind.MINIMUM, CompoundKind.MAXIMUM):
                rest = margin - part * factor
                connect = all_of if (part.kind is CompoundKind.MINIMUM) == (factor > 0) else any_of
                return connect(*(at_least(rest + operand * factor, 0) for operand in part.operands))
    return Compound(CompoundKind.TEST, (margin,))


def below(left: Index, right: Index) -> Index:
    if high(left) < low(right):
        return 1
    return at_least(right, left + 1)


def inside(index: Index, size: Index) -> Index:
    return all_of(at_least(index, 0), below(index, size))


def equal(left: Index, right: Index) -> Index:
    return int(left == right) or all_of(at_least(left, right), at_least(right, left))


def holds(flag: Index) -> Index:
    return flag if isinstance(flag, Compound) and flag.kind in CONDITIONS else at_least(flag, 1)


def negation(condition: Index) -> Index:
    if not isinstance(condition, Compound):
        return int(not condition)
    if not condition.opposite:
        if condition.kind is CompoundKind.TEST:
            opposite = Compound(CompoundKind.TEST, (-1 - condition.operands[0],))
        else:
            dual = CompoundKind.ANY if condition.kind is CompoundKind.ALL else CompoundKind.ALL
            opposite = Compound(dual, tuple(map(negation, condition.operands)))
        condition.opposite, opposite.opposite = opposite, condition
    return condition.opposite


def differ(one: Index, other: Index) -> Index:
    return select(one, negation(other), other)


def all_of(*conditions: Index) -> Index:
    return _connected(CompoundKind.ALL, conditions, 1)


def any_of(*conditions: Index) -> Index:
    return _connected(CompoundKind.ANY, conditions, 0)


def _connected(kind: CompoundKind, conditions: Iterable[Index], neutral: int) -> Index:
    parts: dict[Index, None] = {}
    last: Index = neutral
    for condition in conditions:
        if isinstance(condition, int):
            if condition != neutral:
                return condition
        elif not isinstance(condition, Compound) or condition.kind is not kind:
            parts[last := condition] = None
        else:
            parts |= dict.fromkeys(condition.operands)
            last = condition
    if len(parts) <= len(operands_of(kind, last)):
        return last
    tests = [it for it in parts if isinstance(it, Compound) and it.kind is CompoundKind.TEST]
    # The negation of any other part would have been taken apart.
    if not parts.keys().isdisjoint(map(negation, tests[1:])):
        return 1 - neutral
    return Compound(kind, tuple(parts))


# Symbols


def symbols_of(*indices: Index, deeply: bool = False) -> dict[Symbol, None]:
    """`deeply`, also the operands of what is not affine."""
    found: dict[Symbol, None] = {}
    pending = list(indices)
    for index in pending:
        if isinstance(index, Symbol):
            if deeply and isinstance(index, NonAffine) and index not in found:
                pending += index.operands
            found[index] = None
        elif isinstance(index, Sum):
            pending += index.parts
        elif isinstance(index, Compound):
            if index.symbols is None:
                index.symbols = symbols_of(*index.operands)
            pending += index.symbols if deeply else ()
            found |= {} if deeply else index.symbols
    return found


def parts_of(index: Index) -> list[Index]:
    """It, and all that it is made of."""
    found = [index]
    for part in found:
        found += part.parts if isinstance(part, Sum) else part.operands if isinstance(part, Compound) else ()
    return found


def named(unknowns: Iterable[Symbol]) -> Value | None:
    """One of them, or of their operands, that has a name. What is not followed goes before the inputs."""
    symbols = sorted(
        symbols_of(*unknowns, deeply=True), key=lambda it: (it.origin is not Origin.OPAQUE, it.serial)
    )
    return next((symbol.value for symbol in symbols if symbol.value), None)


_BUILD: dict[CompoundKind, Callable[..., Index]] = {
    CompoundKind.QUOTIENT: operator.floordiv,
    CompoundKind.REMAINDER: operator.mod,
    CompoundKind.MINIMUM: minimum,
    CompoundKind.MAXIMUM: maximum,
    CompoundKind.SELECT: select,
    CompoundKind.TEST: lambda margin: at_least(margin, 0),
}


def substituted(index: Index, values: Mapping[Symbol, Index]) -> Index:
    if not values:
        return index
    if isinstance(index, Symbol):
        return values.get(index, index)
    if isinstance(index, Sum):
        total: Index = index.constant
        for part, factor in index.parts.items():
            value = substituted(part, values)
            total = total + value * factor if isinstance(value, int) else _combined(total, value, factor)
        return total
    if isinstance(index, Compound) and index.kind in (CompoundKind.ALL, CompoundKind.ANY):
        # The first that settles it ends the work.
        return _connected(
            index.kind,
            (substituted(it, values) for it in index.operands),
            int(index.kind is CompoundKind.ALL),
        )
    if isinstance(index, Compound):
        operands = tuple(substituted(operand, values) for operand in index.operands)
        return index if operands == index.operands else _BUILD[index.kind](*operands)
    return index
