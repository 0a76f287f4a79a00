"""The sizes of memrefs, traced back to the op or the argument that fixes them."""

from memlint.core.graph import Extent, Kind, Node, Term
from memlint.dialects.effects import View
from memlint.ir import Operation, Value
from memlint.ir.types import MemRef, Shaped
from memlint.lower.terms import Terms


def _shape(terms: Terms, value: Value | None) -> tuple[int | None, ...] | None:
    type_ = value and terms.type_of(value)
    return type_.shape if isinstance(type_, Shaped) else None


def rank(terms: Terms, shaped: Value) -> Term | None:
    """That of an unranked memref may be told by the one that it is a cast of."""
    if (shape := _shape(terms, shaped)) is not None:
        return terms.constant(len(shape))
    op = shaped.owner
    is_cast = isinstance(op, Operation) and op.operands and terms.program.effects(op).view is View.CAST
    shape = _shape(terms, op.operands[0]) if is_cast and isinstance(op, Operation) else None
    return None if shape is None else terms.constant(len(shape))


def extent(terms: Terms, shaped: Value, dimension: int, home: Node) -> Term:
    def stated(value: Value | None) -> Term | None:
        sizes = (_shape(terms, value) or ())[dimension : dimension + 1]
        return None if not sizes or sizes[0] is None or dimension < 0 else terms.constant(sizes[0])

    def answer(term: Term) -> Term:
        if term.kind is Kind.TENSOR:
            return terms.projections.ask(term.args[0], key, answer)
        is_parameter = term.kind is Kind.PARAMETER and bool(term.value)
        untraced = Term(
            Kind.PURE, term.home, (term,), Extent(dimension, None if is_parameter else term.value or shaped)
        )
        return terms.sizes.get((term, dimension)) or stated(term.value) or untraced

    key = Extent(dimension, None)
    return stated(shaped) or terms.projections.ask(terms.of(shaped), key, answer)


def extents(terms: Terms, argument: Value, home: Node) -> dict[int, Term]:
    """The dynamic sizes of a memref, by dimension."""
    shape = type_.shape if isinstance(type_ := terms.type_of(argument), MemRef) else ()
    return {at: extent(terms, argument, at, home) for at, size in enumerate(shape or ()) if size is None}
