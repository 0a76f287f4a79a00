"""Proves a condition from guards and the bounds of counters, without a solver. It sees through products."""

from collections.abc import Iterator, Sequence

from memlint.solve.arithmetic import Integers, Product
from memlint.solve.counters import Counter
from memlint.solve.expressions import Compound, CompoundKind, Expression, Index, at_least, linear, low

_MAX_STEPS = 60


def follows(condition: Index, guards: Sequence[Index], integers: Integers) -> bool:
    """False says nothing."""
    return condition == 1 or (condition != 0 and _Proof(guards, integers).of(condition))


class _Proof:
    def __init__(self, guards: Sequence[Index], integers: Integers) -> None:
        self.guards = guards
        self.integers = integers
        self.margins = [
            integers.without_cases(it.operands[0])
            for it in guards
            if isinstance(it, Compound) and it.kind is CompoundKind.TEST
        ]
        self.steps: Iterator[int] = iter(range(_MAX_STEPS))

    def of(self, condition: Index) -> bool:
        if not isinstance(condition, Compound) or condition in self.guards:
            return condition != 0
        if condition.kind is not CompoundKind.TEST:
            return (all if condition.kind is CompoundKind.ALL else any)(map(self.of, condition.operands))
        margin = self.integers.without_cases(condition.operands[0])
        return next(self.steps, None) is not None and (
            low(margin) >= 0 or self._by_guard(margin) or self._by_bounds(margin)
        )

    def _is_natural(self, index: Index) -> bool:
        return self.of(at_least(index, 0))

    def _by_guard(self, margin: Index) -> bool:
        """It is a multiple of what a guard keeps from being negative, and something more."""
        factors = linear(margin)[0]
        for known in self.margins:
            for part, factor in linear(known)[0].items():
                times, rest = divmod(factors.get(part, 0), factor)
                if times > 0 and not rest and low(margin - known * times) >= 0:
                    return True
        return False

    def _by_bounds(self, margin: Index) -> bool:
        """It holds at the worse bound of the innermost counter or, without one, where a factor is least."""
        parts = linear(margin)[0]
        factors = [it for part in parts for it in (part.operands if isinstance(part, Product) else (part,))]
        if counters := [it for it in factors if isinstance(it, Counter)]:
            counter = max(counters, key=lambda it: it.serial)
            greatest = counter.last if counter.is_constant else counter.upper - 1
            return self._at_an_end(margin, counter, counter.lower, greatest)
        products = (part for part in parts if isinstance(part, Product))
        for factor in dict.fromkeys(it for product in products for it in product.operands):
            least = next((it for it in (1, 0) if self._is_natural(factor - it)), None)
            if (
                isinstance(factor, Expression)
                and least is not None
                and self._at_an_end(margin, factor, least, None)
            ):
                return True
        return False

    def _at_an_end(self, margin: Index, variable: Expression, least: Index, greatest: Index | None) -> bool:
        if (slope := self.integers.slope(margin, variable)) is None:
            return False
        end = least if self._is_natural(slope) else greatest if self._is_natural(-slope) else None
        return end is not None and self._is_natural(margin + self.integers.polynomial(end - variable, slope))
