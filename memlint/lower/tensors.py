"""Tells the ops on tensors whose types show that they stay in bounds. Most do, and then need no steps."""

from collections.abc import Sequence

from memlint.core.accesses import Reshapes
from memlint.dialects import subscripts
from memlint.dialects.indexing import Indexing, Moves, Part
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.affine import Binary, Expression, Input, Operator
from memlint.ir.types import MemRef, Tensor, is_scalar
from memlint.lower.structured import loop_ranges, maps_of, operands_of

Shape = Sequence[int | None]


def is_on_tensors(program: Program, op: Operation) -> bool:
    indexing = program.effects(op).indexing
    if not (indexing.access is Moves.STRUCTURED or indexing.reshapes or Part.MEMREF in indexing.roles):
        return False
    kinds = {type(program.type_of(it)) for it in op.operands}
    return Tensor in kinds and MemRef not in kinds


def is_settled(program: Program, op: Operation) -> bool:
    """That then holds of every op with its statement."""
    key = is_settled, program.tables
    if key not in op.head.readings:
        op.head.readings[key] = _is_settled(program, op)
    return bool(op.head.readings[key])


def _is_settled(program: Program, op: Operation) -> bool:
    if not is_on_tensors(program, op):
        return False
    indexing = program.effects(op).indexing
    if indexing.access is Moves.STRUCTURED:
        return _loops_fit(program, op, indexing)
    types = [it for it in map(program.type_of, (*op.operands, *op.results)) if isinstance(it, Tensor)]
    shapes = [it.shape for it in types if it.shape is not None]
    if len(shapes) < len(types):
        return False
    match indexing.reshapes, shapes:
        case Reshapes.SLICE, [first, second, *_]:
            return _slice_fits(op, second if indexing.outputs else first)
        case Reshapes.SAME, [source, result]:
            return len(source) == len(result) and all(
                new in (old, None) for old, new in zip(source, result, strict=True)
            )
        case Reshapes.EXPAND, [source, result]:
            return None not in (*source, *result)
    return indexing.reshapes is Reshapes.COLLAPSE or not (indexing.reshapes or any(shapes))


def _slice_fits(op: Operation, shape: Shape) -> bool:
    lists = subscripts.slice_lists(op) or []
    if [*map(len, lists)] != [len(shape)] * 3:
        return False
    return all(
        isinstance(offset, int)
        and isinstance(size, int)
        and isinstance(stride, int)
        and 0 <= offset <= offset + (size - 1) * stride < (limit or 0)
        for offset, size, stride, limit in zip(*lists, shape, strict=True)
    )


def _loops_fit(program: Program, op: Operation, indexing: Indexing) -> bool:
    inputs, outputs = operands_of(op, indexing)
    shapes: dict[int, list[int]] = {}
    for number, type_ in enumerate(map(program.type_of, (*inputs, *outputs))):
        if isinstance(type_, Tensor) and type_.shape is not None and all(type_.shape):
            shapes[number] = [size or 0 for size in type_.shape]
        elif not is_scalar(type_) or number >= len(inputs):
            return False
    maps = maps_of(op, indexing, {number: len(shape) for number, shape in shapes.items()})
    pairs = [pair for its in zip(maps, shapes.values(), strict=False) for pair in zip(*its, strict=True)]
    if not maps or (ranges := loop_ranges(pairs)) is None:
        return False
    return all(
        ranges[it.position] == size if isinstance(it, Input) else 0 <= _greatest(it, ranges) < size
        for it, size in pairs
    )


def _greatest(expression: Expression, ranges: Sequence[int]) -> int:
    """At least the most that it can be. Negative if it may be negative itself."""
    if not isinstance(expression, Binary):
        return expression if isinstance(expression, int) else ranges[expression.position] - 1
    left, right = _greatest(expression.left, ranges), _greatest(expression.right, ranges)
    match expression.operator:
        case _ if min(left, right) < 0:
            return -1
        case Operator.ADD:
            return left + right
        case Operator.MULTIPLY:
            return left * right
        case Operator.FLOORDIV | Operator.MOD if right and isinstance(expression.right, int):
            return left // right if expression.operator is Operator.FLOORDIV else min(left, right - 1)
    return -1
