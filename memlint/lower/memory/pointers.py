"""A pointer is its buffer and an offset from the start. Whether it is null, or at the start, are flags."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import permutations

from memlint.core.arithmetic import Calculation, Computes, evaluate
from memlint.core.flow import Port, PortKind
from memlint.core.graph import Combination, Kind, Node, Order, Shift, Term, Wording, origins, part_of, unknown
from memlint.core.steps import Assume, Compare, Storage
from memlint.ir import Operation
from memlint.ir.layout import PAGE
from memlint.ir.types import Integer
from memlint.lower.projection import Projections

FLAG, INDEX = Integer("i1", 1), Integer("index", None)
# What a global's descriptor has for an allocated pointer.
MARKER = 0xDEADBEEF
_MAX_SUM_DEPTH = 4

# Each integer term with its factor.
Multiples = Iterable[tuple[Term, int]]


def stripped(term: Term) -> Term:
    """The pointer that an integer is the address of."""
    return term.args[0] if term.kind is Kind.ADDRESS else term


def split(pointer: Term) -> tuple[Term, Shift]:
    return (pointer.args[0], pointer.data) if pointer.kind is Kind.SHIFT else (pointer, Shift())


def _add(sums: dict[Term | None, int], term: Term, factor: int, depth: int = 0) -> None:
    """Takes sums apart, so that what is added and taken off again cancels."""
    how = term.data.computes if isinstance(term.data, Calculation) and depth < _MAX_SUM_DEPTH else None
    if term.kind in (Kind.CONSTANT, Kind.OFFSET):
        sums[None] += term.data * factor
        for base in term.args:
            _add(sums, base, factor, depth)
    elif how in (Computes.ADD, Computes.SUBTRACT):
        _add(sums, term.args[0], factor, depth + 1)
        _add(sums, term.args[1], factor if how is Computes.ADD else -factor, depth + 1)
    elif how is Computes.MULTIPLY and term.args[1].kind is Kind.CONSTANT:
        _add(sums, term.args[0], factor * term.args[1].data, depth + 1)
    else:
        sums[term] = sums.get(term, 0) + factor


class Pointers:
    def __init__(self, projections: Projections) -> None:
        self.ask = projections.ask
        self.flow = projections.flow
        # What calls have said of their results.
        self.told: dict[tuple[Term, PortKind], Term] = {}
        # The ops that have gone through each allocation before any test for null.
        self.trusting: dict[Term, dict[Node, Operation]] = defaultdict(dict)

    def moved(self, pointer: Term, constant: int, multiples: Multiples, home: Node) -> Term:
        base, before = split(stripped(pointer))
        sums: dict[Term | None, int] = {None: before.constant + constant, **dict(before.multiples)}
        for term, factor in multiples:
            _add(sums, term, factor)
        shift = Shift(sums[None], tuple((t, n) for t, n in sums.items() if t and n), *before[2:])
        if base.kind is Kind.CONSTANT:
            # Sizes are computed as offsets from null.
            number = Term(Kind.CONSTANT, self.flow.entry, data=base.data + shift.constant)
            return self._unknown(shift, home) if shift.multiples else number
        if shift == Shift():
            return base
        moves = self.flow.true if shift.constant else self.flow.false
        if len(shift.multiples) == 1 and not shift.constant:
            moves = Term(Kind.COMPARE, home, (shift.multiples[0][0], self.flow.false), "ne")
        elif shift.multiples:
            moves = Term(Kind.COMPARE, home, (self._unknown(shift, home), self.flow.false), "ne")
        self.flow.has_shifts |= moves is not self.flow.false
        return Term(Kind.SHIFT, home, (base, moves), shift)

    def _unknown(self, shift: Shift, home: Node) -> Term:
        terms, factors = zip(*shift.multiples, strict=True)
        return Term(Kind.PURE, home, terms, Combination(shift.constant, factors))

    def somewhere_in(self, pointer: Term, op: Operation, home: Node) -> Term:
        unknowns = [(unknown(home, op), 1), (unknown(home, op), 1)]
        return self.moved(pointer, 0, unknowns, home)

    def rebased(
        self, pointer: Term, is_interior: Term, home: Node, padding: int | None = None, is_spare: bool = False
    ) -> Term:
        """A pointer to the same buffer from which offsets count anew, as they do after alignment."""
        base, _ = split(stripped(pointer))
        return Term(Kind.SHIFT, home, (base, self.flow.false), Shift(0, (), is_interior, padding, is_spare))

    def apart(self, pointer: Term, home: Node) -> Term:
        """The same pointer, as a new term."""
        if pointer.kind is Kind.SHIFT:
            return Term(Kind.SHIFT, home, pointer.args, pointer.data)
        return Term(Kind.SHIFT, home, (pointer, self.flow.false), Shift())

    def is_null(self, pointer: Term) -> Term:
        """Asking counts as the program's test, without which an allocation is taken to succeed."""
        return self.ask(pointer, PortKind.NULL, self._is_null)

    def is_null_untested(self, pointer: Term) -> Term:
        """For a result, which the caller may or may not test."""

        def answer(term: Term) -> Term:
            if term.options():
                return self.is_null_untested(term.args[0])
            allocation = self.flow.allocations.get(term)
            if allocation and allocation.succeeds and allocation.succeeds.kind is Kind.CONSTANT:
                self.flow.interface.prefers_context = True
                # The function itself may yet test it.
                return Term(Kind.NOT, term.home, (allocation.succeeds,))
            return self.is_null(term)

        return self.ask(pointer, (PortKind.NULL,), answer)

    def _is_null(self, pointer: Term) -> Term:
        flow = self.flow
        if pointer.options():
            return self.is_null(pointer.args[0])
        if pointer.kind in (Kind.CONSTANT, Kind.NOTHING):
            return flow.false if pointer.data else flow.true
        name = pointer.value.name if pointer.value else "a pointer in memory"
        if allocation := flow.allocations.get(pointer):
            if not (succeeds := allocation.succeeds):
                return flow.false
            for node, op in self.trusting.pop(pointer, {}).items():
                node.steps.append(Assume(op, succeeds))
            succeeds.kind = Kind.INPUT
            succeeds.wording = Wording(
                allocation.op, "the allocation at line {} succeeds", "the allocation at line {} fails"
            )
            return Term(Kind.NOT, pointer.home, (succeeds,))
        flag = self._fact(pointer, PortKind.NULL) or part_of(pointer, pointer.home)
        flag.wording = flag.wording or Wording(None, f"{name} is null", f"{name} is not null")
        flag.doubt = flag.doubt or pointer.doubt
        return flag

    def is_interior(self, pointer: Term) -> Term:
        """False where that is not known."""
        return self.ask(pointer, PortKind.INTERIOR, self._is_interior)

    def _is_interior(self, pointer: Term) -> Term:
        flow = self.flow
        if not pointer.options():
            return self._fact(pointer, PortKind.INTERIOR) or flow.false
        if pointer.kind is not Kind.SHIFT:
            return self.is_interior(pointer.args[0])
        constant, multiples, *_ = pointer.data
        if constant > 0 and not multiples:
            return flow.true
        before: Term = pointer.data.is_interior or self.is_interior(pointer.args[0])
        if not (constant or multiples):
            return before
        if len(multiples) + bool(constant) > 1:
            return flow.false
        leaves = Term(Kind.AND, pointer.home, (Term(Kind.NOT, pointer.home, (before,)), pointer.args[1]))
        if (constant or multiples[0][1]) > 0:
            return leaves
        # From the inside, a step back may lead to the start.
        is_start = self.ask(
            pointer.args[0], "start", lambda it: flow.true if it in flow.allocations else flow.false
        )
        return Term(Kind.AND, pointer.home, (leaves, is_start))

    def _fact(self, pointer: Term, kind: PortKind) -> Term | None:
        if pointer.kind is Kind.PARAMETER:
            return self.flow.input(Port(kind, pointer.data), FLAG)
        return self.told.get((pointer, kind))

    def is_global(self, pointer: Term) -> Term:
        return self.ask(pointer, Storage.GLOBAL, self._is_global)

    def _is_global(self, pointer: Term) -> Term:
        if pointer.options():
            return self.is_global(pointer.args[0])
        if allocation := self.flow.allocations.get(pointer):
            return self.flow.true if allocation.storage is Storage.GLOBAL else self.flow.false
        self.flow.interface.needs_context = True
        return part_of(pointer, pointer.home)

    def are_equal(self, left: Term, right: Term, home: Node) -> Term:
        is_address = left.kind is right.kind is Kind.ADDRESS
        left, right = stripped(left), stripped(right)
        for pointer, other in ((left, right), (right, left)):
            if other.is_constant(False):
                return self.is_null(pointer)
            if other.kind in (Kind.CONSTANT, Kind.DEFINED) and other.data == MARKER:
                return self.is_global(pointer)
            if other.kind is Kind.CONSTANT:
                return self._compared("eq", pointer, other)
        (first, here), (second, there) = split(left), split(right)
        if first is second and here.multiples == there.multiples:
            return self.flow.true if here.constant == there.constant else self.flow.false
        made = [self.flow.allocations.get(it) for it in (first, second)]
        if first is not second and all(it and it.storage is Storage.HEAP and not it.doubt for it in made):
            return self.flow.false
        if not is_address and (here[:2] != (0, ()) or there[:2] != (0, ())):
            # The analysis only knows whether a pointer has moved, and not how far.
            return self.compare("eq", left, right)
        # No summary can say which of its arguments are equal.
        self.flow.interface.prefers_context |= first.kind is second.kind is Kind.PARAMETER
        return Term(Kind.SAME, home, (left, right))

    def may_coincide(self, op: Operation, same: Term) -> Term | None:
        """Two results of `malloc` are equal if both are null, or if an address is used again."""
        if not any(it.kind is Kind.CONSTANT for it in same.args):
            self.flow.insert(op, same.home, [Compare(op, *it) for it in permutations(same.args)])
        made = (map(self.flow.allocations.get, origins([it])) for it in same.args)
        if any(it.kind is Kind.SHIFT for it in same.args) or not all(
            any(it and it.succeeds for it in its) for its in made
        ):
            return None
        are_null = Term(Kind.AND, same.home, [*map(self.is_null_untested, same.args)])
        return Term(Kind.OR, same.home, (same, are_null))

    def compare(self, predicate: str, left: Term, right: Term) -> Term:
        """By their offsets, where those tell."""
        left, right = stripped(left), stripped(right)
        if self._is_fixed(right, predicate):
            return self._compared(predicate, left, right)
        if predicate == "eq" and self._is_fixed(left, predicate):
            return self._compared(predicate, right, left)
        return self._by_offsets(predicate, left, right)

    def _is_fixed(self, pointer: Term, predicate: str) -> bool:
        """It is the same wherever it is asked for."""
        base, shift = split(pointer)
        is_one_object = base in self.flow.allocations and not base.home.loop
        # A buffer that the caller's object has inside it, as against one that is allocated.
        is_one_object |= base.kind is Kind.PARAMETER and predicate == "eq"
        return base.kind is Kind.CONSTANT or (is_one_object and not shift.multiples)

    def _compared(self, predicate: str, choice: Term, fixed: Term) -> Term:
        return self.ask(
            choice, (predicate, fixed), lambda it: self._by_offsets(predicate, stripped(it), fixed)
        )

    def _are_apart(self, first: Term, second: Term) -> bool:
        made = self.flow.allocations.get(first)
        is_new = made and made.storage in (Storage.HEAP, Storage.STACK) and not made.doubt
        return bool((made and second in self.flow.allocations) or (is_new and second.kind is Kind.PARAMETER))

    def _by_offsets(self, predicate: str, left: Term, right: Term) -> Term:
        flow, (first, here), (second, there) = self.flow, split(left), split(right)
        numbers = None
        if first is second and here[1:] == there[1:]:
            predicate, numbers = predicate.replace("u", "s"), (here.constant, there.constant)
        elif first.kind is second.kind is Kind.CONSTANT:
            numbers = first.data, second.data
        elif first in flow.allocations and second.kind is Kind.CONSTANT and abs(second.data) < PAGE:
            # No object lies in the first page or the last, whose addresses serve as error codes.
            numbers = PAGE, second.data
        elif predicate == "eq" and first is not second and self._are_apart(first, second):
            return flow.false
        if numbers:
            holds = evaluate(Calculation(Computes.COMPARE, result_width=1, predicate=predicate), numbers)
            return flow.true if holds else flow.false
        return Term(
            Kind.PURE, max(left.home, right.home, key=lambda it: it.order), (left, right), Order(predicate)
        )
