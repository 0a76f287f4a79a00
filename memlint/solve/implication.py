"""Proves a condition from guards, without a solver, by putting a bound in place of one part after another.

It sees through products and through divisions by unknowns, which isl cannot.
"""

from collections.abc import Iterator, Sequence
from math import gcd, inf

from memlint.core.arithmetic import Computes
from memlint.solve.arithmetic import Division, Integers, factors_of
from memlint.solve.counters import Counter
from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Expression,
    Index,
    Symbol,
    at_least,
    linear,
    low,
    negation,
    symbols_of,
)

_FEW_STEPS, _MANY_STEPS = 60, 400


def follows(condition: Index, guards: Sequence[Index], integers: Integers, is_thorough: bool = False) -> bool:
    """False says nothing. Unless it `is_thorough`, only counters are replaced by their bounds."""
    return condition == 1 or (condition != 0 and _Proof(guards, integers, is_thorough).of(condition))


class _Proof:
    def __init__(self, guards: Sequence[Index], integers: Integers, is_thorough: bool) -> None:
        self.guards = guards
        self.integers = integers
        self.margins = [
            self._plain(it.operands[0])
            for it in guards
            if isinstance(it, Compound) and it.kind is CompoundKind.TEST
        ]
        self.steps: Iterator[int] = iter(range(_MANY_STEPS if is_thorough else _FEW_STEPS))
        self.is_thorough = is_thorough
        self.tried: dict[Index, bool] = {}

    def of(self, condition: Index) -> bool:
        if not isinstance(condition, Compound) or condition in self.guards:
            return condition != 0
        if condition.kind is not CompoundKind.TEST:
            return (all if condition.kind is CompoundKind.ALL else any)(map(self.of, condition.operands))
        return self._of_margin(condition.operands[0])

    def _of_margin(self, index: Index) -> bool:
        if (margin := self._plain(index)) not in self.tried:
            self.tried[margin] = False
            self.tried[margin] = next(self.steps, None) is not None and (
                low(margin) >= 0
                or self._by_guard(margin)
                or self._by_signs(margin)
                or self._by_bounds(margin)
            )
        return self.tried[margin]

    def _plain(self, margin: Index) -> Index:
        """With the same sign, and without a common factor."""
        margin = self.integers.without_cases(margin)
        common = gcd(*linear(margin)[0].values())
        return margin // common if common > 1 else margin

    def _is_natural(self, index: Index) -> bool:
        """`at_least` would take a minimum apart where it is a summand, but not where it is a factor too."""
        return self._of_margin(index) if self.is_thorough else self.of(at_least(index, 0))

    def _by_guard(self, margin: Index) -> bool:
        """It is a multiple of what a guard keeps from being negative, and something more."""
        factors = linear(margin)[0]
        for known in self.margins:
            for part, factor in linear(known)[0].items():
                times, rest = divmod(factors.get(part, 0), factor)
                if times > 0 and not rest and low(margin - known * times) >= 0:
                    return True
        return False

    def _by_signs(self, margin: Index) -> bool:
        """It only adds and multiplies what is not negative."""
        parts, constant = linear(margin)
        return constant >= 0 and min(parts.values()) > 0 and all(map(self._is_natural, _factors(margin)))

    def _by_bounds(self, margin: Index) -> bool:
        """It holds at the worse bound of its newest part or, if none has bounds, where a factor is least."""
        factors, kinds = _factors(margin), (Counter, Compound, Division) if self.is_thorough else Counter
        if bounded := [it for it in factors if isinstance(it, kinds) or it in self.integers.too_heavy]:
            part = max(bounded, key=lambda it: (max(symbol.serial for symbol in symbols_of(it)), it.weight))
            if (slope := self.integers.slope(margin, part)) is not None:
                sign = 1 if self._is_natural(slope) else -1 if self._is_natural(-slope) else 0
                return self._without(part, margin - self.integers.polynomial(part, slope), slope, sign)
        return any(self._at_its_least(margin, it) for it in factors if it is not margin)

    def _at_its_least(self, margin: Index, factor: Expression) -> bool:
        if (
            type(factor) is Symbol
            and factor.low < 0
            and not any(factor in linear(it)[0] for it in self.margins)
        ):
            return False
        least = next((it for it in (1, 0) if self._is_natural(factor - it)), None)
        if least is None or (slope := self.integers.slope(margin, factor)) is None:
            return False
        lowest = margin + self.integers.polynomial(least - factor, slope)
        return self._is_natural(slope) and self._is_natural(lowest)

    def _without(self, part: Expression, rest: Index, slope: Index, sign: int) -> bool:
        """That `rest + part * slope` is not negative. The sign of the slope is 0 if it is not known."""

        def holds_at(value: Index) -> bool:
            return self._is_natural(rest + self.integers.polynomial(value, slope))

        match part:
            case Compound(kind=CompoundKind.SELECT, operands=[test, if_true, if_false]):
                cases = (if_true, negation(test)), (if_false, test)
                return all(holds_at(value) or self.of(other_way) for value, other_way in cases)
            case Compound(kind=CompoundKind.MINIMUM | CompoundKind.MAXIMUM):
                is_one_enough = sign == (1 if part.kind is CompoundKind.MAXIMUM else -1)
                return (any if is_one_enough else all)(map(holds_at, part.operands))
            case _ if part in self.integers.too_heavy:
                return holds_at(self.integers.too_heavy[part])
            case _ if not sign:
                return False
            case Counter():
                return holds_at(part.lower if sign > 0 else part.last if part.is_constant else part.upper - 1)
            case Division(computes=Computes.REMAINDER, operands=[dividend, divisor]):
                known, end = (dividend, 0) if sign > 0 else (divisor, divisor - 1)
                return self._is_natural(known) and holds_at(end)
            case Compound(kind=CompoundKind.QUOTIENT) | Division():
                return self._without_quotient(part, rest, slope, sign)
        worst = part.low if sign > 0 else part.high
        return abs(worst) < inf and holds_at(int(worst))

    def _without_quotient(self, part: Compound | Division, rest: Index, slope: Index, sign: int) -> bool:
        """Times its divisor, a quotient is less than a divisor away from its dividend."""
        (dividend, divisor), times = part.operands, self.integers.polynomial
        computes = part.computes if isinstance(part, Division) else Computes.FLOOR_DIVIDE
        if not self._is_natural(divisor) or (computes is Computes.DIVIDE and not self._is_natural(dividend)):
            return False
        is_rounded_up = computes in (Computes.CEIL_DIVIDE, Computes.CEIL_DIVIDE_UNSIGNED)
        end = dividend + (divisor - 1) * (is_rounded_up - (sign > 0))
        return self._is_natural(times(rest, divisor) + times(end, slope) + divisor - 1)


def _factors(margin: Index) -> list[Expression]:
    parts = (it for part in linear(margin)[0] for it in factors_of(part))
    return [it for it in dict.fromkeys(parts) if isinstance(it, Expression)]
