"""The lower bounds and extents of Fortran's arrays.

An op that `describes` an array gives a term of its own for the same pointer, and the bounds are noted for
that term. So they go wherever it goes: through memory, branches and inlined calls.
"""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from memlint.core.arithmetic import Calculation, Computes
from memlint.core.graph import Doubt, Extent, Kind, Node, Term, Uninterpreted, unknown
from memlint.dialects.effects import ViewKind
from memlint.dialects.keys import select
from memlint.dialects.subscripts import designator
from memlint.findings import Assumes
from memlint.ir import Operation, Value
from memlint.ir.affine import Binary, Input, Operator
from memlint.ir.types import Array, Box, Integer, Named, Type
from memlint.lower import arithmetic
from memlint.lower.records import object_type
from memlint.lower.terms import Terms

_MAX_VIEWS = 16


class Bounds(NamedTuple):
    lower: Term
    extent: Term


class Triplet(NamedTuple):
    first: Value
    last: Value
    step: Value


def array_in(type_: Type | None) -> Array | None:
    """What a pointer or a box leads to, if that is an array of known rank."""
    content = None if isinstance(type_, Named) else object_type(type_)
    return content if isinstance(content, Array) and content.shape else None


class ArrayBounds:
    """As one op sees them."""

    def __init__(self, terms: Terms, op: Operation, home: Node) -> None:
        self.terms = terms
        self.program = terms.program
        self.op = op
        self.home = home

    def extent(self, array: Value, dimension: int) -> Term:
        """It may also be an expression or a shape."""
        for _ in range(_MAX_VIEWS):
            type_, owner = array_in(self.program.type_of(array)), array.owner
            for size in ((type_ and type_.shape) or ())[dimension:][:1]:
                if size is not None:
                    return self.terms.constant(size)
            if not isinstance(owner, Operation):
                break
            effects = self.program.effects(owner)
            for stated in select(owner.operands, effects.extents)[dimension:][:1]:
                term = self.terms.of(stated)
                # So older releases say that an array has an assumed size.
                is_assumed = self._is_undefined(stated) or (term.kind is Kind.CONSTANT and term.data < 0)
                return unknown(self.home, self.op) if is_assumed else term
            if not (sources := select(owner.operands, effects.shaped_like)):
                break
            array = sources[0]
        return self.held_extent(self.terms.of(array), dimension)

    def lower(self, array: Value, dimension: int) -> Term:
        """Only a box or a shape has any other than 1."""
        type_, owner = self.program.type_of(array), array.owner
        if isinstance(type_, Box):
            return self.held_lower(self.terms.of(array), dimension)
        if not (isinstance(type_, Named) and "shift" in type_.name):
            return self.terms.flow.true
        stated = (
            select(owner.operands, self.program.effects(owner).lower_bounds)
            if isinstance(owner, Operation)
            else ()
        )
        return self.terms.of(stated[dimension]) if dimension < len(stated) else unknown(self.home, self.op)

    def of(self, array: Value, shape: Value | None, rank: int) -> list[Bounds]:
        """As an op sees the array that takes this shape with it. A shift leaves the extents as they are."""
        type_ = shape and self.program.type_of(shape)
        sized = shape if shape and isinstance(type_, Named) and "shape" in type_.name else array
        return [
            Bounds(self.lower(shape, at) if shape else self.terms.flow.true, self.extent(sized, at))
            for at in range(rank)
        ]

    def held_extent(self, pointer: Term, dimension: int) -> Term:
        def answer(term: Term) -> Term:
            if term.kind is Kind.CONSTANT:
                return self.terms.flow.false
            view = None if term.kind is Kind.PARAMETER else term.value or self.op.operands[0]
            return self.terms.sizes.get((term, dimension)) or self._unknown(term, Extent(dimension, view))

        return self.terms.projections.ask(pointer, (Extent, dimension), answer)

    def held_lower(self, pointer: Term, dimension: int) -> Term:
        def answer(term: Term) -> Term:
            if term.kind is Kind.CONSTANT:
                return self.terms.flow.true
            return self.terms.lowers.get((term, dimension)) or self._unknown(term, key)

        key = Uninterpreted("lower bound", "", dimension, False)
        return self.terms.projections.ask(pointer, key, answer)

    def _unknown(self, pointer: Term, data: object) -> Term:
        doubt = None if pointer.kind is Kind.PARAMETER else Doubt(Assumes.CONDITIONS, self.op, self.op.name)
        return Term(Kind.PURE, pointer.home, (pointer,), data, doubt=doubt)

    def note(self, term: Term, bounds: Sequence[Bounds]) -> None:
        for at, (lower, extent) in enumerate(bounds):
            self.terms.lowers[term, at], self.terms.sizes[term, at] = lower, extent

    def with_bounds(self, pointer: Term, bounds: Sequence[Bounds]) -> Term:
        """The same pointer, in another descriptor."""
        if pointer.kind in (Kind.CONSTANT, Kind.NOTHING):
            return pointer
        self.note(term := self.terms.pointers.apart(pointer, self.home), bounds)
        term.value = pointer.value
        return term

    def shape_given(self, array: Array) -> list[Bounds]:
        """Of the array that the op describes. Empty if it cannot be read."""
        rank = len(array.shape or ())
        if (sliced := self.slice()) is None:
            return self.of(self.op.operands[0], self.operand("fir.shape", "fir.shift"), rank)
        bounds = [Bounds(self.terms.flow.true, self.count(it)) for it in sliced if isinstance(it, Triplet)]
        return bounds if len(bounds) == rank else []

    def subscripts(self) -> tuple[Sequence[Triplet | Value], Sequence[Bounds]]:
        """Those of an op that picks from its first operand, or from a component of it, and their bounds."""
        op, array, type_of = self.op, self.op.operands[0], self.program.type_of
        if self.program.effects(op).view is ViewKind.COMPONENT:
            component, listed, _ = designator(op)
            indices = [Triplet(*it) if len(it) == 3 else it[0] for it in listed]
            if component and indices:
                shape = op.operands[1]
                return indices, self.of(array, shape, len(indices) * isinstance(type_of(shape), Named))
            return indices, [
                Bounds(self.lower(array, at), self.extent(array, at)) for at in range(len(indices))
            ]
        whole, sliced = array_in(type_of(array)), self.slice()
        if isinstance(type_of(op.results[0]), Box):
            indices = sliced or []
        else:
            numbers = (it for it in op.operands if isinstance(type_of(it), Integer))
            indices = [*islice(numbers, len(whole.shape or ()) if whole and sliced is None else 0)]
        return indices, self.of(array, self.operand("fir.shape", "fir.shift"), len(indices))

    def operand(self, *names: str) -> Value | None:
        """The op's last one whose type begins with one of these."""
        types = ((it, self.program.type_of(it)) for it in reversed(self.op.operands))
        return next(
            (it for it, type_ in types if isinstance(type_, Named) and type_.name.startswith(names)), None
        )

    def slice(self) -> list[Triplet | Value] | None:
        """None if the op takes none, and empty if it cannot be read."""
        if not (value := self.operand("fir.slice")):
            return None
        type_, numbers = (
            self.program.type_of(value),
            value.owner.operands if isinstance(value.owner, Operation) else (),
        )
        rank = int("".join(filter(str.isdecimal, str(type_)))[:2] or 0)
        triplets = [
            Triplet(*numbers[3 * at : 3 * at + 3]) for at in range(rank if len(numbers) >= 3 * rank else 0)
        ]
        return [it.first if self._is_undefined(it.last) else it for it in triplets]

    def count(self, triplet: Triplet) -> Term:
        first, last, step = map(self.terms.of, triplet)
        if step.kind is not Kind.CONSTANT or not step.data:
            return unknown(self.home, self.op)
        return self.extent_between(*((first, last) if step.data > 0 else (last, first)), abs(step.data))

    def extent_between(self, lower: Term, upper: Term, step: int = 1) -> Term:
        span = Binary(Operator.ADD, Input(1), Binary(Operator.MULTIPLY, Input(0), -1))
        count = Binary(Operator.ADD, Binary(Operator.FLOORDIV, span, step), 1)
        how = Calculation(Computes.AFFINE_MAXIMUM, expressions=(count, 0))
        return arithmetic.calculated(self.terms, how, (lower, upper), self.home)

    def _is_undefined(self, value: Value) -> bool:
        return (
            isinstance(value.owner, Operation)
            and self.program.effects(value.owner).computes is Computes.POISON
        )
