"""The expressions for what integer ops compute, each with its width and sign.

What the file's own numbers make wrap, wraps. An unbounded unknown of 32 bits or more is taken to be small
enough that it does not, unless a factor fills half the bits, as in a hash.
"""

import operator
from collections import Counter as Multiset
from collections.abc import Callable, Sequence
from functools import partial
from math import inf

from memlint.core.arithmetic import (
    AFFINE,
    CASTS,
    COMMUTATIVE,
    INDEX_WIDTH,
    ROOMY,
    SHIFTS,
    UNSIGNED,
    Calculation,
    Computes,
    evaluate,
)
from memlint.ir import Value
from memlint.ir.affine import Expression, Input, Operator
from memlint.ir.types import Integer, Type
from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Index,
    NonAffine,
    all_of,
    any_of,
    at_least,
    below,
    differ,
    equal,
    high,
    holds,
    linear,
    low,
    maximum,
    minimum,
    negation,
    parts_of,
    select,
    times,
)

_MAX_CASES = 8
# Of a product of sums, once it is multiplied out.
_MAX_PARTS = 24

_EXACT: dict[Computes, Callable[[Index, Index], Index]] = {
    **dict.fromkeys((Computes.ADD, Computes.ADVANCE), operator.add),
    Computes.SUBTRACT: operator.sub,
    **dict.fromkeys((Computes.MINIMUM, Computes.MINIMUM_UNSIGNED), minimum),
    **dict.fromkeys((Computes.MAXIMUM, Computes.MAXIMUM_UNSIGNED), maximum),
}
_ON_FLAGS: dict[Computes, Callable[..., Index]] = {
    Computes.AND: all_of,
    Computes.OR: any_of,
    Computes.XOR: differ,
}
# How often the bits that both operands have are taken off their sum.
_BITWISE = {Computes.AND: 0, Computes.OR: 1, Computes.XOR: 2}
_SIGNED_DIVISIONS = (Computes.REMAINDER, Computes.DIVIDE, Computes.FLOOR_DIVIDE, Computes.CEIL_DIVIDE)
_DIVISIONS = (*_SIGNED_DIVISIONS, Computes.DIVIDE_UNSIGNED, Computes.CEIL_DIVIDE_UNSIGNED)
_AFFINE = {
    Operator.MULTIPLY: Computes.MULTIPLY,
    Operator.FLOORDIV: Computes.FLOOR_DIVIDE,
    Operator.CEILDIV: Computes.CEIL_DIVIDE,
    Operator.MOD: Computes.REMAINDER_UNSIGNED,
}


class Product(NonAffine):
    """Of two or more expressions that are no sums."""

    __slots__ = ()


class Division(NonAffine):
    """A quotient or a signed remainder, by an unknown. That is not 0 where the op has run."""

    __slots__ = ("computes",)

    def __init__(self, computes: Computes, dividend: Index, divisor: Index) -> None:
        super().__init__((dividend, divisor), 0 if min(low(dividend), low(divisor)) >= 0 else -inf)
        self.computes = computes


