"""The integers that conditions compare: unknowns, and what is computed from them or chosen among them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.logic import Bit
from memlint.checks.ownership.summary import Comparison, Template
from memlint.core.arithmetic import Calculation, Computes
from memlint.core.graph import Extent, Kind, Loop, Term, Uninterpreted

# An expression of more ops is not handed to callers, or from trip to trip.
MAX_EXPRESSION = 40
_MAX_CHOICE_DEPTH = 6


class Quantity:
    __slots__ = (
        *("args", "choices", "depth", "frame", "how", "is_size", "left_by"),
        *("nexts", "serial", "size", "starts", "term"),
    )
    serials = count()

    def __init__(
        self,
        frame: Frame,
        term: Term,
        choices: Sequence[tuple[Bit, Linear]] = (),
        how: Hashable = None,
        args: Sequence[Linear] = (),
    ) -> None:
        self.frame = frame
        self.term = term
        self.serial = next(self.serials)
        self.choices = choices
        below = (value.symbol.depth for _, value in choices if value.symbol and value.symbol.is_spread)
        self.depth: int = 1 + max(below, default=0)
        # The data of a PURE term, and its operands.
        self.how = how
        self.args = args
        self.size: int = min(1 + sum(arg.symbol.size for arg in args if arg.symbol), MAX_EXPRESSION + 1)
        # It is a loop's bound or a buffer's size, and so taken to be at least zero.
        self.is_size = isinstance(how, Extent)
        # The loop that computed it and has ended since.
        self.left_by: Loop | None = None
        # Of a counter: the values that it enters its loop with, and those that it has on the next trip.
        self.starts: Sequence[Linear] = ()
        self.nexts: Sequence[Linear] = ()

    @property
    def is_spread(self) -> bool:
        """A comparison of it is one of each of its choices."""
        return bool(self.choices) and self.depth <= _MAX_CHOICE_DEPTH

    @property
    def is_counter(self) -> bool:
        loop = self.frame.loop
        return self.term.kind is Kind.PHI and loop is not None and loop.header is self.term.home

    @property
    def step(self) -> int | None:
        """What every trip adds to a counter, if that is a constant."""
        match self.nexts:
            case [Linear(symbol, amount)] if symbol is self:
                return amount
        return None

    @property
    def start(self) -> Linear | None:
        """Where a counter with a constant step begins."""
        return self.starts[0] if self.step is not None and len(self.starts) == 1 else None

    @property
    def is_advance(self) -> bool:
        return isinstance(self.how, Calculation) and self.how.computes is Computes.ADVANCE

    @property
    def is_steady(self) -> bool:
        """It is a counter that moves by the same amount on each trip."""
        match self.nexts:
            case [Linear(symbol, _)] if symbol:
                return symbol is self or (symbol.is_advance and symbol.args[0].symbol is self)
        return False

    @property
    def operands(self) -> list[Quantity]:
        """Those that decide it by arithmetic. What is read from memory or a tensor may be anything."""
        how = self.how
        is_arithmetic = isinstance(how, Calculation) or (isinstance(how, Uninterpreted) and how.is_arithmetic)
        return [arg.symbol for arg in self.args if arg.symbol] if is_arithmetic else []

    @property
    def sources(self) -> Sequence[Linear]:
        """Its operands or its choices."""
        return self.args if self.operands else [value for _, value in self.choices]

    def unknowns(self) -> list[Quantity]:
        """Those that it is computed from in the end."""
        if self.size > MAX_EXPRESSION:
            return [self]
        return [unknown for operand in self.operands for unknown in operand.unknowns()] or [self]

    @property
    def argument(self) -> int | tuple[int, int] | None:
        """Its position among the parameters or, of a parameter's size, that and the dimension."""
        if isinstance(self.how, Extent) and self.how.view is None and (buffer := self.args[0].symbol):
            return buffer.term.data, self.how.dimension
        return self.term.data if self.term.kind is Kind.PARAMETER else None


class Linear(NamedTuple):
    symbol: Quantity | None
    offset: int


ZERO = Linear(None, 0)


class Atom(NamedTuple):
    """The comparison x - y <= limit, for which one variable of the diagrams was made."""

    x: Quantity
    y: Quantity | None
    limit: int
    holds: Bit

    @property
    def sides(self) -> tuple[Quantity, ...]:
        return (self.x, self.y) if self.y else (self.x,)

    @property
    def frame(self) -> Frame:
        return innermost(self.sides)

    def unknowns(self) -> list[Quantity]:
        return [unknown for side in self.sides for unknown in side.unknowns()]


def reachable(
    roots: Iterable[Quantity | None], sources: Callable[[Quantity], Iterable[Linear]]
) -> list[Quantity]:
    found = dict.fromkeys(filter(None, roots))
    for symbol in (pending := list(found)):
        for source, _ in sources(symbol):
            if source and source not in found:
                found[source] = None
                pending.append(source)
    return pending


def innermost(symbols: Sequence[Quantity]) -> Frame:
    return max((symbol.frame for symbol in symbols), key=lambda frame: frame.depth)


# What stands for a symbol in an expression. Given None, it is spelled out by its operands.
Namer = Callable[[Quantity], Hashable]


def comparison(x: Quantity, y: Quantity | None, limit: int, name_of: Namer) -> Comparison:
    return Comparison(expression(Linear(x, 0), name_of), expression(Linear(y, 0), name_of), limit)


def expression(value: Linear, name_of: Namer) -> Template:
    symbol, offset = value
    if not symbol:
        return Template(offset=offset)
    if (name := name_of(symbol)) is not None:
        return Template(name, offset=offset)
    return Template(None, symbol.how, tuple(expression(arg, name_of) for arg in symbol.args), offset)
