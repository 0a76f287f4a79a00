"""Loads and stores of elements and of vectors, and DMA."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from memlint.checks.accesses.bounds import forbid_constant, require, require_inside
from memlint.checks.accesses.contents import Event
from memlint.checks.accesses.faults import Act
from memlint.checks.accesses.lanes import lane_of
from memlint.checks.accesses.record import Site, Verdict
from memlint.checks.accesses.views import Indices, View, flattened, locate, unflattened
from memlint.checks.accesses.walk import Handler, Walk
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Access, Gives, Indexing, Lanes, Role
from memlint.ir import Operation, Value
from memlint.ir.affine import AffineMap, Input
from memlint.ir.types import MemRef, Type, Vector
from memlint.solve.expressions import Index, Origin, Symbol, all_of, any_of, at_least, below, holds


class _Subscripted(NamedTuple):
    """A memref among an op's operands. Its indices come next, up to `end`."""

    position: int
    end: int
    # None if the operands are the indices.
    map: AffineMap | None
    type: Type | None


class _Plan(NamedTuple):
    access: Access
    act: Act
    memrefs: list[_Subscripted]
    # The positions of the other operands.
    others: dict[Role, int]
    lanes: Lanes | None
    vector: Vector | None


def plan_access(op: Operation, indexing: Indexing, access: Access) -> Handler:
    written = spelling.written_types(op)
    types = (type_ for type_ in written if isinstance(type_, MemRef))
    others: dict[Role, int] = {}
    memrefs, position = [], 0
    for role in indexing.roles:
        if role is not Role.MEMREF:
            others |= {role: position} if position < len(op.operands) else {}
            position += 1
        elif position < len(op.operands) and (applied := subscripts.subscripts(op, position)):
            end = position + 1 + len(applied.operands)
            is_plain = applied.map.results == tuple(map(Input, range(len(applied.operands))))
            memrefs.append(_Subscripted(position, end, None if is_plain else applied.map, next(types, None)))
            position = end
        else:
            return leave_undecided
    vector = _vector_of(op, others.get(Role.VALUE)) if indexing.lanes else None
    if not memrefs or (indexing.lanes and not vector):
        return leave_undecided
    plan = _Plan(
        access, Act.WRITES if access is Access.STORE else Act.READS, memrefs, others, indexing.lanes, vector
    )
    if access is Access.DMA:
        return partial(_dma, plan, position < len(op.operands))
    return partial(_vector if vector else _scalar, plan)


def _vector_of(op: Operation, stored: int | None) -> Vector | None:
    types: Sequence[Type] = spelling.written_types(op)
    if op.head.generic:
        signature = spelling.signature(op)
        types = signature.results if stored is None else signature.inputs[stored : stored + 1]
    return next((type_ for type_ in reversed(types) if isinstance(type_, Vector)), None)


def leave_undecided(walk: Walk, op: Operation) -> None:
    """For an access that is not understood, unless it is to a tensor."""
    if any(walk.frame.view(operand) for operand in op.operands):
        walk.record.count(op, Verdict.UNDECIDED)
        walk.escape_all(op.operands)


def _operand(
    walk: Walk, op: Operation, memref: _Subscripted, act: Act
) -> tuple[Site, list[Index], Indices] | None:
    """The memref, its indices and its sizes."""
    frame, value = walk.frame, op.operands[memref.position]
    view = frame.view(value, memref.type)
    if view and view.sizes is not None:
        indices = frame.integers_of(op.operands[memref.position + 1 : memref.end])
        if memref.map:
            indices = [frame.integers.affine(result, indices) for result in memref.map.results]
        if len(indices) == len(view.sizes):
            return Site(op, frame.calls, act, value.name, view), indices, view.sizes
    leave_undecided(walk, op)
    return None


def _scalar(plan: _Plan, walk: Walk, op: Operation) -> None:
    if found := _operand(walk, op, plan.memrefs[0], plan.act):
        site, indices, sizes = found
        _touch(walk, plan, site, indices, require_inside(walk, site, indices, sizes))


