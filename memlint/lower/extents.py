"""The sizes of memrefs and tensors, traced back to the op or the argument that fixes them."""

from collections.abc import Iterator

from memlint.core.accesses import Reshapes
from memlint.core.graph import Extent, Kind, Node, Term
from memlint.dialects import subscripts
from memlint.dialects.effects import Control, Passes, ViewKind
from memlint.dialects.indexing import Moves
from memlint.dialects.keys import select
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import MemRef, Shaped, Tensor
from memlint.lower.terms import Terms

# Of the ops between a tensor and the one that gives it its sizes.
_MAX_ALIKE = 200


def _shape(terms: Terms, value: Value | None) -> tuple[int | None, ...] | None:
    type_ = value and terms.type_of(value)
    return type_.shape if isinstance(type_, Shaped) else None


def rank(terms: Terms, shaped: Value) -> Term | None:
    """That of an unranked memref may be told by the one that it is a cast of."""
    if (shape := _shape(terms, shaped)) is not None:
        return terms.constant(len(shape))
    op = shaped.owner
    is_cast = isinstance(op, Operation) and op.operands and terms.program.effects(op).view is ViewKind.CAST
    shape = _shape(terms, op.operands[0]) if is_cast and isinstance(op, Operation) else None
    return None if shape is None else terms.constant(len(shape))


def extent(terms: Terms, shaped: Value, dimension: int, home: Node) -> Term:
    return _stated(terms, shaped, dimension) or _traced(terms, shaped, dimension)


def _stated(terms: Terms, value: Value | None, dimension: int) -> Term | None:
    sizes = (_shape(terms, value) or ())[dimension : dimension + 1]
    return None if not sizes or sizes[0] is None or dimension < 0 else terms.constant(sizes[0])


def _traced(terms: Terms, shaped: Value, dimension: int) -> Term:
    def answer(term: Term) -> Term:
        if term.kind is Kind.TENSOR:
            return terms.projections.ask(term.args[0], key, answer)
        is_parameter = term.kind is Kind.PARAMETER and bool(term.value)
        untraced = Term(
            Kind.PURE, term.home, (term,), Extent(dimension, None if is_parameter else term.value or shaped)
        )
        return terms.sizes.get((term, dimension)) or _stated(terms, term.value, dimension) or untraced

    key = Extent(dimension, None)
    for value in _alike(terms.program, shaped, iter(range(_MAX_ALIKE))):
        if size := _stated(terms, value, dimension) or _given(terms, value, dimension):
            return size
    return terms.projections.ask(terms.of(value), key, answer)


def first_alike(program: Program, tensor: Value) -> Value:
    """The earliest one whose sizes it has."""
    return [*_alike(program, tensor, iter(range(_MAX_ALIKE)))][-1]


def _alike(program: Program, value: Value, budget: Iterator[int]) -> Iterator[Value]:
    """The value and, unless it is a memref, each earlier one whose sizes it has."""
    yield value
    for _ in budget:
        if isinstance(program.type_of(value), MemRef) or not (
            earlier := _shaped_like(program, value, budget)
        ):
            return
        yield (value := earlier)


def _shaped_like(program: Program, value: Value, budget: Iterator[int]) -> Value | None:
    owner, op = value.owner, value.defining_op
    if not op:
        return None
    effects, results = program.effects(op), op.results
    own = owner.arguments if isinstance(owner, Block) else results
    back = len(own) - own.index(value)
    if back > min(len(results), len(op.operands)) or not isinstance(program.type_of(value), Tensor):
        return None
    blocks = op.regions[0].blocks if op.regions else ()
    # Each result takes the place of one of the last operands.
    is_shared = effects.control is Control.PARALLEL and any(
        isinstance(program.type_of(it), Tensor) for block in blocks[:1] for it in block.arguments
    )
    if is_shared or (effects.indexing.access is Moves.STRUCTURED and op is owner):
        return op.operands[-back]
    if effects.passes is Passes.RESULTS and len(blocks) == 1:
        if op is owner:
            return next(iter(blocks[0].arguments[-back:]), None)
        # A loop keeps the sizes of what it carries if each trip does.
        yielded = [it for last in blocks[0].operations[-1:] for it in last.operands[-back:][:1]]
        return op.operands[-back] if yielded and value in _alike(program, yielded[0], budget) else None
    return next(iter(select(op.operands, effects.shaped_like)), None) if op is owner else None


def _given(terms: Terms, value: Value, dimension: int) -> Term | None:
    """An operand of the op that makes the tensor."""
    op, shape = value.owner, _shape(terms, value) or ()
    if not (isinstance(op, Operation) and isinstance(terms.type_of(value), Tensor)):
        return None
    effects, sizes = terms.program.effects(op), list[int | Value]()
    if len(dynamic := [*select(op.operands, effects.extents)]) == shape.count(None):
        sizes = [dynamic.pop(0) if size is None else size for size in shape]
    elif effects.indexing.reshapes is Reshapes.SLICE and not effects.indexing.outputs:
        _, listed, _ = subscripts.slice_lists(op) or ([], [], [])
        sizes = [listed[axis] for axis in subscripts.kept_axes(listed, shape) or ()]
    return terms.number(sizes[dimension]) if 0 <= dimension < len(sizes) else None


def extents(terms: Terms, argument: Value, home: Node) -> dict[int, Term]:
    """The dynamic sizes of a memref, by dimension."""
    shape = type_.shape if isinstance(type_ := terms.type_of(argument), MemRef | Tensor) else ()
    return {at: extent(terms, argument, at, home) for at, size in enumerate(shape or ()) if size is None}
