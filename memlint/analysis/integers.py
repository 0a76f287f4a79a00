"""Decides comparisons of integers as far as they have the form x - y <= c.

The comparisons of one difference with different constants are kept consistent with each other. Those on a
loop's counters are carried from trip to trip, and those on parameters are answered by the caller. Integers
are taken not to overflow.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import NamedTuple

from memlint.analysis.frames import Decision, Frame, Frames
from memlint.analysis.logic import Bit
from memlint.analysis.summary import Asks, Input
from memlint.flow.steps import Edge, Flow, Kind, Term, Wording

# A loop's first trips are told apart: all of them if a constant says that they are no more than this.
MAX_COUNTED_TRIPS = 32
_SYMBOLIC_TRIPS = 2
_MAX_CHOICE_DEPTH = 6
MAX_CONSTANTS = 16
_MAX_INPUTS, _MAX_RECURSIVE_INPUTS = 32, 4


class Symbol:
    """An unknown integer, or one that is chosen among others."""

    __slots__ = ("choices", "depth", "frame", "serial", "term")
    serials = count()

    def __init__(self, frame: Frame, term: Term, choices: Sequence[tuple[Bit, Linear]] = ()) -> None:
        self.frame = frame
        self.term = term
        self.choices = choices
        self.depth: int = 1 + max((value.symbol.depth for _, value in choices if value.symbol), default=0)
        self.serial = next(self.serials)

    @property
    def is_counter(self) -> bool:
        return (
            self.term.kind is Kind.PHI
            and self.frame.loop is not None
            and self.frame.loop.header is self.term.home
        )


class Linear(NamedTuple):
    symbol: Symbol | None
    offset: int


_ZERO = Linear(None, 0)


def possible_constants(term: Term) -> list[int]:
    """The numbers that a term can be, if it only ever chooses among a few constants."""
    numbers: set[int] = set()
    seen, pending = {term}, [term]
    for current in pending:
        if current.kind is Kind.CONSTANT:
            numbers.add(current.data)
        elif current.kind not in (Kind.PHI, Kind.SELECT, Kind.NOTHING) or len(numbers) > MAX_CONSTANTS:
            return []
        new = [arg for arg in current.inputs()[current.kind is Kind.SELECT :] if arg not in seen]
        seen.update(new)
        pending += new
    return sorted(numbers)


def lowest_case_first(edge: Edge) -> tuple[bool, int]:
    """Comparisons that are made in ascending order have small diagrams."""
    test = edge.condition
    is_case = test.kind is Kind.COMPARE and test.args[1].kind is Kind.CONSTANT
    return not is_case, test.args[1].data if is_case else 0


class Integers:
    def __init__(
        self,
        flow: Flow,
        frames: Frames,
        choices: Callable[[Term], list[tuple[Bit, Term]]],
        is_recursive: bool,
    ) -> None:
        self.frames = frames
        self.logic = frames.logic
        self.sizes = flow.sizes - flow.maybe_negative
        self.choices_of = choices
        # A recursion would otherwise ask about n, then n - 1, then n - 2, without end.
        self.inputs_left = _MAX_RECURSIVE_INPUTS if is_recursive else _MAX_INPUTS
        self.values: dict[Term, Linear] = {}
        self._pure: dict[Hashable, Symbol] = {}
        self._limits: dict[tuple[Symbol, Symbol | None], list[int]] = {}
        self._at_most: dict[tuple[Symbol, Symbol | None, int], Bit] = {}
        # While a carried comparison is taken over a back edge: how many trips further it may still look.
        self._lookahead: int | None = None

    def of(self, term: Term) -> Linear:
        if term.kind is Kind.CONSTANT:
            return Linear(None, term.data)
        if term not in self.values:
            frame = self.frames.of(term.home)
            frame.integers.append(term)
            self.values[term] = Linear(Symbol(frame, term), 0)
            if not self.frames.is_over(term.home):
                self.values[term] = self._evaluate(term, frame) or self.values[term]
        return self.values[term]

    def _evaluate(self, term: Term, frame: Frame) -> Linear | None:
        if term.kind is Kind.OFFSET:
            base = self.of(term.args[0])
            return Linear(base.symbol, base.offset + term.data)
        if term.kind is Kind.PURE:
            args = tuple(map(self.of, term.args))
            frames = (arg.symbol.frame for arg in args if arg.symbol)
            owner = max(frames, key=lambda candidate: candidate.depth, default=self.frames.root)
            return Linear(self._pure.setdefault((term.data, args), Symbol(owner, term)), 0)
        choices = [(condition, self.of(choice)) for condition, choice in self.choices_of(term)]
        if len({value for _, value in choices}) == 1:
            return choices[0][1]
        chosen = Symbol(frame, term, self._flattened(choices))
        return Linear(chosen, 0) if choices and chosen.depth <= _MAX_CHOICE_DEPTH else None

    def _flattened(self, choices: list[tuple[Bit, Linear]]) -> list[tuple[Bit, Linear]]:
        """A choice among choices of a few constants is a choice of those constants."""
        flat: dict[Linear, Bit] = {}
        for outer, (symbol, offset) in choices:
            for inner, value in (symbol.choices if symbol else ()) or [(self.logic.true, Linear(symbol, 0))]:
                if value.symbol or len(flat) > MAX_CONSTANTS:
                    return choices
                number = Linear(None, value.offset + offset)
                flat[number] = flat.get(number, self.logic.false) | outer & inner
        return [(condition, number) for number, condition in flat.items()]

    def equals(self, term: Term, number: int) -> Bit:
        return self.compare("eq", self.of(term), Linear(None, number))

    def assume(self, term: Term, numbers: dict[int, Bit]) -> None:
        """After its loop, the term is each of these numbers under its condition."""
        frame = self.frames.current
        frame.integers.append(term)
        choices = [(condition, Linear(None, number)) for number, condition in numbers.items()]
        self.values[term] = Linear(Symbol(frame, term, choices), 0)

    def compare(self, predicate: str, left: Linear, right: Linear) -> Bit:
        if predicate in ("eq", "ne"):
            equal = self.at_most(left, right, -1).imp_strict(self.at_most(left, right, 0))
            return equal if predicate == "eq" else ~equal
        if predicate[1] == "g":
            left, right = right, left
        below = self.at_most(left, right, 0 if predicate[2] == "e" else -1)
        if predicate[0] == "s" or (left.symbol and right.symbol):
            return below
        # Read as unsigned, a negative number is larger than any other.
        left_negative, right_negative = (self.at_most(side, _ZERO, -1) for side in (left, right))
        return (left_negative ^ right_negative).ite(right_negative, below)

    def at_most(self, left: Linear, right: Linear, limit: int) -> Bit:
        """Whether left - right <= limit."""
        x, y, limit = left.symbol, right.symbol, limit - left.offset + right.offset
        if x is y:
            return self.logic.true if limit >= 0 else self.logic.false
        if x is None or (y and y.serial > x.serial):
            return ~self.at_most(Linear(y, 0), Linear(x, 0), -limit - 1)
        if (x, y, limit) not in self._at_most:
            self._at_most[x, y, limit] = self._decide(x, y, limit)
        return self._at_most[x, y, limit]

    def _decide(self, x: Symbol, y: Symbol | None, limit: int) -> Bit:
        logic = self.logic
        if x.choices:
            return logic.any(chosen & self.at_most(value, Linear(y, 0), limit) for chosen, value in x.choices)
        if y and y.choices:
            return logic.any(chosen & self.at_most(Linear(x, 0), value, limit) for chosen, value in y.choices)
        if not y and limit < 0 and x.term in self.sizes:
            return logic.false
        # Implied by the next lower limit, and implying the next higher one, whatever the new variable is.
        limits = self._limits.setdefault((x, y), [])
        at = bisect_left(limits, limit)
        lower = self._at_most[x, y, limits[at - 1]] if at else logic.false
        higher = self._at_most[x, y, limits[at]] if at < len(limits) else logic.true
        limits.insert(at, limit)
        holds = lower | higher & self._new_variable(x, y, limit)
        if not y and x.term.value and x.term.kind is not Kind.PHI:
            name = x.term.value.name
            wording = Wording(None, f"{name} is at most {limit}", f"{name} is greater than {limit}")
            self.frames.implied_decisions[logic.newest] = Decision(holds, wording)
        return holds

    def _new_variable(self, x: Symbol, y: Symbol | None, limit: int) -> Bit:
        frames = self.frames
        symbols = [x, y] if y else [x]
        frame = max((symbol.frame for symbol in symbols), key=lambda candidate: candidate.depth)
        if all(symbol.term.kind is Kind.PARAMETER for symbol in symbols):
            if self.inputs_left:
                self.inputs_left -= 1
                return frames.input(Input(Asks.AT_MOST, x.term.data, y.term.data if y else None, limit))
        elif all(symbol.is_counter for symbol in symbols if symbol.frame is frame):
            lookahead = self._lookahead if frame is frames.current else None
            if lookahead is None or lookahead > 0:
                return frames.carry(frame, lambda edge: self._after(edge, frame, x, y, limit, lookahead))
        return frames.unknown(frame)

    def _after(
        self, edge: Edge, frame: Frame, x: Symbol, y: Symbol | None, limit: int, lookahead: int | None
    ) -> Bit:
        def value(symbol: Symbol | None, edge: Edge) -> Linear:
            return (
                self.of(edge.args[symbol.term.data])
                if symbol and symbol.frame is frame
                else Linear(symbol, 0)
            )

        left, right = value(x, edge), value(y, edge)
        if lookahead is None:
            lookahead = _SYMBOLIC_TRIPS + 1
            entry = next(e for e in edge.target.incoming if frame.loop and not frame.loop.contains(e.source))
            first, last, step = value(x, entry), value(y, entry), abs(left.offset - right.offset)
            if first.symbol is last.symbol and step:
                trips = abs(limit - first.offset + last.offset) // step + 1
                lookahead = trips + 1 if trips <= MAX_COUNTED_TRIPS else lookahead
        self._lookahead = lookahead - 1
        try:
            return self.at_most(left, right, limit)
        finally:
            self._lookahead = None

    def leave(self, frame: Frame) -> None:
        """After a loop, its integers are unknown again."""
        for term in frame.integers:
            self.values.pop(term, None)
