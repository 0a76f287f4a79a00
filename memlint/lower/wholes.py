"""Ops that read or write all of a memref, or all of the slice that their lists name."""

from memlint.core.accesses import Access, Operand
from memlint.core.graph import Kind
from memlint.dialects import subscripts
from memlint.dialects.effects import Effects
from memlint.dialects.keys import select
from memlint.ir import Operation
from memlint.ir.types import MemRef
from memlint.lower import arithmetic
from memlint.lower.elements import Elements


def add_wholes(elements: Elements, op: Operation, effects: Effects) -> None:
    build = elements.build
    flags = [*map(build.terms.of, select(op.operands, effects.only_if))]
    for selector in (effects.reads, effects.writes):
        memrefs = (
            it for it in select(op.operands, selector) if isinstance(elements.terms.type_of(it), MemRef)
        )
        for operand in filter(None, map(elements.operand, memrefs)):
            access = _whole(elements, op, operand)
            access.mask = build.term(Kind.AND, *flags) if flags else None
            if selector is effects.reads:
                elements.load(access, next(iter(op.results), None))
            if selector is effects.writes:
                elements.store(access, None)


def _whole(elements: Elements, op: Operation, operand: Operand) -> Access:
    terms, node = elements.terms, elements.build.node
    if not (lists := subscripts.named_slice(op)):
        lanes = elements.lanes(elements.sizes(operand))
        return Access(op, operand, lanes, lanes)
    offsets, sizes, strides = ([*map(terms.number, numbers)] for numbers in lists)
    lanes = elements.lanes(sizes)
    moves = (arithmetic.multiplied(terms, *pair, node) for pair in zip(lanes, strides, strict=False))
    indices = [arithmetic.added(terms, *pair, node) for pair in zip(offsets, moves, strict=False)]
    return Access(op, operand, indices, lanes)
