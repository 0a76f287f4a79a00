"""The terms for what integer ops compute. Types of 32 bits and more are taken not to overflow."""

from collections.abc import Sequence
from math import inf

from memlint.core.arithmetic import CASTS, SHIFTS, UNSIGNED, Calculation, Computes, evaluate
from memlint.ir.affine import Expression, Input, Operator
from memlint.solve.expressions import (
    Index,
    NonAffine,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    below,
    equal,
    high,
    holds,
    low,
    maximum,
    minimum,
    negation,
    select,
    symbols_of,
    times,
)

ROOMY_WIDTH = 32
_MAX_CASES = 8

_AFFINE = {
    Operator.MULTIPLY: Computes.MULTIPLY,
    Operator.FLOORDIV: Computes.FLOOR_DIVIDE,
    Operator.CEILDIV: Computes.CEIL_DIVIDE,
    Operator.MOD: Computes.REMAINDER_UNSIGNED,
}


class Integers:
    """Gives the same unknown to each occurrence of one calculation that is not affine."""

    def __init__(self) -> None:
        self._unknowns: dict[object, NonAffine] = {}
        # Something was not affine or too hard, and may not be so once the sizes are numbers.
        self.is_approximate = False

    def unknown(self, key: object, operands: Sequence[Index] = (), least: float = -inf) -> Symbol:
        key = key, *operands
        if key not in self._unknowns:
            depth = max((symbol.depth for symbol in symbols_of(*operands)), default=0)
            self._unknowns[key] = NonAffine(Origin.OPAQUE, depth, least)
            self._unknowns[key].operands = operands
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
        found = times(left, right)
        return self.binary(Computes.MULTIPLY, left, right) if found is None else found

    def calculate(self, how: Calculation, operands: Sequence[Index]) -> Index | None:
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if len(numbers) == len(operands):
            return evaluate(how, numbers)
        computes, width = how.computes, how.width
        if computes in UNSIGNED or computes is Computes.ZERO_EXTEND:
            operands = [operand if low(operand) >= 0 else operand % 2**width for operand in operands]
        elif width == 1 and (computes is Computes.CAST or how.predicate[:1] == "s"):
            operands = [-operand for operand in operands]
        match computes, operands:
            case Computes.SELECT, [flag, if_true, if_false]:
                return select(holds(flag), if_true, if_false)
            case Computes.COMPARE, [left, right]:
                return _compared(how.predicate, left, right)
            case Computes.CONVERT, [source] if how.result_width == 1:
                return negation(equal(source, 0))
            case Computes.ABSOLUTE, [source, *_]:
                return _wrapped(maximum(source, -source), width)
            case _, [source] if computes in CASTS:
                return _wrapped(source, how.result_width)
            case _, [left, right]:
                return _wrapped(self.binary(computes, left, right), width)
        return None

    def binary(self, computes: Computes, left: Index, right: Index) -> Index:
        if computes in (Computes.MULTIPLY, Computes.AND) and isinstance(left, int):
            left, right = right, left
        found = _exact(computes, left, right)
        if found is None and isinstance(right, int):
            found = _by_constant(computes, left, right)
        if found is not None:
            return found
        self.is_approximate = True
        is_natural = low(left) >= 0 and low(right) >= 0
        operands = [left, right]
        if computes is Computes.MULTIPLY and (computes, right, left) in self._unknowns:
            operands.reverse()
        result = self.unknown(computes, operands, 0 if is_natural else -inf)
        if computes is Computes.REMAINDER_UNSIGNED or (computes is Computes.REMAINDER and is_natural):
            return minimum(maximum(result, 0), right - 1)
        return minimum(result, right) if computes is Computes.AND and is_natural else result


def _exact(computes: Computes, left: Index, right: Index) -> Index | None:
    are_flags = min(low(left), low(right)) >= 0 and max(high(left), high(right)) <= 1
    match computes:
        case Computes.ADD:
            return left + right
        case Computes.SUBTRACT:
            return left - right
        case Computes.MULTIPLY:
            return _product(left, right)
        case Computes.MINIMUM | Computes.MINIMUM_UNSIGNED:
            return minimum(left, right)
        case Computes.MAXIMUM | Computes.MAXIMUM_UNSIGNED:
            return maximum(left, right)
        case Computes.AND if are_flags:
            return all_of(holds(left), holds(right))
        case Computes.OR if are_flags:
            return any_of(holds(left), holds(right))
        case Computes.XOR if are_flags:
            return select(holds(left), negation(holds(right)), holds(right))
    return None


def _product(left: Index, right: Index) -> Index | None:
    """A factor with few values, such as the number of a thread's tile, is taken case by case."""
    few, other = sorted((left, right), key=lambda factor: high(factor) - low(factor))
    if isinstance(few, int) or high(few) - low(few) >= _MAX_CASES:
        return times(left, right)
    product: Index = other * int(few.low)
    for case in range(int(few.low) + 1, int(few.high) + 1):
        product = select(at_least(few, case), other * case, product)
    return product


def _by_constant(computes: Computes, left: Index, right: int) -> Index | None:
    if computes in SHIFTS and 0 <= right < 64:
        return left * (1 << right) if computes is Computes.SHIFT_LEFT else left // (1 << right)
    if computes is Computes.AND and right < 0 and (-right).bit_count() == 1:
        remainder: Index = left % -right
        return left - remainder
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
        case Computes.AND if (right + 1).bit_count() == 1:
            return left % (right + 1)
    return None


def _compared(predicate: str, left: Index, right: Index) -> Index:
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


def _wrapped(index: Index, width: int) -> Index:
    if width >= ROOMY_WIDTH:
        return index
    least = 0 if width == 1 else -(2 ** (width - 1))
    wrapped: Index = (index - least) % 2**width + least
    return wrapped
