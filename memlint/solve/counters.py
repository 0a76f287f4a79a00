"""The counter of a loop, as a symbol."""

from collections.abc import Mapping, Sequence

from memlint.core.graph import Parallel
from memlint.ir import Operation
from memlint.solve.expressions import (
    Index,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    below,
    equal,
    high,
    low,
    substituted,
    symbols_of,
)

# The depth of a symbol that may change at any time.
EVERY_LOOP = 1_000_000


class Counter(Symbol):
    """Runs from `lower` up to but not including `upper`. One of an op that is no loop counts its elements."""

    __slots__ = ("axis", "is_finished", "lower", "op", "parallel", "step", "upper")

    def __init__(
        self,
        lower: Index,
        upper: Index,
        step: int,
        depth: int,
        op: Operation | None,
        origin: Origin = Origin.COUNTER,
    ) -> None:
        if isinstance(lower, int) and isinstance(upper, int):
            Symbol.__init__(self, origin, depth, lower, upper - 1 - (upper - 1 - lower) % step)
        else:
            Symbol.__init__(self, origin, depth, low(lower), high(upper) - 1)
        self.lower = lower
        self.upper = upper
        self.step = step
        self.op = op
        self.parallel: Parallel | None = None
        # As `Counted.axis`.
        self.axis = 0
        # The walk has left its loop.
        self.is_finished = False

    @property
    def is_exact(self) -> bool:
        """Otherwise it may take only some of the values within its bounds."""
        return self.origin is Origin.COUNTER

    @property
    def is_constant(self) -> bool:
        return self.is_exact and isinstance(self.lower, int) and isinstance(self.upper, int)

    @property
    def last(self) -> Index:
        return self.upper - 1 - (self.upper - 1 - self.lower) % self.step

    def takes(self, values: Mapping[Symbol, Index]) -> Index:
        """That it has a trip with its value among these."""
        own, lower, upper = (substituted(index, values) for index in (self, self.lower, self.upper))
        is_on_step = at_least(0, (own - lower) % self.step) if self.step > 1 else 1
        return all_of(at_least(own, lower), below(own, upper), is_on_step)


def in_order(trips: Sequence[tuple[Index, Index]], if_same: bool) -> Index:
    """That the first of each pair make an earlier trip of a nest than the second, from the outermost loop."""
    is_before: Index = int(if_same)
    for one, other in reversed(trips):
        if is_before == 1:
            is_before = at_least(other, one)
        else:
            is_before = any_of(below(one, other), all_of(equal(one, other), is_before))
    return is_before


def may_vary(index: Index) -> bool:
    """Something in it may change at any time."""
    return any(symbol.depth >= EVERY_LOOP for symbol in symbols_of(index))


def unknowns_of(*indices: Index) -> set[Symbol]:
    """What they depend on, directly or by the bounds of their counters."""
    symbols = list(symbols_of(*indices))
    for symbol in symbols:
        if isinstance(symbol, Counter):
            symbols += (other for other in symbols_of(symbol.lower, symbol.upper) if other not in symbols)
    return {symbol for symbol in symbols if symbol.origin not in (Origin.COUNTER, Origin.FLAG)}
