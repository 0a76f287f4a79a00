"""The sizes of memrefs, traced back to the op or the argument that fixes them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memlint.core.graph import Kind, Node, Term
from memlint.dialects import subscripts
from memlint.dialects.effects import View
from memlint.ir import Operation, Value
from memlint.ir.types import Integer, MemRef, Shaped

if TYPE_CHECKING:
    from memlint.lower.terms import Terms

_MAX_CASTS = 100
_SLICE = ("static_offsets", "static_sizes", "static_strides")


class Extent(NamedTuple):
    """The data of a PURE term for a size that could not be traced. Its one argument is the buffer."""

    dimension: int
    # The value that has this size, unless that is a parameter. All views of a buffer have one term.
    view: Value | None


def _shape(terms: Terms, value: Value) -> tuple[int | None, ...] | None:
    type_ = terms.program.type_of(value)
    return type_.shape if isinstance(type_, Shaped) else None


def rank(terms: Terms, shaped: Value) -> Term | None:
    shapes = (_shape(terms, value) for value in _same_shape(terms, shaped))
    return next((terms.constant(len(shape)) for shape in shapes if shape is not None), None)


def extent(terms: Terms, shaped: Value, dimension: int, home: Node) -> Term:
    values = _same_shape(terms, shaped)
    for value in values:
        if size := terms.size(value, dimension) or terms.sizes.get((value, dimension)):
            return size
    origin = values[-1]
    if 0 <= dimension < len(sizes := _stated_sizes(terms, origin)):
        stated = sizes[dimension]
        return terms.constant(stated) if isinstance(stated, int) else terms.of(stated)
    buffer = terms.of(origin)
    if buffer.kind in (Kind.PHI, Kind.SELECT) and _is_whole(terms, origin):
        return terms.projections.ask(
            buffer, Extent(dimension, None), lambda option: _of_option(terms, option, dimension, origin)
        )
    is_parameter = buffer.kind is Kind.PARAMETER and buffer.value is origin
    return Term(Kind.PURE, home, (buffer,), Extent(dimension, None if is_parameter else origin))


def _is_whole(terms: Terms, choice: Value) -> bool:
    """Its options have the shapes that their terms stand for."""
    is_view = isinstance(op := choice.owner, Operation) and terms.program.effects(op).aliases
    if is_view or not isinstance(terms.type_of(choice), MemRef):
        return False
    terms.wants_views_apart = terms.program.features.passes_views_on
    return terms.tells_views_apart or not terms.wants_views_apart


def _of_option(terms: Terms, buffer: Term, dimension: int, choice: Value) -> Term:
    # A value of an inlined function, or of an earlier trip of an unrolled loop, has no term by now.
    if buffer.value and terms.known.get(buffer.value) is buffer:
        return extent(terms, buffer.value, dimension, buffer.home)
    return Term(Kind.PURE, buffer.home, (buffer,), Extent(dimension, choice))


def extents(terms: Terms, argument: Value, home: Node) -> dict[int, Term]:
    """The dynamic sizes of a memref, by dimension."""
    shape = type_.shape if isinstance(type_ := terms.program.type_of(argument), MemRef) else ()
    return {at: extent(terms, argument, at, home) for at, size in enumerate(shape or ()) if size is None}


def _same_shape(terms: Terms, value: Value) -> list[Value]:
    """The value, and those that it is a cast or a clone of."""
    values = [value]
    while isinstance(op := values[-1].owner, Operation) and op.operands and len(values) < _MAX_CASTS:
        effects = terms.program.effects(op)
        if not (effects.clones or (effects.aliases and effects.view in (View.CAST, View.TENSOR))):
            break
        values.append(op.operands[0])
    return values


def _stated_sizes(terms: Terms, value: Value) -> Sequence[int | Value]:
    """Those that an allocation or a slice gives its result."""
    op, shape = value.owner, _shape(terms, value)
    if not isinstance(op, Operation) or shape is None:
        return ()
    effects = terms.program.effects(op)
    dynamic: list[Value] = []
    if effects.allocates:
        dynamic = [operand for operand in op.operands if isinstance(terms.program.type_of(operand), Integer)]
    elif effects.aliases and (lists := subscripts.mixed_lists(op, *_SLICE)):
        # A slice may drop dimensions of size one, but never a dynamic one.
        dynamic = [size for size in lists[1] if isinstance(size, Value)]
    if len(dynamic) != shape.count(None):
        return ()
    return [dynamic.pop(0) if size is None else size for size in shape]
