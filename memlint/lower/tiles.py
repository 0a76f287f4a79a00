"""Tiles of matrix units: rows of adjacent elements, each row a fixed distance after the one before."""

import re

from memlint.core.accesses import Access
from memlint.core.graph import Kind
from memlint.dialects import spelling
from memlint.dialects.indexing import Indexing
from memlint.ir import Operation, layout
from memlint.ir.types import Float, Integer, MemRef
from memlint.lower import arithmetic
from memlint.lower.builder import Builder
from memlint.lower.extents import extent

_SHAPE = re.compile(r"[^<]*<\s*(\d{1,9})\s*x\s*(\d{1,9})\s*x")


def spread_tile(build: Builder, access: Access, indexing: Indexing) -> bool:
    """Gives the access a lane for the rows and one for the columns, and says whether it could."""
    op, terms, node, memref = access.op, build.terms, build.node, access.operand.type
    indices = [*(access.indices or ())]
    if not (isinstance(memref, MemRef) and isinstance(memref.element, Integer | Float) and indices):
        return False
    strides = strided.strides if (strided := layout.strides(memref)) else ()
    if strides[-1:] != (1,) or not (shape := _shape(op, indexing, memref.element.width or 64)):
        return False
    row, column = access.lanes = [build.term(Kind.LANE, terms.constant(size)) for size in shape]
    indices[-1] = arithmetic.added(terms, indices[-1], column, node)
    # Without a stated distance, its rows are those of the memref.
    pitch = _number(op, "leadDimension")
    axes = [axis for axis, stride in enumerate(strides[:-1]) if pitch in (None, stride)]
    if axes:
        indices[axes[-1]] = arithmetic.added(terms, indices[axes[-1]], row, node)
    elif pitch is not None and not memref.layout:
        sizes = [extent(terms, access.operand.value, axis, node) for axis in range(len(indices))]
        down = arithmetic.multiplied(terms, row, terms.constant(pitch), node)
        indices = [arithmetic.added(terms, arithmetic.flattened(terms, indices, sizes, node), down, node)]
        access.operand = build.in_a_row(op, access.operand, sizes)
    elif shape[0] > 1:
        return False
    access.indices, access.runs_on = indices, True
    return True


def _shape(op: Operation, indexing: Indexing, element_bits: int) -> list[int] | None:
    """As it lies in memory."""
    if indexing.row_bits:
        return [1, indexing.row_bits // element_bits]
    if count := _number(op, "dstElements", ","):
        return [1, count]
    types = (*spelling.written_types(op), *spelling.signature(op).inputs, *spelling.signature(op).results)
    found = next(filter(None, (_SHAPE.match(it.text) for it in types if not isinstance(it, MemRef))), None)
    return found and [*map(int, found.groups())][:: -1 if spelling.has_flag(op, "transpose") else 1]


def _number(op: Operation, key: str, word: str = "") -> int | None:
    """An attribute, which a custom form may write after its name or another word."""
    tokens = op.head.tokens
    written = (tokens[at] for at in op.head.layout.outermost if tokens[at - 1] == (word or key))
    return next((int(it) for it in written if it.isdecimal()), spelling.integer_attribute(op, key))
