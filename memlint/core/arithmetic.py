"""What ops on integers and flags compute, and their results on concrete numbers.

A number is the signed reading of its bits, but for a flag, which is 0 or 1. An `index` has 64 bits.
"""

import operator
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from memlint.ir.affine import Constraint, Expression, Input, Operator

INDEX_WIDTH = 64
# Sums, products and casts of integers this wide are taken not to overflow.
ROOMY = 32


class Computes(StrEnum):
    CONSTANT = "constant"
    ZERO = "zero"
    POISON = "poison"
    SELECT = "select"
    COMPARE = "compare"
    COMPARE_FLOATS = "compare-floats"
    # Extends the sign or drops the high bits, as the widths demand.
    CAST = "cast"
    ZERO_EXTEND = "zero-extend"
    TRUNCATE = "truncate"
    # A cast in which true is 1, and all but 0 is true.
    CONVERT = "convert"
    AND = "and"
    OR = "or"
    XOR = "xor"
    ADD = "add"
    # Adds the step of a loop, which is undefined unless that is positive.
    ADVANCE = "advance"
    SUBTRACT = "subtract"
    MULTIPLY = "multiply"
    DIVIDE = "divide"
    DIVIDE_UNSIGNED = "divide-unsigned"
    FLOOR_DIVIDE = "floor-divide"
    CEIL_DIVIDE = "ceil-divide"
    CEIL_DIVIDE_UNSIGNED = "ceil-divide-unsigned"
    REMAINDER = "remainder"
    REMAINDER_UNSIGNED = "remainder-unsigned"
    MINIMUM = "minimum"
    MINIMUM_UNSIGNED = "minimum-unsigned"
    MAXIMUM = "maximum"
    MAXIMUM_UNSIGNED = "maximum-unsigned"
    ABSOLUTE = "absolute"
    SHIFT_LEFT = "shift-left"
    SHIFT_RIGHT = "shift-right"
    SHIFT_RIGHT_UNSIGNED = "shift-right-unsigned"
    AFFINE_APPLY = "affine-apply"
    AFFINE_MINIMUM = "affine-minimum"
    AFFINE_MAXIMUM = "affine-maximum"
    # Whether the operands lie in an affine set.
    AFFINE_TEST = "affine-test"
    # Of operand 0, which is no number.
    DIMENSION = "dimension"
    RANK = "rank"


CASTS = frozenset((Computes.CAST, Computes.ZERO_EXTEND, Computes.TRUNCATE, Computes.CONVERT))
# The result may be one of the operands, and so a buffer or its address.
FORWARDING = CASTS - {Computes.TRUNCATE} | {Computes.SELECT}
COMMUTATIVE = frozenset((Computes.AND, Computes.OR, Computes.XOR, Computes.ADD, Computes.MULTIPLY))
UNSIGNED = frozenset(computes for computes in Computes if computes.endswith("-unsigned"))
AFFINE = frozenset(computes for computes in Computes if computes.startswith("affine-"))
SHIFTS = frozenset(computes for computes in Computes if computes.startswith("shift-"))


class Calculation(NamedTuple):
    """All that decides an op's result, but for its operands."""

    computes: Computes
    # Of the operands.
    width: int = INDEX_WIDTH
    result_width: int = INDEX_WIDTH
    predicate: str = ""
    # The results of an affine map, or the constraints of a set.
    expressions: tuple[Expression, ...] = ()
    constraints: tuple[Constraint, ...] = ()

    @property
    def is_unsigned(self) -> bool:
        """How it reads its operands."""
        if self.computes is Computes.CONVERT:
            return self.width == 1
        return self.computes in UNSIGNED or self.computes is Computes.ZERO_EXTEND or self.predicate[:1] == "u"

    @property
    def tests_for_zero(self) -> bool:
        return self.computes is Computes.CONVERT and self.result_width == 1


def wrapped(number: int, width: int) -> int:
    """The number that the lowest `width` bits stand for."""
    return number & 1 if width == 1 else signed(number, width)