class Integers:
    """Gives the same unknown to each occurrence of one calculation that is not affine."""

    def __init__(self) -> None:
        self._unknowns: dict[object, NonAffine] = {}
        self._factored: dict[Index, tuple[Index, Index]] = {}
        self._quotients: dict[Index, tuple[Index, Index]] = {}
        # Each remainder by which something wraps, with what it was before and the value that it defines.
        self._overflows: dict[Index, tuple[Index, Index, Value | None]] = {}
        # What each unknown stands for that has taken the place of too great an expression.
        self.too_heavy: dict[Index, Index] = {}
        # Something was not affine or too hard, and may not be so once the sizes are numbers.
        self.is_approximate = False

    def unknown(self, key: object, operands: Sequence[Index] = (), least: float = -inf) -> NonAffine:
        key = key, *operands
        if key not in self._unknowns:
            self._unknowns[key] = NonAffine(operands, least)
        return self._unknowns[key]

    def affine(self, expression: Expression, inputs: Sequence[Index]) -> Index:
        if isinstance(expression, int):
            return expression
        if isinstance(expression, Input):
            return inputs[expression.position]
        left, right = self.affine(expression.left, inputs), self.affine(expression.right, inputs)
        if expression.operator is Operator.ADD:
            return left + right
        return self.binary(_AFFINE[expression.operator], left, right)

    def product(self, left: Index, right: Index) -> Index:
        if (found := times(left, right)) is not None:
            return found
        few, other = sorted((left, right), key=lambda factor: high(factor) - low(factor))
        if high(few) - low(few) >= _MAX_CASES or (found := _by_cases(few, partial(times, other))) is None:
            self.is_approximate = True
            return self.polynomial(left, right)
        if isinstance(found, Compound):
            self._factored[found] = left, right
        return found

    def without_cases(self, index: Index) -> Index:
        """With a polynomial for each product that was taken case by case."""
        for part, factor in linear(index)[0].items():
            if factors := self._factored.get(part):
                index += (self.polynomial(*factors) - part) * factor
        return index

    def unexpanded(self, index: Index) -> Index:
        """`ceildivsi` is lowered to a quotient, and one more if that is inexact and not below zero."""
        for flag in linear(index)[0] if self._quotients else ():
            if operands := self._quotients.get(quotient := index - flag):
                left, right = operands
                is_exact = equal(left, self.product(quotient, right))
                is_negative = select(below(left, 0), at_least(right, 0), below(right, 0))
                if flag == negation(any_of(is_exact, is_negative)):
                    return self.binary(Computes.CEIL_DIVIDE, left, right)
        return index

    def polynomial(self, left: Index, right: Index) -> Index:
        """It is multiplied out, so that equal products are one expression."""
        left, right = self.without_cases(left), self.without_cases(right)
        (parts, constant), (others, shift) = linear(left), linear(right)
        if len(parts) * len(others) > _MAX_PARTS:
            return self.unknown(
                Computes.MULTIPLY, (left, right), 0 if min(low(left), low(right)) >= 0 else -inf
            )
        total: Index = left * shift + (right - shift) * constant
        for part, factor in parts.items():
            for other, its in others.items():
                total = total + self._monomial([*factors_of(part), *factors_of(other)]) * (factor * its)
        return total

    def _monomial(self, factors: Sequence[Index]) -> Index:
        if len(factors) < 2:
            return factors[0] if factors else 1
        if (key := frozenset(Multiset(factors).items())) not in self._unknowns:
            least, greatest = 1.0, 1.0
            for factor in factors:
                ends = [
                    a * b if a and b else 0 for a in (least, greatest) for b in (low(factor), high(factor))
                ]
                least, greatest = min(ends), max(ends)
            self._unknowns[key] = Product(factors, least, greatest)
        return self._unknowns[key]

    def slope(self, index: Index, variable: Index) -> Index | None:
        """What it grows by with the variable, where that is a part of it or a factor of one."""
        total: Index = 0
        for part, factor in linear(index)[0].items():
            others = [it for it in factors_of(part) if it != variable]
            if (power := len(factors_of(part)) - len(others)) > 1:
                return None
            total = total + self._monomial(others) * factor if power else total
        return total

    def wrapped(self, index: Index, width: int, value: Value | None = None, is_hash: bool = False) -> Index:
        least = 0 if width == 1 else -(2 ** (width - 1))
        is_bounded = -inf < low(index) and high(index) < inf
        is_hash |= width == ROOMY and abs(linear(index)[1]) >= 2 ** (width - 2)
        if (least <= low(index) and high(index) < least + 2**width) or not (
            is_bounded or is_hash or width < ROOMY
        ):
            return index
        remainder: Index = (index - least) % 2**width
        self._overflows[remainder] = index, remainder + least, value
        return remainder + least

    def overflow_in(self, index: Index, value_of: Callable[[Index], int]) -> Value | None:
        """The first value on the way to the index that wraps, given what each expression is."""
        inside = set(parts_of(index))
        found = (it for remainder, it in self._overflows.items() if remainder in inside)
        return next(
            (value for before, after, value in found if value and value_of(before) != value_of(after)), None
        )

    def calculate(
        self,
        how: Calculation,
        operands: Sequence[Index],
        value: Value | None = None,
        is_natural: Callable[[Index], bool] = lambda it: low(it) >= 0,
    ) -> Index | None:
        """`is_natural` may know more than intervals do about what is not negative where the op runs."""
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if len(numbers) == len(operands):
            return evaluate(how, numbers)
        computes, width = how.computes, how.width
        if computes in AFFINE:
            return self._applied(how, operands)
        if computes is Computes.ZERO_EXTEND and width >= ROOMY:
            return operands[0] if is_natural(operands[0]) else _extended(operands[0], width)
        if computes in UNSIGNED or computes is Computes.ZERO_EXTEND:
            operands = [operand if is_natural(operand) else operand % 2**width for operand in operands]
        elif width == 1 and (computes is Computes.CAST or how.predicate[:1] == "s"):
            operands = [-operand for operand in operands]
        match computes, operands:
            case Computes.SELECT, [flag, if_true, if_false]:
                return select(holds(flag), if_true, if_false)
            case Computes.COMPARE, [left, right]:
                return compared(how.predicate, left, right)
            case Computes.CONVERT, [source] if how.result_width == 1:
                return negation(equal(source, 0))
            case Computes.ABSOLUTE, [source, *_]:
                return self.wrapped(maximum(source, -source), width)
            case _, [source] if computes in CASTS:
                return self.wrapped(source, how.result_width, value)
            case Computes.SHIFT_RIGHT, [left, int(bits)] if bits == width - 1:
                return 0 if is_natural(left) else -below(left, 0)
            case Computes.MAXIMUM | Computes.MAXIMUM_UNSIGNED, [left, int(least)] if is_natural(left - least):
                return left
            case Computes.AND, [left, int(mask)] if _drops_sign(left, mask) and is_natural(left):
                return _masked_below_sign(left, mask)
            case _, [left, right]:
                result = self.binary(computes, left, right)
                if computes is Computes.DIVIDE:
                    self._quotients[result] = left, right
                is_hash = any(abs(factor) >> width // 2 for factor in linear(result)[0].values())
                return self.wrapped(result, width, value, is_hash)
        return None

    def _applied(self, how: Calculation, operands: Sequence[Index]) -> Index:
        if how.computes is Computes.AFFINE_TEST:
            return all_of(
                *(
                    (equal if is_zero else at_least)(self.affine(it, operands), 0)
                    for it, is_zero in how.constraints
                )
            )
        extreme = maximum if how.computes is Computes.AFFINE_MAXIMUM else minimum
        return extreme(*[self.affine(expression, operands) for expression in how.expressions] or [0])

    def binary(self, computes: Computes, left: Index, right: Index) -> Index:
        if computes is Computes.MULTIPLY:
            return self.product(left, right)
        if computes in COMMUTATIVE and isinstance(left, int):
            left, right = right, left
        if computes in _EXACT:
            return _EXACT[computes](left, right)
        if computes in _ON_FLAGS and min(low(left), low(right)) >= 0 and max(high(left), high(right)) <= 1:
            return _ON_FLAGS[computes](holds(left), holds(right))
        for sign, other in ((right, left), (left, right)) if computes is Computes.XOR else ():
            if (low(sign), high(sign)) == (-1, 0):
                # As where LLVM has optimised a `floordiv`.
                return select(holds(-sign), -1 - other, other)
        found = None
        if isinstance(right, int):
            found = _by_constant(computes, left, right)
        elif low(right) >= 1 and high(right) - low(right) <= _MAX_CASES:
            found = _by_cases(right, partial(_by_constant, computes, left))
        if found is not None:
            return found
        self.is_approximate = True
        is_natural = low(left) >= 0 and low(right) >= 0
        if computes in _DIVISIONS and (computes, left, right) not in self._unknowns:
            self._unknowns[computes, left, right] = Division(computes, left, right)
        result = self.unknown(computes, (left, right), 0 if is_natural else -inf)
        if computes is Computes.REMAINDER_UNSIGNED or (computes is Computes.REMAINDER and is_natural):
            return minimum(maximum(result, 0), right - 1)
        return minimum(result, right) if computes is Computes.AND and is_natural else result


def _by_cases(few: Index, result: Callable[[int], Index | None]) -> Index | None:
    """For an operand with few values, such as the number of a thread's tile or the size of a short group."""
    total = None
    for case in range(int(low(few)), int(high(few)) + 1):
        if (found := result(case)) is None:
            return None
        total = found if total is None else select(at_least(few, case), found, total)
    return total


def _by_constant(computes: Computes, left: Index, right: int) -> Index | None:
    if computes in SHIFTS and 0 <= right < 64:
        return left * (1 << right) if computes is Computes.SHIFT_LEFT else left // (1 << right)
    if computes in _BITWISE:
        common = _masked(left, right)
        if _drops_sign(left, right):
            common = select(at_least(left, 0), _masked_below_sign(left, right), common)
        return common if computes is Computes.AND else left + right - common * _BITWISE[computes]
    if right < 0 and computes in _SIGNED_DIVISIONS:
        return _by_constant(computes, left if computes is Computes.REMAINDER else -left, -right)
    if right < 1:
        return None
    match computes:
        case Computes.FLOOR_DIVIDE | Computes.DIVIDE_UNSIGNED:
            return left // right
        case Computes.CEIL_DIVIDE | Computes.CEIL_DIVIDE_UNSIGNED:
            return (left + (right - 1)) // right
        case Computes.DIVIDE:
            return select(at_least(left, 0), left // right, -(-left // right))
        case Computes.REMAINDER_UNSIGNED:
            return left % right
        case Computes.REMAINDER:
            return select(at_least(left, 0), left % right, -(-left % right))
    return None


def _drops_sign(index: Index, mask: int) -> bool:
    """That is all that the mask takes off the top of a number that does not overflow."""
    return mask.bit_length() in (ROOMY - 1, INDEX_WIDTH - 1) and mask > 0 and high(index) == inf


def _masked_below_sign(index: Index, mask: int) -> Index:
    """For a natural number and a mask that `_drops_sign`: there is nothing to take off the top."""
    return _masked(index, mask - (1 << mask.bit_length()))


def _masked(index: Index, mask: int) -> Index:
    """One run of ones after another, from the lowest."""
    if mask < 0:
        return index - _masked(index, ~mask)
    if not mask:
        return 0
    start = mask & -mask
    end = mask + start & ~mask
    return index // start % (end // start) * start + _masked(index, mask & -end)


def compared(predicate: str, left: Index, right: Index) -> Index:
    relation = predicate[-2:]
    if relation in ("eq", "ne"):
        return equal(left, right) if relation == "eq" else negation(equal(left, right))
    if relation in ("gt", "le"):
        left, right = right, left
    is_less = below(left, right)
    if predicate[0] == "u":
        # A negative number is greater than all others.
        is_natural = at_least(left, 0)
        is_less = any_of(all_of(is_natural, is_less), all_of(below(right, 0), any_of(is_natural, is_less)))
    return is_less if relation in ("lt", "gt") else negation(is_less)


def factors_of(part: Index) -> Sequence[Index]:
    return part.operands if isinstance(part, Product) else (part,)


def _extended(index: Index, width: int) -> Index:
    """Without its sign."""
    extended = select(at_least(index, 0), index, index + 2**width)
    if isinstance(extended, Compound) and extended.kind is CompoundKind.SELECT and extended is not index:
        extended.low, extended.high = 0, inf if high(index) == inf else 2**width - 1
    return extended


def listed(numbers: Sequence[int], at: Index) -> Index:
    """One of them."""
    if isinstance(at, int):
        return numbers[at % len(numbers)]
    if set(numbers) == {0, 1}:
        return any_of(*(equal(at, position) for position, number in enumerate(numbers) if number))
    stride = numbers[1] - numbers[0]
    result: Index = numbers[0] + at * stride
    for position, number in enumerate(numbers):
        if number != numbers[0] + position * stride:
            result = select(equal(at, position), number, result)
    return result


def interval_of(type_: Type | None) -> tuple[float, float]:
    if not (isinstance(type_, Integer) and type_.width and type_.width < ROOMY):
        return -inf, inf
    return (0, 1) if type_.width == 1 else (-(2 ** (type_.width - 1)), 2 ** (type_.width - 1) - 1)
