"""A memref as the struct that it is lowered to, and the reverse."""

from typing import NamedTuple

from memlint.core.graph import Node, Term, unknown
from memlint.ir import Operation, Value, layout
from memlint.ir.types import MemRef
from memlint.lower import arithmetic
from memlint.lower.extents import extent
from memlint.lower.terms import Terms

# The allocated pointer and the aligned one come first, then the offset, the sizes and the strides.
_ALIGNED, _OFFSET = 1, 2


class Members(NamedTuple):
    pointer: Term
    offset: Term
    sizes: list[Term]
    strides: list[Term]


def aligned_pointer(terms: Terms, descriptor: Value) -> Term:
    return terms.aggregates.member(terms.of(descriptor), _ALIGNED * layout.POINTER_SIZE, None)


def members(terms: Terms, descriptor: Value, memref: MemRef) -> Members:
    """What the memref's type states goes before what the struct holds."""
    whole, rank = terms.of(descriptor), len(memref.shape or ())
    offset, *rest = (
        terms.aggregates.member(whole, at * layout.POINTER_SIZE, None)
        if number is None
        else terms.constant(number)
        for at, number in enumerate(_stated(memref), _OFFSET)
    )
    return Members(aligned_pointer(terms, descriptor), offset, rest[:rank], rest[rank:])


def descriptor_of(terms: Terms, op: Operation, value: Value, memref: MemRef, home: Node) -> Term:
    pointer, rank = terms.of(value), len(memref.shape or ())
    numbers = [unknown(home, op) if it is None else terms.constant(it) for it in _stated(memref)]
    numbers[1 : 1 + rank] = (extent(terms, value, axis, home) for axis in range(rank))
    for axis in reversed(range(1, rank) if memref.layout is None else ()):
        numbers[rank + axis] = arithmetic.multiplied(terms, numbers[rank + axis + 1], numbers[1 + axis], home)
    parts = [terms.pointers.rebased(pointer, terms.flow.false, home), pointer, *numbers]
    by_offset = {at * layout.POINTER_SIZE: part for at, part in enumerate(parts)}
    return terms.aggregates.with_members(unknown(home, op), by_offset, home)


def _stated(memref: MemRef) -> list[int | None]:
    shape, strided = memref.shape or (), layout.strides(memref)
    if not strided or len(strided.strides) != len(shape):
        return [None, *shape, *[None] * len(shape)]
    return [strided.offset, *shape, *strided.strides]
