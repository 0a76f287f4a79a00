"""Claims as a set of isl's. What is affine is exact, and of the rest a few properties are stated."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache, reduce
from itertools import count
from math import prod
from operator import and_
from typing import TypeGuard

from memlint.checks.ownership.confirmation.evaluation import may_wrap, symbols_in
from memlint.checks.ownership.confirmation.facts import Claim
from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.symbols import Linear, Symbol
from memlint.core.arithmetic import (
    AFFINE,
    CASTS,
    SHIFTS,
    Calculation,
    Computes,
    affine_value,
    signed,
    unsigned,
)
from memlint.ir.affine import Binary, Expression, Input, Operator
from memlint.solve import isl

# isl's count of steps does not bound its time on large sets.
_MAX_SYMBOLS, _MAX_DIVISIONS, _MAX_PIECES = 40, 24, 1_000
_DIVISION = re.compile(r"[^(]*\)(?: mod |/)\d+")
_SMALL, _MAX_COEFFICIENT = 1 << 8, 1 << 20

# A number, or an expression in isl's notation.
Text = int | str

_RELATIONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


@lru_cache(maxsize=4096)
def _set(constraint: str) -> isl.IslSet:
    """Reading takes isl longer than solving, and most constraints come up many times."""
    names = dict.fromkeys(re.findall(r"v\d\w*", constraint))
    return isl.read_set(f"[{', '.join(names)}] -> {{ : {constraint} }}")


def _is_coefficient(factor: Text, other: Text) -> TypeGuard[int]:
    """Large ones that share no divisor make isl's numbers grow without bound."""
    if isinstance(factor, str):
        return False
    return isinstance(other, int) or abs(factor) <= _MAX_COEFFICIENT or factor.bit_count() == 1


