"""The extents of arrays that carry a descriptor, as far as the ops that make them state those.

A descriptor is the same term as its pointer, so that only one which owns its array has extents in memory:
those of the allocation, or of what was last assigned to it. Any other number in a descriptor is a guess.
"""

from collections.abc import Sequence
from itertools import islice

from memlint.core.graph import Doubt, Kind, Term, Wording, unknown
from memlint.dialects.effects import Effects
from memlint.dialects.keys import select
from memlint.findings import Assumes
from memlint.ir import Operation, Value
from memlint.ir.types import Array, Named
from memlint.lower import arithmetic
from memlint.lower.builder import Builder
from memlint.lower.memory.pointers import split
from memlint.lower.projection import are_equal
from memlint.lower.records import object_type

_MAX_VIEWS = 16
# Of the terms that an extent is computed from.
_MAX_INPUTS = 200


class Descriptors:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.program = build.program
        self.terms = build.terms
        self._extents: dict[Term, Sequence[Term]] = {}

    def note_allocation(self, op: Operation, effects: Effects, pointer: Term) -> None:
        self._extents[pointer] = [self.terms.of(it) for it in select(op.operands, effects.extents)]

    def with_extents(self, pointer: Term, extents: Sequence[Term]) -> Term:
        """The same pointer, in another descriptor."""
        term = self.terms.pointers.apart(pointer, self.build.node)
        term.value = pointer.value
        self._extents[term] = extents
        return term

    def measure(self, op: Operation, effects: Effects, array: Value) -> None:
        """Defines the op's results, which it reads from the array's descriptor."""
        terms = self.terms
        is_input = (
            split(pointer := terms.of(array))[0].kind is Kind.PARAMETER and pointer not in self._extents
        )
        for position, result in enumerate(op.results):
            term = None
            if result in select(op.results, effects.dimension):
                index = terms.of(op.operands[-1])
                term = self.extent(op, array, index.data) if index.kind is Kind.CONSTANT else None
            if not term or (is_input and term.doubt):
                term = arithmetic.pure(terms, op, self.build.node, position)
                if not is_input:
                    term.doubt = Doubt(Assumes.CONDITIONS, op, op.name)
            terms.define(result, term)

    def extent(self, op: Operation, array: Value, dimension: int) -> Term | None:
        for _ in range(_MAX_VIEWS):
            type_, owner = self.program.type_of(array), array.owner
            content = None if isinstance(type_, Named) else object_type(type_)
            shape = content.shape or () if isinstance(content, Array) else ()
            if 0 <= dimension < len(shape) and (size := shape[dimension]) is not None:
                return self.terms.constant(size)
            if not isinstance(owner, Operation):
                break
            effects = self.program.effects(owner)
            if effects.loads and self.program.tables.type_facts(type_).owns:
                return self.owned_extent(op, self.terms.of(array), dimension, len(shape))
            if effects.extents and not effects.allocates:
                stated = select(owner.operands, effects.extents)
                return self.terms.of(stated[dimension]) if 0 <= dimension < len(stated) else None
            if not (sources := select(owner.operands, effects.shaped_like)):
                break
            array = sources[0]
        return None

    def owned_extent(self, op: Operation, pointer: Term, dimension: int, rank: int) -> Term:
        def answer(term: Term) -> Term:
            if term.kind is Kind.CONSTANT:
                return self.build.flow.false
            extents = self._extents.get(term, ())
            is_stated = 0 <= dimension < len(extents) == rank
            return extents[dimension] if is_stated else unknown(term.home, op)

        return self.terms.projections.ask(pointer, (Descriptors, dimension), answer)

    def differ(self, op: Operation, pointer: Term, extents: Sequence[Term]) -> tuple[Term, bool]:
        """That the array has other extents than these, guesses apart; and whether there are no guesses."""
        build = self.build
        pairs = ((self.owned_extent(op, pointer, at, len(extents)), it) for at, it in enumerate(extents))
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
            if term.doubt or term.kind in (Kind.INPUT, Kind.DEFINED):
                return False
            inputs += [it for it in term.inputs() if it not in inputs]
        return len(inputs) <= _MAX_INPUTS
