"""Works out one lane of a vector of integers or flags, such as a mask or the offsets of a gather."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from memlint.checks.accesses.views import Indices, flattened
from memlint.core.arithmetic import Calculation, Computes
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Access, Gives
from memlint.ir import Operation, Value
from memlint.ir.types import Integer, Vector
from memlint.solve.expressions import Index, all_of, any_of, at_least, below, equal, select

if TYPE_CHECKING:
    from memlint.checks.accesses.values import Frame

# Of the ops that are read to know one lane, and of the elements of a constant.
_MAX_OPS = 40
_MAX_LISTED = 64


class PassedVector(NamedTuple):
    """What an argument or a result stands for."""

    frame: Frame
    value: Value


def lane_of(frame: Frame, value: Value, lane: Indices, budget: Iterator[int] | None = None) -> Index | None:
    """A scalar is the same in each lane."""
    budget = budget or iter(range(_MAX_OPS))
    found, op = frame.known.get(value), value.owner
    if isinstance(found, PassedVector):
        return lane_of(found.frame, found.value, lane, budget)
    if isinstance(frame.program.type_of(value), Integer):
        return frame.integer(value)
    if not isinstance(op, Operation) or next(budget, None) is None:
        return None
    return result_lane(frame, op, lane, budget)


def result_lane(
    frame: Frame, op: Operation, lane: Indices, budget: Iterator[int] | None = None
) -> Index | None:
    effects = frame.program.effects(op)
    vectors = [it for it in spelling.written_types(op) if isinstance(it, Vector) and it.shape is not None]
    match effects.indexing.gives or effects.indexing.access or effects.computes:
        case Gives.EXTRACTION if op.operands and (position := _position(frame, op)) is not None:
            return lane_of(frame, op.operands[0], [*position, *lane], budget)
        case Access.LOAD if (
            op.operands and not effects.indexing.lanes and (stored := _only_stored(frame, op))
        ):
            return lane_of(frame, stored, [*map(frame.integer, op.operands[1:]), *lane], budget)
        case _ if not vectors or len(vectors[-1].shape or ()) != len(lane):
            return None
        case Gives.PREFIX_MASK:
            return _prefix(frame, op, vectors[-1], lane)
        case Gives.LANE_NUMBERS if lane:
            return lane[0]
        case Gives.BROADCAST if op.operands:
            pairs = zip(reversed(vectors[0].shape or ()), reversed(lane), strict=False)
            return lane_of(
                frame, op.operands[0], [0 if size == 1 else it for size, it in pairs][::-1], budget
            )
        case Gives.INSERTION if len(op.operands) >= 2 and (position := _position(frame, op)) is not None:
            part = lane_of(frame, op.operands[0], lane[len(position) :], budget)
            if part is not None and (rest := lane_of(frame, op.operands[1], lane, budget)) is not None:
                return select(all_of(*map(equal, lane, position)), part, rest)
        case Computes.CONSTANT:
            return _listed(op, vectors[-1], lane)
        case Computes() as computes if op.operands and (how := _calculation(op, computes, vectors)):
            operands = [lane_of(frame, operand, lane, budget) for operand in op.operands]
            if len(known := [it for it in operands if it is not None]) == len(operands):
                return frame.integers.calculate(how, known)
    return None


def _position(frame: Frame, op: Operation) -> Indices | None:
    lists = subscripts.mixed_lists(op, "static_position")
    return list(map(frame.number, lists[0])) if lists else None


def _calculation(op: Operation, computes: Computes, vectors: list[Vector]) -> Calculation | None:
    predicate = spelling.predicate(op) if computes is Computes.COMPARE else ""
    match vectors[-1 if computes is Computes.SELECT else 0].element, vectors[-1].element:
        case Integer() as source, Integer() as result if predicate is not None:
            return Calculation(computes, source.width or 64, result.width or 64, predicate)
    return None


def _only_stored(frame: Frame, load: Operation) -> Value | None:
    """The vector that a load takes whole or a row of, if its memref is a slot with one store before it."""
    effects, slot = frame.program.effects, load.operands[0]
    if isinstance(slot.owner, Operation) and effects(slot.owner).indexing.gives is Gives.VECTOR_ROWS:
        slot = slot.owner.operands[0] if slot.owner.operands else slot
    if not (isinstance(slot.owner, Operation) and effects(slot.owner).indexing.blank):
        return None
    casts = [op for op in slot.users if effects(op).indexing.gives is Gives.VECTOR_ROWS]
    users = [*slot.users, *(user for op in casts for rows in op.results for user in rows.users)]
    match [op for op in users if op not in casts and effects(op).indexing.access is not Access.LOAD]:
        case [store] if effects(store).indexing.access is Access.STORE and [*store.operands[1:]] == [slot]:
            stored_in, loaded_in = frame.scopes.get(store.block), frame.scopes.get(load.block)
            if stored_in and loaded_in and store.start < load.start and loaded_in.lies_in(stored_in):
                return store.operands[0]
    return None


def _prefix(frame: Frame, op: Operation, vector: Vector, lane: Indices) -> Index | None:
    if op.operands:
        return all_of(*map(below, lane, map(frame.integer, op.operands)))
    [sizes] = subscripts.mixed_lists(op, "mask_dim_sizes") or [[]]
    if len(sizes) != len(lane):
        return None
    # A scalable dimension is set in full or not at all.
    axes = zip(lane, map(frame.number, sizes), vector.scalable, strict=True)
    return all_of(*(at_least(size, 1) if is_scalable else below(it, size) for it, size, is_scalable in axes))


def _listed(op: Operation, vector: Vector, lane: Indices) -> Index | None:
    numbers = spelling.array_of(spelling.literal(op), int)
    if not numbers or len(set(numbers)) == 1:
        return numbers[0] if numbers else None
    at = flattened(lane, [size or 0 for size in vector.shape or ()])
    if at is None or len(numbers) > _MAX_LISTED:
        return None
    if set(numbers) == {0, 1}:
        return any_of(*(equal(at, position) for position, number in enumerate(numbers) if number))
    stride = numbers[1] - numbers[0]
    result: Index = numbers[0] + at * stride
    for position, number in enumerate(numbers):
        if number != numbers[0] + position * stride:
            result = select(equal(at, position), number, result)
    return result
