"""A memref as the struct that it is lowered to, and the reverse."""

from itertools import chain, repeat
from typing import NamedTuple

from memlint.core.graph import Doubt, Kind, Node, Stride, Term, unknown
from memlint.findings import Assumes
from memlint.ir import Operation, Value, layout
from memlint.ir.types import MemRef, Pointer
from memlint.lower import arithmetic
from memlint.lower.extents import extent
from memlint.lower.terms import Terms


class Members(NamedTuple):
    pointer: Term
    offset: Term
    sizes: list[Term]
    strides: list[Term]


def aligned_pointer(terms: Terms, descriptor: Value) -> Term:
    if isinstance(terms.type_of(descriptor), Pointer):
        return terms.of(descriptor)
    return terms.aggregates.member(terms.of(descriptor), terms.target.pointer_size, None)


def members(terms: Terms, descriptor: Value, memref: MemRef) -> Members:
    """What the memref's type states goes before what the struct holds."""
    whole, rank = terms.of(descriptor), len(memref.shape or ())
    # In invalid IR, the struct has fewer.
    offsets = chain(_offsets(terms, descriptor)[2:], repeat(-1))
    offset, *rest = (
        terms.aggregates.member(whole, at, None) if number is None else terms.constant(number)
        for at, number in zip(offsets, _stated(memref), strict=False)
    )
    return Members(aligned_pointer(terms, descriptor), offset, rest[:rank], rest[rank:])


def descriptor_of(terms: Terms, op: Operation, value: Value, memref: MemRef, home: Node) -> Term:
    pointer, rank = terms.of(value), len(memref.shape or ())
    asked = map(Stride, (None, *range(rank), *range(rank)))
    numbers = [
        Term(Kind.PURE, home, (pointer,), stride, doubt=Doubt(Assumes.CONDITIONS, op, op.name))
        if it is None
        else terms.constant(it)
        for it, stride in zip(_stated(memref), asked, strict=True)
    ]
    numbers[1 : 1 + rank] = (extent(terms, value, axis, home) for axis in range(rank))
    for axis in reversed(range(1, rank) if memref.layout is None else ()):
        numbers[rank + axis] = arithmetic.multiplied(terms, numbers[rank + axis + 1], numbers[1 + axis], home)
    parts = [terms.pointers.rebased(pointer, terms.flow.false, home), pointer, *numbers]
    by_offset = dict(zip(_offsets(terms, op.results[0]), parts, strict=False))
    return terms.aggregates.with_members(unknown(home, op), by_offset, home)


def _offsets(terms: Terms, descriptor: Value) -> list[int]:
    """The allocated pointer and the aligned one come first, then the offset, the sizes and the strides."""
    return [at for at, _ in terms.target.leaves(terms.type_of(descriptor))]


def _stated(memref: MemRef) -> list[int | None]:
    shape, strided = memref.shape or (), layout.strides(memref)
    if not strided or len(strided.strides) != len(shape):
        return [None, *shape, *[None] * len(shape)]
    return [strided.offset, *shape, *strided.strides]