def signed(number: int, width: int) -> int:
    half = 1 << width - 1
    return (number + half) % (2 * half) - half


def unsigned(number: int, width: int) -> int:
    return number % (1 << width)


RELATIONS: dict[str, Callable[[int, int], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def _divide(left: int, right: int) -> int:
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def _ceil_divide(left: int, right: int) -> int:
    return -(-left // right)


_BINARY: dict[Computes, Callable[[int, int], int]] = {
    Computes.AND: operator.and_,
    Computes.OR: operator.or_,
    Computes.XOR: operator.xor,
    Computes.ADD: operator.add,
    Computes.SUBTRACT: operator.sub,
    Computes.MULTIPLY: operator.mul,
    Computes.SHIFT_LEFT: operator.lshift,
    Computes.FLOOR_DIVIDE: operator.floordiv,
    **dict.fromkeys((Computes.DIVIDE, Computes.DIVIDE_UNSIGNED), _divide),
    **dict.fromkeys((Computes.CEIL_DIVIDE, Computes.CEIL_DIVIDE_UNSIGNED), _ceil_divide),
    **dict.fromkeys((Computes.REMAINDER, Computes.REMAINDER_UNSIGNED), lambda a, b: a - b * _divide(a, b)),
    **dict.fromkeys((Computes.MINIMUM, Computes.MINIMUM_UNSIGNED), min),
    **dict.fromkeys((Computes.MAXIMUM, Computes.MAXIMUM_UNSIGNED), max),
    **dict.fromkeys((Computes.SHIFT_RIGHT, Computes.SHIFT_RIGHT_UNSIGNED), operator.rshift),
}
BINARY = frozenset(_BINARY)
_AFFINE_OPERATORS: dict[Operator, Callable[[int, int], int]] = {
    Operator.ADD: operator.add,
    Operator.MULTIPLY: operator.mul,
    Operator.FLOORDIV: operator.floordiv,
    Operator.CEILDIV: _ceil_divide,
    Operator.MOD: operator.mod,
}


def evaluate(calculation: Calculation, operands: Sequence[int]) -> int | None:
    """The result; None where it is undefined, as after a division by zero, or the operands do not tell it."""
    try:
        result = _unwrapped(calculation, operands)
    except ZeroDivisionError:
        return None
    return None if result is None else wrapped(result, calculation.result_width)


def _unwrapped(calculation: Calculation, operands: Sequence[int]) -> int | None:
    computes, width, _, predicate, expressions, constraints = calculation
    numbers = [(unsigned if calculation.is_unsigned else signed)(operand, width) for operand in operands]
    match computes, numbers:
        case Computes.SELECT, [flag, if_true, if_false]:
            return if_true if flag else if_false
        case Computes.COMPARE, [left, right]:
            return RELATIONS[predicate[-2:]](left, right)
        case _, [source] if calculation.tests_for_zero:
            return source != 0
        case _, [source, *_] if computes in CASTS:
            return source
        case Computes.ABSOLUTE, [source, *_]:
            return abs(source)
        case Computes.ADVANCE, [counter, step]:
            return counter + step if step > 0 else None
        case _, [left, right] if computes in BINARY:
            is_defined = computes not in SHIFTS or 0 <= right < width
            return _BINARY[computes](left, right) if is_defined else None
        case Computes.AFFINE_TEST, _:
            values = ((affine_value(expression, numbers), is_zero) for expression, is_zero in constraints)
            return all(value == 0 if is_zero else value >= 0 for value, is_zero in values)
        case _ if computes in AFFINE and expressions:
            extreme = max if computes is Computes.AFFINE_MAXIMUM else min
            return extreme(affine_value(expression, numbers) for expression in expressions)
    return None


def affine_value(expression: Expression, operands: Sequence[int]) -> int:
    if isinstance(expression, int):
        return expression
    if isinstance(expression, Input):
        return operands[expression.position]
    left, right = (affine_value(side, operands) for side in (expression.left, expression.right))
    return _AFFINE_OPERATORS[expression.operator](left, right)
