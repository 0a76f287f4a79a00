"""What ops read from the descriptors of arrays, and what allocations and assignments put there."""

from collections.abc import Sequence
from itertools import islice

from memlint.core.graph import Doubt, Extent, Kind, Term, Wording
from memlint.dialects.effects import Effects
from memlint.dialects.keys import select
from memlint.findings import Assumes
from memlint.ir import Operation, Value
from memlint.lower import arithmetic
from memlint.lower.array_bounds import ArrayBounds, Bounds
from memlint.lower.builder import Builder
from memlint.lower.memory.pointers import split
from memlint.lower.projection import are_equal
from memlint.lower.projection import select as choose

# Of the terms that an extent is computed from.
_MAX_INPUTS = 200


class Descriptors:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.terms = build.terms
        # For each slot, the bounds of its next allocation.
        self.stated: dict[Term, list[Bounds]] = {}

    def bounds(self, op: Operation) -> ArrayBounds:
        return ArrayBounds(self.terms, op, self.build.node)

    def state(self, op: Operation, operands: Sequence[Value]) -> None:
        """The bounds in one dimension of what is about to be allocated in a slot."""
        slot, dimension, lower, upper = map(self.terms.of, operands)
        stated = self.stated.setdefault(slot, [])
        if dimension.kind is Kind.CONSTANT and dimension.data <= len(stated):
            stated[dimension.data :] = [Bounds(lower, self.bounds(op).extent_between(lower, upper))]

    def measure(self, op: Operation, effects: Effects, array: Value) -> None:
        """Defines the op's results, which it reads from the array's descriptor."""
        terms, bounds = self.terms, self.bounds(op)
        is_input = split(terms.of(array))[0].kind is Kind.PARAMETER
        for position, result in enumerate(op.results):
            term = terms.define(result, arithmetic.pure(terms, op, self.build.node, position))
            term.doubt = None if is_input else Doubt(Assumes.CONDITIONS, op, op.name)
        index = terms.of(op.operands[-1])
        for at in select(range(len(op.results)), effects.dimension):
            if index.kind is Kind.CONSTANT and index.data >= 0:
                terms.define(op.results[at], bounds.extent(array, index.data))
                for lower in op.results[:at][-1:]:
                    terms.define(lower, bounds.lower(array, index.data))

    def assigned(self, op: Operation, old: Term, given: Sequence[Bounds]) -> list[Bounds]:
        """After an assignment, the array has the source's lower bounds only if its shape has changed."""
        build, bounds = self.build, self.bounds(op)
        pairs = ((bounds.held_extent(old, at), it.extent) for at, it in enumerate(given))
        differ = build.term(Kind.OR, *(build.term(Kind.COMPARE, *pair, data="ne") for pair in pairs))
        lowers = [
            choose(differ, it.lower, bounds.held_lower(old, at), build.node) for at, it in enumerate(given)
        ]
        return [Bounds(lower, it.extent) for lower, it in zip(lowers, given, strict=True)]

    def differ(self, op: Operation, pointer: Term, extents: Sequence[Term]) -> tuple[Term, bool]:
        """That the array has other extents than these, guesses apart; and whether there are no guesses."""
        build = self.build
        pairs = ((self.bounds(op).held_extent(pointer, at), it) for at, it in enumerate(extents))
        unequal = [pair for pair in pairs if not are_equal(*pair)]
        tests = [
            build.term(Kind.COMPARE, *pair, data="ne")
            for pair in unequal
            if self._rests_on_no_guess(list(pair))
        ]
        flag = build.term(Kind.OR, *tests)
        flag.wording = Wording(op, "line {} changes the array's shape", "line {} keeps the array's shape")
        return flag if tests else build.flow.false, bool(extents) and len(tests) == len(unequal)

    def _rests_on_no_guess(self, inputs: list[Term]) -> bool:
        for term in islice(inputs, _MAX_INPUTS):
            if term.doubt or term.kind in (Kind.INPUT, Kind.DEFINED) or isinstance(term.data, Extent):
                return False
            inputs += [it for it in term.inputs() if it not in inputs]
        return len(inputs) <= _MAX_INPUTS
