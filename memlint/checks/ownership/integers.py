"""Decides comparisons of integers as far as they have the form x - y <= c.

The comparisons of one difference with different constants are kept consistent with each other. Those on a
loop's counters are carried from trip to trip, and those on parameters are answered by the caller. All others
are held independent here, and `confirmation` checks that where a fault rests on it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from memlint.checks.ownership.frames import Decision, Frame, Frames
from memlint.checks.ownership.logic import Bit
from memlint.checks.ownership.summary import Asks, Comparison, Query, Template
from memlint.checks.ownership.symbols import (
    MAX_EXPRESSION,
    ZERO,
    Atom,
    Linear,
    Quantity,
    comparison,
    expression,
    innermost,
)
from memlint.core.arithmetic import COMMUTATIVE, Calculation, evaluate
from memlint.core.flow import Flow
from memlint.core.graph import Edge, Extent, Kind, Term, Wording
from memlint.core.steps import Call
from memlint.passes.constants import MAX_CONSTANTS, possible_constants

if TYPE_CHECKING:
    from memlint.checks.ownership.confirmation.solver import ClaimSolver

# A loop's first trips are told apart: all of them if a constant says that they are no more than this.
MAX_COUNTED_TRIPS = 32
_SYMBOLIC_TRIPS = 2
_WORK_PER_COMPARISON = 50
_MAX_INPUTS, _MAX_RECURSIVE_INPUTS = 32, 4


def lowest_case_first(edge: Edge) -> tuple[bool, int]:
    """Comparisons that are made in ascending order have small diagrams."""
    test = edge.condition
    is_case = test.kind is Kind.COMPARE and test.args[1].kind is Kind.CONSTANT
    return not is_case, test.args[1].data if is_case else 0


class Comparisons:
    def __init__(
        self,
        flow: Flow,
        frames: Frames,
        choices: Callable[[Term], list[tuple[Bit, Term]]],
        is_left_out: Callable[[Term], bool],
        note_comparison: Callable[[Bit, list[Term]], None],
        is_recursive: bool,
    ) -> None:
        self.flow = flow
        self.frames = frames
        self.logic = frames.logic
        self.choices_of = choices
        self.note_comparison = note_comparison
        self.is_left_out = is_left_out
        # A recursion would otherwise ask about n, then n - 1, then n - 2, without end.
        self.inputs_left = _MAX_RECURSIVE_INPUTS if is_recursive else _MAX_INPUTS
        self.values: dict[Term, Linear] = {}
        # By variable.
        self.atoms: dict[int, Atom] = {}
        self._results_of_calls: dict[Term, tuple[Template, Callable[[Any], Linear]]] = {}
        self._pure: dict[Hashable, Quantity] = {}
        self._limits: dict[tuple[Quantity, Quantity | None], list[int]] = {}
        self._at_most: dict[tuple[Quantity, Quantity | None, int], Bit] = {}
        # While a carried comparison is taken over a back edge: how many trips further it may still look.
        self._lookahead: int | None = None
        if is_recursive:
            # The older symbol stands on the right of a comparison, and must do so in every round.
            for parameter in flow.parameters:
                self.of(parameter)

    @cached_property
    def solver(self) -> ClaimSolver:
        from memlint.checks.ownership.confirmation.solver import ClaimSolver

        return ClaimSolver(len(self.flow.nodes))

    # Values

    def of(self, term: Term) -> Linear:
        if term.kind is Kind.CONSTANT:
            return Linear(None, term.data)
        if term not in self.values:
            frame = self.frames.of(term.home)
            frame.integers.append(term)
            unknown = Quantity(frame, term)
            value = self.values[term] = Linear(unknown, 0)
            unknown.left_by = self.frames.ended_around(term.home)
            if not unknown.left_by:
                value = self.values[term] = self._evaluate(term, frame) or value
            if term in self.flow.sizes and value.symbol and not value.offset:
                value.symbol.is_size = True
        return self.values[term]

    def _evaluate(self, term: Term, frame: Frame) -> Linear | None:
        if term.kind is Kind.OFFSET:
            base = self.of(term.args[0])
            return Linear(base.symbol, base.offset + term.data)
        if term in self._results_of_calls:
            return self.value(*self._results_of_calls[term])
        if term.kind is Kind.PURE:
            return self.calculated(term.data, [self.of(arg) for arg in term.args], term)
        choices = [(condition, self.of(choice)) for condition, choice in self.choices_of(term)]
        return self._chosen(frame, term, choices) if choices else None

    def _chosen(self, frame: Frame, term: Term, choices: list[tuple[Bit, Linear]]) -> Linear:
        if len({value for _, value in choices}) == 1:
            return choices[0][1]
        return Linear(Quantity(frame, term, self._flattened(choices)), 0)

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

    def calculated(self, how: Hashable, args: list[Linear], term: Term | None = None) -> Linear:
        """The result of a PURE term with this data. Equal operands give one symbol."""
        symbols = [arg.symbol for arg in args if arg.symbol]
        frame = innermost(symbols) if symbols else self.frames.root
        term = term or Term(Kind.PURE, self.flow.entry)
        if isinstance(how, Calculation):
            if choices := self._results(how, args):
                return self._chosen(frame, term, choices)
            if how.computes in COMMUTATIVE:
                args = sorted(args, key=lambda arg: -arg.symbol.serial if arg.symbol else 1)
        if (key := (how, *args)) not in self._pure:
            self._pure[key] = Quantity(frame, term, how=how, args=args)
        return Linear(self._pure[key], 0)

    def _results(self, how: Calculation, args: list[Linear]) -> list[tuple[Bit, Linear]]:
        """Of a calculation whose operands are each one of a few constants."""
        options = [self._constants(arg) for arg in args]
        results = []
        for operands in product(*options) if prod(map(len, options)) <= MAX_CONSTANTS else ():
            if (number := evaluate(how, [number for _, number in operands])) is None:
                return []
            results.append((self.logic.all(condition for condition, _ in operands), Linear(None, number)))
        return results

    def _constants(self, value: Linear) -> Sequence[tuple[Bit, int]]:
        symbol, offset = value
        if not symbol:
            return [(self.logic.true, offset)]
        if symbol.is_counter:
            return [(self.equals(symbol.term, n), n + offset) for n in possible_constants(symbol.term)]
        if any(choice.symbol for _, choice in symbol.choices):
            return ()
        return [(condition, choice.offset + offset) for condition, choice in symbol.choices]

    def assume(self, term: Term, numbers: dict[int, Bit]) -> None:
        """After its loop, the term is each of these numbers under its condition."""
        if numbers:
            frame = self.frames.current
            frame.integers.append(term)
            choices = [(condition, Linear(None, number)) for number, condition in numbers.items()]
            self.values[term] = Linear(Quantity(frame, term, choices), 0)

    # Expressions

    def value(self, expression: Template, meaning: Callable[[Any], Linear]) -> Linear:
        name, how, args, offset = expression
        if name is not None:
            base = meaning(name)
        else:
            base = self.calculated(how, [self.value(arg, meaning) for arg in args]) if how else ZERO
        return Linear(base.symbol, base.offset + offset)

    def holds(self, test: Comparison, meaning: Callable[[Any], Linear]) -> Bit:
        # The right side first, since the older symbol stands there: a recursion must not turn a test round.
        right = self.value(test.right, meaning)
        return self.at_most(self.value(test.left, meaning), right, test.limit)

    def answer(self, fact: Query, call: Call | None) -> Bit:
        """What a callee asks of its arguments, at a call or else of this function's own parameters."""
        assert fact.test
        return self.holds(fact.test, self._arguments(call))

    def _arguments(self, call: Call | None) -> Callable[[Any], Linear]:
        args, frame = call.args if call else self.flow.parameters, self.frames.current

        @cache
        def meaning(name: int | tuple[int, int] | Term) -> Linear:
            """A term is an unknown of the callee's."""
            if isinstance(name, tuple) and not call:
                return self.calculated(Extent(name[1], None), [meaning(name[0])])
            term = None
            if isinstance(name, int) and name < len(args):
                term = args[name]
            elif isinstance(name, tuple) and call:
                term = call.extents.get(name)
            return self.of(term) if term else Linear(Quantity(frame, self.flow.nothing), 0)

        return meaning

    def returned(self, terms: Iterable[Term]) -> Template | None:
        """The one value of the terms, over the arguments and unknowns that nothing else is said of."""
        values = {self.of(term) for term in terms}
        symbol = next(iter(values)).symbol if len(values) == 1 else None
        if len(values) != 1 or (symbol and symbol.size > MAX_EXPRESSION):
            return None
        own = {unknown for unknown in (symbol.unknowns() if symbol else ()) if unknown.argument is None}
        if any(it.term.kind is not Kind.INPUT or it.left_by for it in own):
            return None
        if own and any(own.intersection(atom.unknowns()) for atom in self.atoms.values()):
            return None
        return expression(values.pop(), lambda it: it.term if it in own else it.argument)

    def note_results(self, call: Call, results: Sequence[Template | None]) -> None:
        meaning = self._arguments(call) if any(results) else None
        for term, result in zip(call.results, results, strict=False):
            if result and meaning:
                self._results_of_calls[term] = result, meaning

    # Comparisons

    def equals(self, term: Term, number: int) -> Bit:
        return self.compare("eq", self.of(term), Linear(None, number))

    def compare(self, predicate: str, left: Linear, right: Linear) -> Bit:
        if predicate in ("eq", "ne"):
            equal = self.at_most(left, right, -1).imp_strict(self.at_most(left, right, 0))
            return equal if predicate == "eq" else ~equal
        if predicate[1] == "g":
            left, right = right, left
        below = self.at_most(left, right, 0 if predicate[2] == "e" else -1)
        # Nothing overflows, so a number is below itself plus one however it is read.
        is_growth = left.symbol and left.symbol is right.symbol and min(left.offset, right.offset) >= 0
        if predicate[0] == "s" or is_growth or left == right:
            return below
        # Read as unsigned, a negative number is larger than any other.
        left_negative, right_negative = (self.at_most(side, ZERO, -1) for side in (left, right))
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

    def _decide(self, x: Quantity, y: Quantity | None, limit: int) -> Bit:
        logic, left, right = self.logic, Linear(x, 0), Linear(y, 0)
        logic.spend(_WORK_PER_COMPARISON)
        if x.is_spread:
            return logic.any(chosen & self.at_most(value, right, limit) for chosen, value in x.choices)
        if y and y.is_spread:
            return logic.any(chosen & self.at_most(left, value, limit) for chosen, value in y.choices)
        if not y and limit < 0 and x.is_size:
            return logic.false
        # An unknown step moves a counter forward all the same, which tests for the first trip rely on.
        lower = self.at_most(left, y.args[0], limit + 1) if y and y.is_advance else logic.false
        higher = self.at_most(x.args[0], right, limit - 1) if x.is_advance else logic.true
        # Implied by the next lower limit, and implying the next higher one, whatever the new variable is.
        limits = self._limits.setdefault((x, y), [])
        at = bisect_left(limits, limit)
        lower |= self._at_most[x, y, limits[at - 1]] if at else logic.false
        higher &= self._at_most[x, y, limits[at]] if at < len(limits) else logic.true
        limits.insert(at, limit)
        variable = self._new_variable(x, y, limit)
        holds = lower | higher & variable
        atom = self.atoms[variable.node_var() or 0] = Atom(x, y, limit, holds)
        self.note_comparison(variable, [it.term for it in (*atom.sides, *atom.unknowns())])
        if not y and x.term.value and x.term.kind is not Kind.PHI:
            name = x.term.value.name
            wording = Wording(None, f"{name} is at most {limit}", f"{name} is greater than {limit}")
            self.frames.implied_decisions[variable.node_var() or 0] = Decision(holds, wording)
        return holds

    def _new_variable(self, x: Quantity, y: Quantity | None, limit: int) -> Bit:
        frames = self.frames
        sides = [x, y] if y else [x]
        frame = innermost(sides)
        unknowns = [unknown for side in sides for unknown in side.unknowns()]
        is_input = all(unknown.argument is not None for unknown in unknowns)
        if is_input:
            if self.inputs_left:
                self.inputs_left -= 1
                return frames.input(Query(Asks.AT_MOST, test=comparison(x, y, limit, lambda it: it.argument)))
        elif all(it.is_counter and not self.is_left_out(it.term) for it in sides if it.frame is frame):
            lookahead = self._lookahead if frame is frames.current else None
            if lookahead is None or lookahead > 0:
                return frames.carry(frame, lambda edge: self._after(edge, frame, x, y, limit, lookahead))
        return frames.unknown(frame)

    # Loops

    def moved(self, symbol: Quantity | None, edge: Edge, frame: Frame) -> Linear:
        """Its value after an edge into the header of the frame's loop."""
        if not symbol or symbol.frame is not frame:
            return Linear(symbol, 0)
        value = self.of(edge.args[symbol.term.data])
        if frame.loop and frame.loop.contains(edge.source):
            symbol.nexts = [*dict.fromkeys((*symbol.nexts, value))]
        else:
            symbol.starts = [*dict.fromkeys((*symbol.starts, value))]
        return value

    def _after(
        self, edge: Edge, frame: Frame, x: Quantity, y: Quantity | None, limit: int, lookahead: int | None
    ) -> Bit:
        left, right = self.moved(x, edge, frame), self.moved(y, edge, frame)
        if lookahead is None:
            lookahead = _SYMBOLIC_TRIPS + 1
            entry = next(e for e in edge.target.incoming if frame.loop and not frame.loop.contains(e.source))
            first, last = self.moved(x, entry, frame), self.moved(y, entry, frame)
            if first.symbol is last.symbol and (step := abs(left.offset - right.offset)):
                trips = abs(limit - first.offset + last.offset) // step + 1
                lookahead = trips + 1 if trips <= MAX_COUNTED_TRIPS else lookahead
        computed = [it for it, _ in (left, right) if it and it.how and it.frame is frame]
        if computed:
            # Each further trip would add to the expression.
            lookahead = min(lookahead, 1 if any(it.is_advance for it in computed) else 2)
        self._lookahead = lookahead - 1
        holds = self.at_most(left, right, limit)
        self._lookahead = None
        return holds