def _touch(walk: Walk, plan: _Plan, site: Site, indices: Indices, verdict: Verdict) -> Event | None:
    op, is_inside = site.op, walk.record.settle(site, verdict)
    if plan.access is Access.LOAD:
        results = walk.record.results_of(op) if walk.mask else op.results
        return walk.read(site, indices, is_inside, results[0]) if results else None
    if plan.access is Access.TOUCH:
        return None
    forbid_constant(walk, site)
    if plan.access is Access.UPDATE:
        walk.read(site, indices, is_inside, None)
        return walk.write(site, indices)
    value = op.operands[plan.others.get(Role.VALUE, 0)]
    if value in walk.frame.known and Role.VALUE in plan.others:
        walk.escape_all([value])
    if plan.vector and not is_inside:
        _spill(walk, site, indices)
        return None
    return walk.write(site, indices, walk.frame.reads.get(value))


# Vectors


def _vector(plan: _Plan, walk: Walk, op: Operation) -> None:
    found = _operand(walk, op, plan.memrefs[0], plan.act)
    if not found or not plan.vector:
        return
    site, indices, sizes = found
    outer, element = walk.scope, plan.memrefs[0].type
    shape = [size or 0 for size in plan.vector.shape or ()]
    if isinstance(element, MemRef) and isinstance(element.element, Vector):
        del shape[max(len(shape) - len(element.element.shape or ()), 0) :]
    axes = _axes(plan, op, len(shape), len(sizes))
    if axes is None:
        leave_undecided(walk, op)
        return
    vscale = walk.integers.unknown((Gives.VSCALE, None), least=1)
    counts = [
        vscale * size if is_scalable else size
        for size, is_scalable in zip(shape, plan.vector.scalable, strict=False)
    ]
    lanes = walk.enter_elements(
        1 if axis is None else count for count, axis in zip(counts, axes, strict=True)
    )
    is_active = lanes is not None and walk.narrow(_mask(walk, plan, op, lanes, axes))
    if lanes is not None and is_active and _step_along(walk, plan, op, indices, sizes, lanes, axes):
        verdict = require_inside(walk, site, indices, sizes, partial(_leaves_buffer, site.view, indices))
        if event := _touch(walk, plan, site, indices, verdict):
            event.lanes = lanes
    walk.record.count(op, Verdict.PROVED)
    walk.leave(outer)


def _axes(plan: _Plan, op: Operation, rank: int, memref_rank: int) -> list[int | None] | None:
    """The dimension of the memref along which each one of the vector runs; None for one that repeats."""
    if plan.lanes is Lanes.GATHERED:
        return [memref_rank - 1] * rank if memref_rank else None
    map_ = spelling.attribute(op, "permutation_map") if plan.lanes is Lanes.TRANSFER else None
    if not isinstance(map_, AffineMap):
        return [axis if axis >= 0 else None for axis in range(memref_rank - rank, memref_rank)]
    axes = [result.position if isinstance(result, Input) else None for result in map_.results]
    return axes if len(axes) == rank and map_.dimensions == memref_rank and not map_.symbols else None


def _mask(walk: Walk, plan: _Plan, op: Operation, lanes: Indices, axes: list[int | None]) -> Index:
    mask = op.operands[plan.others[Role.MASK]] if Role.MASK in plan.others else walk.mask
    if not mask:
        return 1
    if plan.lanes is Lanes.TRANSFER:
        # Its mask has the dimensions in the order of the memref, and lacks those that repeat.
        along = {axis: lane for axis, lane in zip(axes, lanes, strict=True) if axis is not None}
        lanes = [along[axis] for axis in sorted(along)] or [0]
    flag = _lane(walk, mask, lanes)
    # A compressed vector takes as many elements as its mask has lanes set, so only a prefix says which.
    is_prefix = (
        isinstance(mask.owner, Operation)
        and walk.program.effects(mask.owner).indexing.gives is Gives.PREFIX_MASK
    )
    return holds(flag) if plan.lanes is not Lanes.COMPRESSED or is_prefix else walk.scope.unknown_flag()


def _lane(walk: Walk, vector: Value, lanes: Indices) -> Index:
    found = lane_of(walk.frame, vector, lanes)
    return Symbol(Origin.OPAQUE, walk.scope.loops) if found is None else found


