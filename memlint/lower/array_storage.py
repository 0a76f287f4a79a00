"""How many bytes lie behind a Fortran array. A dummy argument or a pointer may have a shape of more."""

from collections.abc import Iterable
from functools import reduce

from memlint.core.graph import STORAGE, Kind, Term, unknown
from memlint.dialects.effects import Control, ViewKind
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Array, Box, Struct
from memlint.lower import arithmetic
from memlint.lower.array_bounds import ArrayBounds, Triplet, array_in
from memlint.lower.records import declared_type, object_type


def is_dummy(program: Program, variable: Value) -> bool:
    """It is the declaration of a procedure's parameter."""
    op = variable.owner
    if not (isinstance(op, Operation) and op.operands and program.effects(op).named_by):
        return False
    source = op.operands[0].owner
    while isinstance(source, Operation) and source.operands and program.effects(source).views:
        if program.effects(source).describes or source.start >= op.start:
            return False
        op, source = source, source.operands[0].owner
    around = source.region.owner if isinstance(source, Block) else None
    return bool(around and program.effects(around).control is Control.FUNCTION)


class ArrayStorage(ArrayBounds):
    def width(self, array: Array) -> int | None:
        """Of an element. A record's need only be the same wherever it is asked."""
        target, element = self.program.target, array.element
        return target.layout(element).size if isinstance(element, Struct) else target.size_of(element)

    def storage(self, array: Value) -> Term:
        """A descriptor that was made elsewhere is taken to fit what it leads to."""

        def answer(term: Term) -> Term:
            type_ = declared_type(self.program, term.value) if term.value else None
            is_stated = term.kind in (Kind.PARAMETER, Kind.CONSTANT) or (term, STORAGE) in self.terms.sizes
            if is_stated or not (held := array_in(type_) or array_in(object_type(type_))):
                return self.held_extent(term, STORAGE)
            sizes = enumerate(held.shape or ())
            return self._bytes(
                held,
                (self.held_extent(term, at) if it is None else self.terms.constant(it) for at, it in sizes),
            )

        return self.terms.projections.ask(self.terms.of(array), STORAGE, answer)

    def passed(self, argument: Value) -> dict[int, Term]:
        """What a callee may ask about it, by dimension."""
        array = array_in(type_ := self.program.type_of(argument))
        if not (array or isinstance(type_, Box)):
            return {}
        axes = range(len(array.shape or ()) if array and isinstance(type_, Box) else 0)
        return {STORAGE: self.storage(argument)} | {at: self.extent(argument, at) for at in axes}

    def described(self, result: Value, pointer: Term) -> Term:
        """The term for a result of the op."""
        op, effects = self.op, self.program.effects(self.op)
        if not (array := array_in(self.program.type_of(result))):
            return self._element(result, pointer) if effects.indexing.access else pointer
        if (term := self.with_bounds(pointer, bounds := self.shape_given(array))) is pointer:
            return term
        is_box = isinstance(self.program.type_of(op.operands[0]), Box)
        is_part = effects.view is ViewKind.COMPONENT or self.slice() is not None
        is_noted = (self.terms.of(op.operands[0]), STORAGE) in self.terms.sizes
        if not is_part and (is_box or is_noted or is_dummy(self.program, result)):
            self.terms.sizes[term, STORAGE] = self.storage(op.operands[0])
        else:
            self.terms.sizes[term, STORAGE] = self._bytes(array, (it.extent for it in bounds))
        return term

    def _element(self, result: Value, pointer: Term) -> Term:
        """One that is passed on stands for the rest of its array."""
        terms, home, source = self.terms, self.home, self.op.operands[0]
        array = array_in(self.program.type_of(source))
        if not array or all(self.program.effects(it).indexing.access for it in result.users):
            return pointer
        indices, bounds = self.subscripts()
        numbers = [terms.of(it) for it in indices if not isinstance(it, Triplet)]
        if not len(numbers) == len(bounds) == len(array.shape or ()):
            return pointer
        minus = terms.constant(-1)
        steps = [
            arithmetic.added(terms, arithmetic.multiplied(terms, number, minus, home), it.lower, home)
            for number, it in zip(numbers, bounds, strict=True)
        ]
        back = arithmetic.flattened(terms, steps[::-1], [it.extent for it in bounds[::-1]], home)
        term = self.with_bounds(pointer, ())
        terms.sizes[term, STORAGE] = arithmetic.added(
            terms, self.storage(source), self._bytes(array, [back]), home
        )
        return term

    def _bytes(self, array: Array, factors: Iterable[Term]) -> Term:
        terms, home, counts = self.terms, self.home, [*factors]
        if not (counts and (width := self.width(array))):
            return unknown(home, self.op)
        return reduce(
            lambda total, it: arithmetic.multiplied(terms, total, it, home), counts, terms.constant(width)
        )