class Encoding:
    def __init__(
        self, claims: Sequence[Claim], pinned: dict[Symbol, int], avoided: list[tuple[Symbol, int]]
    ) -> None:
        self.pinned = pinned
        self.names: dict[Hashable, str] = {}
        self.widths: dict[Linear, int] = {}
        self.constraints: list[str] = []
        self.work = 0
        # With a constant in place of one of these, more would be affine.
        self.to_pin: list[Symbol] = []
        symbols = symbols_in(claims)
        if len(symbols) > _MAX_SYMBOLS:
            raise isl.GaveUp
        for x, y, low, high in claims:
            difference = f"{self._name(x)} - {self._name(y) if y else 0}"
            self.constraints += [f"{difference} >= {low}"] * (low is not None)
            self.constraints += [f"{difference} <= {high}"] * (high is not None)
        for symbol in symbols:
            self._define(symbol)
        self.constraints += [f"{self._name(symbol)} = {number}" for symbol, number in pinned.items()]
        self.constraints += [f"{self._name(symbol)} != {number}" for symbol, number in avoided]
        if (
            len({it for constraint in self.constraints for it in _DIVISION.findall(constraint)})
            > _MAX_DIVISIONS
        ):
            raise isl.GaveUp

    def ranges(self) -> list[str]:
        """That each integer fits its type."""
        limits = {value: 1 << width - 1 for value, width in self.widths.items()}
        return [
            f"{-limit} <= {self._text(value)} < {limit}" if limit > 1 else f"0 <= {self._text(value)} <= 1"
            for value, limit in limits.items()
        ]

    def small_pins(self) -> list[str]:
        return [f"-{_SMALL} <= {self._name(symbol)} <= {_SMALL}" for symbol in self.to_pin]

    def sample(self, *more: str) -> dict[Hashable, int] | None:
        sets = isl.ask(lambda: [*map(_set, (*self.constraints, *more))])
        if (pieces := prod(it.n_basic_set() for it in sets)) > _MAX_PIECES:
            raise isl.GaveUp
        self.work += 1 + pieces // 4
        point = isl.ask(lambda: reduce(and_, sets).sample_point())
        if point.is_void():
            return None
        values = dict(re.findall(r"(\w+) = (-?\d+)", str(point)))
        return {unknown: int(values.get(name, 0)) for unknown, name in self.names.items()}

    def _name(self, unknown: Symbol | Frame) -> str:
        """A loop's frame stands for the number of the trip."""
        return self.names.setdefault(unknown, f"v{id(unknown)}")

    def _text(self, value: Linear) -> Text:
        symbol, offset = value
        if not symbol or symbol in self.pinned:
            return offset + (self.pinned[symbol] if symbol else 0)
        return f"({self._name(symbol)} + {offset})"

    def _fits(self, value: Linear, width: int) -> None:
        if value.symbol:
            self.widths[value] = min(width, self.widths.get(value, width))

    def _define(self, symbol: Symbol) -> None:
        name, how = self._name(symbol), symbol.how
        if symbol.is_size and not symbol.operands:
            self.constraints.append(f"{name} >= 0")
        if start := symbol.start:
            trips = self._name(symbol.frame)
            self.constraints += [f"{trips} >= 0", f"{name} = {self._text(start)} + {symbol.step} * {trips}"]
        if not isinstance(how, Calculation):
            return
        self._defining, self._serials = name, count()
        self._fits(Linear(symbol, 0), how.result_width)
        for arg in symbol.args:
            self._fits(arg, how.width)
        self._operands = [arg.symbol for arg in symbol.args if arg.symbol and arg.symbol not in self.pinned]
        result = self._result(how, [self._read(how, self._text(arg)) for arg in symbol.args])
        if may_wrap(how, symbol.args):
            half = 0 if how.result_width == 1 else 1 << how.result_width - 1
            result = f"(({result} + {half}) mod {1 << how.result_width}) - {half}"
        self.constraints.append(f"{name} = {result}")

    def _read(self, how: Calculation, operand: Text) -> Text:
        if isinstance(operand, int):
            return (unsigned if how.is_unsigned else signed)(operand, how.width)
        if how.width == 1:
            return operand if how.is_unsigned else f"(-{operand})"
        return (
            self._cases((f"{operand} >= 0", operand), (f"{operand} < 0", f"{operand} + {1 << how.width}"))
            if how.is_unsigned
            else operand
        )

    def _such_that(self, formula: str) -> str:
        """A new unknown, which the formula calls R."""
        name = f"{self._defining}_{next(self._serials)}"
        self.constraints.append(formula.replace("R", name))
        return name

    def _cases(self, *cases: tuple[str, Text]) -> str:
        return self._such_that(" or ".join(f"({condition} and R = {value})" for condition, value in cases))

    def _inexact(self, formula: str = "true") -> str:
        self.to_pin += self._operands[::-1]
        return self._such_that(formula)

    def _result(self, how: Calculation, operands: list[Text]) -> Text:
        computes = how.computes
        if computes in AFFINE:
            return self._affine_result(how, operands)
        a, b = operands[0], operands[-1]
        if computes in CASTS:
            return self._flag(f"{a} != 0") if how.tests_for_zero else a
        if computes in SHIFTS:
            if isinstance(b, str):
                return self._inexact()
            if not 0 <= b < how.width:
                return self._such_that("true")
            return self._product(a, 1 << b) if computes is Computes.SHIFT_LEFT else f"floor(({a})/{1 << b})"
        match computes:
            case Computes.COMPARE:
                return self._flag(f"{a} {_RELATIONS[how.predicate[-2:]]} {b}")
            case Computes.ADD:
                return f"{a} + {b}"
            case Computes.ADVANCE:
                self.constraints.append(f"{b} > 0")
                return f"{a} + {b}"
            case Computes.SUBTRACT:
                return f"{a} - ({b})"
            case Computes.MULTIPLY:
                return self._product(a, b)
            case Computes.ABSOLUTE:
                return self._cases((f"{a} >= 0", a), (f"{a} < 0", f"-({a})"))
            case Computes.MINIMUM | Computes.MINIMUM_UNSIGNED:
                return f"min({a}, {b})"
            case Computes.MAXIMUM | Computes.MAXIMUM_UNSIGNED:
                return f"max({a}, {b})"
            case Computes.AND:
                return self._common_bits(a, b)
            case Computes.OR:
                return f"{a} + {b} - {self._common_bits(a, b)}"
            case Computes.XOR:
                return f"{a} + {b} - 2 * {self._common_bits(a, b)}"
            case Computes.REMAINDER | Computes.REMAINDER_UNSIGNED:
                return self._remainder(a, b, how.is_unsigned)
            case Computes.FLOOR_DIVIDE | Computes.DIVIDE_UNSIGNED:
                return self._quotient(a, b, "floor")
            case Computes.CEIL_DIVIDE | Computes.CEIL_DIVIDE_UNSIGNED:
                return self._quotient(a, b, "ceil")
            case Computes.DIVIDE:
                return self._quotient(a, b, "")
        return self._inexact()

    def _flag(self, formula: str) -> str:
        return self._cases((f"({formula})", 1), (f"(not ({formula}))", 0))

    def _product(self, a: Text, b: Text) -> str:
        for factor, other in ((a, b), (b, a)):
            if _is_coefficient(factor, other):
                return f"({factor} * ({other}))"
        # Apart from zero, |R| >= |a| + |b| - 1.
        signs = (
            f"({s} * ({a}) > 0 and {t} * ({b}) > 0 and {s * t} * R >= {s} * ({a}) + {t} * ({b}) - 1)"
            for s in (1, -1)
            for t in (1, -1)
        )
        return self._inexact(" or ".join((f"(R = 0 and ({a} = 0 or {b} = 0))", *signs)))

    def _quotient(self, a: Text, b: Text, rounding: str) -> str:
        """Rounded by isl's function of that name, or else towards zero."""
        if not _is_coefficient(b, a):
            least = f"{a} > 0" if rounding == "ceil" else f"{a} >= {b}"
            return self._inexact(
                f"{a} < 0 or {b} <= 0 or ({least} and 0 < R <= {a}) or (not ({least}) and R = 0)"
            )
        if not b:
            return self._such_that("true")
        a, b = (f"(-({a}))", -b) if b < 0 else (a, b)
        if rounding:
            return f"{rounding}(({a})/{b})"
        return self._cases((f"{a} >= 0", f"floor(({a})/{b})"), (f"{a} < 0", f"ceil(({a})/{b})"))

    def _remainder(self, a: Text, b: Text, is_floored: bool) -> str:
        if not _is_coefficient(b, a):
            return self._inexact(
                f"{b} <= 0 or (0 <= {a} < {b} and R = {a}) or ({a} < 0 and -{b} < R < {b})"
                f" or ({a} >= {b} and 0 <= R < {b} and R <= {a} - {b})"
            )
        return (
            f"({a} - {b} * ({self._quotient(a, b, 'floor' if is_floored else '')}))"
            if b
            else self._such_that("true")
        )

    def _common_bits(self, a: Text, b: Text) -> str:
        if isinstance(a, str) and isinstance(b, str):
            mixed = (f"({x} < 0 <= {y} and 0 <= R <= {y} and R > {x} + {y})" for x, y in ((a, b), (b, a)))
            alike = f"R <= {a} and R <= {b} and (R >= 0 or ({a} < 0 and {b} < 0 and R > {a} + {b}))"
            return self._inexact(" or ".join((f"({alike})", *mixed)))
        mask, number = (a, b) if isinstance(a, int) else (b, a)
        assert isinstance(mask, int)
        # Each run of ones keeps what lies from its lowest bit upwards, less what lies above the run.
        changes = [bit for bit in range(mask.bit_length() + 2) if (mask ^ mask << 1) >> bit & 1]
        parts = (
            f"{(-1) ** at * (1 << bit)} * floor(({number})/{1 << bit})" for at, bit in enumerate(changes)
        )
        return f"({' + '.join(parts) or 0})"

    def _affine_result(self, how: Calculation, operands: list[Text]) -> Text:
        if how.computes is Computes.AFFINE_TEST:
            tests = (
                f"{self._affine(it, operands)} {'=' if is_zero else '>='} 0"
                for it, is_zero in how.constraints
            )
            return self._flag(" and ".join(tests) or "true")
        results = [str(self._affine(expression, operands)) for expression in how.expressions]
        extreme = "max" if how.computes is Computes.AFFINE_MAXIMUM else "min"
        return results[0] if len(results) == 1 else f"{extreme}({', '.join(results)})"

    def _affine(self, expression: Expression, operands: list[Text]) -> Text:
        if not isinstance(expression, Binary):
            return operands[expression.position] if isinstance(expression, Input) else expression
        operator = expression.operator
        a, b = (self._affine(side, operands) for side in (expression.left, expression.right))
        if isinstance(a, int) and isinstance(b, int) and b:
            return affine_value(Binary(operator, a, b), ())
        if operator is Operator.ADD:
            return f"({a} + {b})"
        if operator is Operator.MULTIPLY:
            return self._product(a, b)
        if operator is Operator.MOD:
            return self._remainder(a, b, is_floored=True)
        return self._quotient(a, b, "floor" if operator is Operator.FLOORDIV else "ceil")