def _step_along(
    walk: Walk,
    plan: _Plan,
    op: Operation,
    indices: list[Index],
    sizes: Indices,
    lanes: Indices,
    axes: list[int | None],
) -> bool:
    """Moves the indices to the element of a lane. False if no lane touches memory."""
    if plan.lanes is Lanes.GATHERED:
        offsets = plan.others.get(Role.OFFSETS)
        indices[-1] += (
            Symbol(Origin.OPAQUE, walk.scope.loops)
            if offsets is None
            else _lane(walk, op.operands[offsets], lanes)
        )
        return True
    promised = _promises(op) if plan.lanes is Lanes.TRANSFER else [1] * len(axes)
    for position, (lane, axis) in enumerate(zip(lanes, axes, strict=True)):
        if axis is not None:
            indices[axis] += lane
            if not any(promised[position : position + 1]) and not walk.narrow(
                below(indices[axis], sizes[axis])
            ):
                return False
    return True


def _promises(op: Operation) -> Sequence[int]:
    """Which dimensions of a transfer are in bounds, so that it does not test them."""
    masked = spelling.integers_attribute(op, "masked") or ()
    return spelling.integers_attribute(op, "in_bounds") or [not flag for flag in masked]


def _leaves_buffer(view: View, indices: Indices) -> Index:
    """A vector may run on from one row into the next, but not out of its buffer."""
    ways = []
    for condition, buffer, coordinates in locate(view, indices):
        element, sizes = (
            (indices, view.sizes) if coordinates is None and view.is_whole else (coordinates, buffer.sizes)
        )
        if element is not None and sizes:
            ways.append(all_of(condition, _lies_outside(element, sizes)))
    return any_of(*ways)


def _lies_outside(element: Indices, sizes: Indices) -> Index:
    number, last = flattened(element, sizes), flattened([size - 1 for size in sizes], sizes)
    if number is not None and last is not None:
        return any_of(below(number, 0), below(last, number))
    is_before: Index = 0
    is_after: Index = 0
    for index, size in zip(reversed(element), reversed(sizes), strict=True):
        is_before = any_of(below(index, 0), all_of(at_least(0, index), is_before))
        is_after = any_of(at_least(index, size), all_of(at_least(index, size - 1), is_after))
    return any_of(is_before, is_after)


def _spill(walk: Walk, site: Site, indices: Indices) -> None:
    """Writes the elements that a vector may have run on into."""
    scope = walk.scope
    for condition, buffer, coordinates in locate(site.view, indices):
        if walk.narrow(condition):
            sizes = buffer.sizes or ()
            walk.write(
                site._replace(view=buffer), coordinates and unflattened(flattened(coordinates, sizes), sizes)
            )
        walk.scope = scope


# DMA


def _dma(plan: _Plan, is_strided: bool, walk: Walk, op: Operation) -> None:
    """Moves a count of elements from the first memref to the second. The others are tags."""
    outer, count = walk.scope, plan.others.get(Role.VALUE)
    for number, memref in enumerate(plan.memrefs):
        if not (found := _operand(walk, op, memref, Act.WRITES if number else Act.READS)):
            return
        site, indices, sizes = found
        verdict = require_inside(walk, site, indices, sizes)
        if number < 2 and verdict is not Verdict.FAULTY:
            start, last = flattened(indices, sizes), flattened([size - 1 for size in sizes], sizes)
            is_dense = isinstance(memref.type, MemRef) and memref.type.layout is None
            if is_strided or not is_dense or start is None or last is None or count is None:
                verdict = Verdict.UNDECIDED
            elif (moved := walk.enter_loop(0, walk.frame.integer(op.operands[count]))) is not None:
                verdict = max(verdict, require(walk, site, start + moved, last + 1))
            walk.leave(outer)
        walk.record.settle(site, verdict)
        if number:
            forbid_constant(walk, site)
            walk.escape(site.view)


def masking(walk: Walk, op: Operation) -> None:
    """Its first operand is the mask of the op in its region."""
    walk.mask = op.operands[0] if op.operands else None
    for block in op.regions[0].blocks:
        walk.run(block)
    walk.mask = None
