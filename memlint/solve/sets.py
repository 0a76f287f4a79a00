"""Turns conditions into isl's sets. They go as matrices, which isl reads many times faster than formulas."""

from collections.abc import Collection, Sequence
from functools import reduce
from math import inf
from operator import and_, or_
from typing import Any, NamedTuple

from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Expression,
    Index,
    Symbol,
    linear,
    negation,
    symbols_of,
)
from memlint.solve.isl import GaveUp, IslSet, ask, read_set

# isl bounds its steps but not their cost, which grows with the variables and with coprime factors.
MAX_VARIABLES = 60
MAX_FACTOR_BITS = 96


class _Conjunction(NamedTuple):
    # Each is linear in the variables, and at least zero.
    margins: list[Index]
    # One of each list must hold too.
    choices: list[list["_Conjunction"]]


def set_of(condition: Index, dimensions: Sequence[Symbol]) -> IslSet:
    """The values of these symbols for which the others can meet the condition. For use within a question."""
    from islpy import dim_type

    symbols = dict.fromkeys(dimensions) | symbols_of(condition)
    encoder = _Encoder(symbols)
    encoder.add(encoder.whole, condition)
    columns = encoder.columns
    odd_parts = {abs(it) // (it & -it) for it in encoder.factors}
    if len(columns) > MAX_VARIABLES or sum(map(int.bit_length, odd_parts)) > MAX_FACTOR_BITS:
        raise GaveUp
    points = _read(encoder.whole, columns)
    return points.project_out(dim_type.set, len(dimensions), len(columns) - len(dimensions))


def sample(condition: Index) -> dict[Symbol, int] | None:
    """Some values of its symbols that meet the condition. It may raise `GaveUp`."""
    if isinstance(condition, int):
        return {} if condition else None
    symbols = list(symbols_of(condition))
    point = ask(lambda: set_of(condition, symbols).sample_point())
    return None if point.is_void() else coordinates(point, symbols)


def coordinates(point: Any, symbols: Sequence[Symbol]) -> dict[Symbol, int]:
    from islpy import dim_type

    return {it: point.get_coordinate_val(dim_type.set, at).to_python() for at, it in enumerate(symbols)}


def _read(conjunction: _Conjunction, columns: dict[Expression, int]) -> IslSet:
    """By way of PolyLib's format, whose row is 1 for an inequality, the factors and the constant."""
    lines = [f"{len(conjunction.margins)} {len(columns) + 2}"]
    for margin in conjunction.margins:
        factors, constant = linear(margin)
        row = ["0"] * len(columns)
        for variable, factor in factors.items():
            row[columns[variable]] = str(factor)
        lines.append(f"1 {' '.join(row)} {constant}")
    unions = (reduce(or_, (_read(it, columns) for it in choice)) for choice in conjunction.choices)
    return reduce(and_, unions, read_set("\n".join(lines)))


class _Encoder:
    """Each quotient and each choice inside a sum becomes a variable, with constraints that define it."""

    def __init__(self, symbols: Collection[Symbol]) -> None:
        self.columns: dict[Expression, int] = {symbol: at for at, symbol in enumerate(symbols)}
        self.factors: set[int] = set()
        self.whole = _Conjunction([], [])
        for symbol in symbols:
            if symbol.low > -inf:
                self.whole.margins.append(symbol - int(symbol.low))
            if symbol.high < inf:
                self.whole.margins.append(int(symbol.high) - symbol)

    def add(self, conjunction: _Conjunction, condition: Index) -> _Conjunction:
        if not isinstance(condition, Compound):
            conjunction.margins.append(condition - 1)
        elif condition.kind is CompoundKind.TEST:
            conjunction.margins.append(self._linear(condition.operands[0]))
        elif condition.kind is CompoundKind.ANY:
            conjunction.choices.append([self.add(_Conjunction([], []), it) for it in condition.operands])
        else:
            for operand in condition.operands:
                self.add(conjunction, operand)
        return conjunction

    def _linear(self, index: Index) -> Index:
        factors = linear(index)[0]
        self.factors.update(factors.values())
        for part, factor in factors.items():
            if isinstance(part, Compound) and part.kind is CompoundKind.REMAINDER:
                dividend, divisor = self._linear(part.operands[0]), linear(part.operands[1])[1]
                quotient = self._variable(Compound(CompoundKind.QUOTIENT, part.operands))
                index += (dividend - quotient * divisor - part) * factor
            elif isinstance(part, Compound):
                self._variable(part)
        return index

    def _variable(self, variable: Compound) -> Compound:
        if variable in self.columns:
            return variable
        self.columns[variable] = len(self.columns)
        margins, choices = self.whole
        match variable.kind, variable.operands:
            case CompoundKind.QUOTIENT, [dividend, int(divisor)]:
                self.factors.add(divisor)
                rest = self._linear(dividend) - variable * divisor
                margins += rest, divisor - 1 - rest
            case CompoundKind.MINIMUM | CompoundKind.MAXIMUM, operands:
                sign = 1 if variable.kind is CompoundKind.MINIMUM else -1
                gaps = [(self._linear(operand) - variable) * sign for operand in operands]
                margins += gaps
                choices.append([_Conjunction([-gap], []) for gap in gaps])
            case kind, operands:
                test, if_true, if_false = operands if kind is CompoundKind.SELECT else (variable, 1, 0)
                cases = (
                    (test, self._linear(if_true) - variable),
                    (negation(test), self._linear(if_false) - variable),
                )
                choices.append([self.add(_Conjunction([gap, -gap], []), it) for it, gap in cases])
        return variable
