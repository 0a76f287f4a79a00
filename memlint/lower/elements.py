"""Loads and stores of elements, of vectors and of bytes, and DMA."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from memlint.core.accesses import Access, Consumer, Declare, Gives, Load, Operand, Store
from memlint.core.graph import Kind, Term
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Indexing, Lanes, Moves, Narrows, Part
from memlint.ir import Operation, Value
from memlint.ir.affine import AffineMap, Input
from memlint.ir.types import MemRef, Shaped, Tensor, Type, Vector
from memlint.lower import arithmetic
from memlint.lower.blanks import results_of
from memlint.lower.builder import Builder
from memlint.lower.consumers import Standpoint, consumers
from memlint.lower.extents import extent, first_alike
from memlint.lower.lanes import LaneReader
from memlint.lower.tiles import spread_tile


class _Operands(NamedTuple):
    # The position of each memref, and the map of the indices after it.
    memrefs: list[tuple[int, subscripts.Applied]]
    others: dict[Part, Value]
    has_more: bool


def consumed_at_once() -> list[Consumer]:
    return [Consumer(None)]


class Elements:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.terms = build.terms
        self.program = build.program
        self.loads: dict[Value, Load] = {}
        self._masked: set[Operation] = set()

    def operand(self, value: Value, written: Type | None = None) -> Operand | None:
        """None unless it is a memref or a tensor. A tensor is nothing but its sizes, stated at each use."""
        type_ = self.terms.type_of(value) or written
        if isinstance(type_, Tensor):
            tensor = Operand(self.build.term(Kind.DEFINED), value, type_)
            sizes = zip(self.sizes(tensor), type_.shape or (), strict=True)
            if not (
                op := value.owner if isinstance(value.owner, Operation) else next(iter(value.users), None)
            ):
                return None
            first = tensor._replace(value=first_alike(self.program, value))
            self.build.emit(Declare(op, first, [size for size, fixed in sizes if fixed is None]))
            return tensor
        return Operand(self.terms.of(value), value, type_) if isinstance(type_, MemRef) else None

    def lanes(self, counts: Sequence[Term]) -> list[Term]:
        return [self.build.term(Kind.LANE, count) for count in counts]

    def sizes(self, operand: Operand) -> list[Term]:
        rank = len(operand.type.shape or ()) if operand.type else 0
        return [extent(self.terms, operand.value, axis, self.build.node) for axis in range(rank)]

    def load(self, access: Access, value: Value | None) -> Load:
        """Without a value to hold the elements, the op itself computes with them."""
        load = access.as_load(consumed_at_once)
        if value:
            terms, build = self.terms, self.build
            answers = {Gives.LOOP_INDEX: access.lanes} if access.turn else terms.answers
            place = Standpoint(build.node, terms.homes, {} if build.facts.unrolled else terms.known, answers)
            load.consumers = partial(consumers, terms, place, self._masked, load, value)
            self.loads[value] = load
        self.build.emit(load)
        return load

    def store(self, access: Access, value: Value | None) -> None:
        stored = self.terms.buffers(value) if value else ()
        if access.mask:
            self._masked.add(access.op)
        self.build.emit(access.as_store(self.loads.get(value) if value else None, stored))

    def copy(self, source: Access, target: Access) -> None:
        self.build.emit(load := source.as_load())
        self.build.emit(target.as_store(load))

    def leave_open(self, op: Operation, may_write: bool = True) -> None:
        """For an access that is not understood."""
        for operand in filter(None, map(self.operand, op.operands)):
            self.build.emit((Store if may_write else Load)(op, operand, None))

    def add(self, op: Operation, indexing: Indexing) -> None:
        found = _operands(op, indexing)
        written = (it for it in spelling.written_types(op) if isinstance(it, MemRef | Tensor))
        accesses = [self._element(op, *it, next(written, None)) for it in (found.memrefs if found else ())]
        if not (found and (known := [it for it in accesses if it])) or len(known) < len(accesses):
            self.leave_open(op, indexing.access is not Moves.LOAD)
        elif indexing.lanes is Lanes.TILE:
            self._tiles(known, indexing, found)
        elif indexing.access is Moves.DMA:
            self._dma(known, found)
        elif indexing.lanes and not self._spread(known[0], indexing, found.others):
            self.leave_open(op, indexing.access is not Moves.LOAD)
        else:
            access = known[0] if indexing.lanes else self._through_cast(known[0])
            self.move(access, indexing.access, found.others.get(Part.VALUE))

    def _through_cast(self, access: Access) -> Access:
        """The one vector that a memref of numbers is cast to is all of its elements."""
        cast = access.operand.value.owner
        if access.indices or not isinstance(cast, Operation):
            return access
        is_cast = self.program.effects(cast).indexing.gives is Gives.VECTOR_ROWS and cast.operands
        source = self.operand(cast.operands[0]) if is_cast and cast.operands[0] in self.terms.known else None
        if not (source and source.type) or isinstance(source.type.element, Vector):
            return access
        lanes, shape = self.lanes(self.sizes(source)), source.type.shape or ()
        # LLVM pads each row to a power of two, so that the lowered vector is larger than the memref.
        is_padded = any(it != 1 for it in shape[:-1]) and (shape[-1] or 0).bit_count() > 1
        return Access(access.op, source, None if is_padded else lanes, lanes)

    def move(self, access: Access, moves: Moves | None, value: Value | None) -> None:
        only_gives = moves is Moves.LOAD or (moves is Moves.UPDATE and spelling.only_sets_bits(access.op))
        results = results_of(self.program, access.op) if only_gives else ()
        access.is_atomic |= moves is Moves.UPDATE
        if results or (moves is Moves.UPDATE and not only_gives):
            self.load(access, next(iter(results), None))
        elif moves is not Moves.STORE:
            self.build.emit(access.as_load())
        if moves in (Moves.STORE, Moves.UPDATE):
            self.store(access, value)

    def _element(
        self, op: Operation, position: int, applied: subscripts.Applied, written: Shaped | None
    ) -> Access | None:
        operand = self.operand(op.operands[position], written)
        if not (operand and operand.type) or len(operand.type.shape or ()) != len(applied.map.results):
            return None
        args = [*map(self.terms.of, applied.operands)]
        return Access(op, operand, arithmetic.results(self.terms, applied.map.results, args, self.build.node))

    def _spread(self, access: Access, indexing: Indexing, others: dict[Part, Value]) -> bool:
        """Gives it the lanes of its vector, and says whether it could."""
        op, memref, terms, node = access.op, access.operand.type, self.terms, self.build.node
        vector, indices = _vector_of(op, others.get(Part.VALUE)), [*(access.indices or ())]
        if not (vector and memref):
            return False
        shape = [size or 0 for size in vector.shape or ()]
        if isinstance(memref.element, Vector):
            del shape[max(len(shape) - len(memref.element.shape or ()), 0) :]
        if (axes := _axes(op, indexing.lanes, len(shape), len(indices))) is None:
            return False
        counts = [terms.constant(1 if axis is None else size) for size, axis in zip(shape, axes, strict=True)]
        for at, axis in enumerate(axes):
            if vector.scalable[at] and axis is not None:
                counts[at] = arithmetic.multiplied(terms, terms.given(op, Gives.VSCALE), counts[at], node)
        lanes, reader = self.lanes(counts), LaneReader(terms, node)
        conditions = self._mask(op, indexing.lanes, others.get(Part.MASK), lanes, axes)
        promised = _promises(op) if indexing.lanes is Lanes.TRANSFER else [1] * len(axes)
        if indexing.lanes is Lanes.GATHERED:
            offsets = others.get(Part.OFFSETS)
            offset = reader.lane(offsets, lanes) if offsets else self.build.unknown(op)
            indices[-1], axes = arithmetic.added(terms, indices[-1], offset, node), []
        for at, axis in enumerate(axes):
            if axis is not None:
                indices[axis] = arithmetic.added(terms, indices[axis], lanes[at], node)
                if not any(promised[at : at + 1]):
                    size = extent(terms, access.operand.value, axis, node)
                    conditions.append(self.build.term(Kind.COMPARE, indices[axis], size, data="slt"))
        access.indices, access.lanes, access.runs_on = indices, lanes, True
        access.mask = self.build.term(Kind.AND, *conditions) if conditions else None
        return True

    def _mask(
        self, op: Operation, kind: Lanes | None, mask: Value | None, lanes: list[Term], axes: list[int | None]
    ) -> list[Term]:
        if not mask and op.parent and self.program.effects(op.parent).indexing.narrows is Narrows.MASK:
            mask = next(iter(op.parent.operands), None)
        if not mask:
            return []
        if kind is Lanes.TRANSFER:
            # Its mask has the dimensions in the order of the memref, and lacks those that repeat.
            along = {axis: lane for axis, lane in zip(axes, lanes, strict=True) if axis is not None}
            lanes = [along[axis] for axis in sorted(along)] or [self.build.flow.false]
        # A compressed vector takes as many elements as its mask has lanes set, so only a prefix says which.
        gives = self.program.effects(mask.owner).indexing.gives if isinstance(mask.owner, Operation) else None
        if kind is Lanes.COMPRESSED and gives is not Gives.PREFIX_MASK:
            return [self.build.unknown(op)]
        return [LaneReader(self.terms, self.build.node).lane(mask, lanes)]

    def _tiles(self, accesses: list[Access], indexing: Indexing, found: _Operands) -> None:
        """A further operand is a distance between rows, or a count, that only a run tells."""
        op = accesses[0].op
        if found.has_more or not all(spread_tile(self.build, it, indexing) for it in accesses):
            self.leave_open(op, indexing.access is not Moves.LOAD)
        elif len(accesses) == 2:
            # The generic form has the target first.
            source, target = accesses[:: -1 if op.head.generic else 1]
            self.move(source, Moves.TOUCH, None)
            self.move(target, Moves.STORE, None)
        else:
            self.move(accesses[0], indexing.access, found.others.get(Part.VALUE))

    def _dma(self, accesses: list[Access], found: _Operands) -> None:
        """Moves a count of elements from the first memref to the second. The others are tags."""
        terms, node, count = self.terms, self.build.node, found.others.get(Part.VALUE)
        for number, access in enumerate(accesses):
            type_ = access.operand.type
            if number < 2 and count and not found.has_more and isinstance(type_, MemRef) and not type_.layout:
                sizes, [lane] = self.sizes(access.operand), self.lanes([terms.of(count)])
                start = arithmetic.flattened(terms, access.indices or (), sizes, node)
                self.build.emit(access.as_load())
                access.indices, access.lanes = [arithmetic.added(terms, start, lane, node)], [lane]
                access.operand = self.build.in_a_row(access.op, access.operand, sizes)
            elif number < 2:
                self.build.emit(access.as_load())
                access.indices = None
            self.build.emit(access.as_store() if number else access.as_load())


def _operands(op: Operation, indexing: Indexing) -> _Operands | None:
    memrefs, others, position = [], dict[Part, Value](), 0
    for role in indexing.roles:
        if role is not Part.MEMREF:
            others |= {role: op.operands[position]} if position < len(op.operands) else {}
            position += 1
        elif position < len(op.operands) and (applied := subscripts.subscripts(op, position)):
            memrefs.append((position, applied))
            position += 1 + len(applied.operands)
        else:
            return None
    return _Operands(memrefs, others, position < len(op.operands))


def _vector_of(op: Operation, stored: Value | None) -> Vector | None:
    types: Sequence[Type] = spelling.written_types(op)
    if op.head.generic:
        signature = spelling.signature(op)
        types = signature.inputs[op.operands.index(stored) :][:1] if stored else signature.results
    return next((type_ for type_ in reversed(types) if isinstance(type_, Vector)), None)


def _axes(op: Operation, kind: Lanes | None, rank: int, memref_rank: int) -> list[int | None] | None:
    """The dimension of the memref along which each one of the vector runs; None for one that repeats."""
    if kind is Lanes.GATHERED:
        return [memref_rank - 1] * rank if memref_rank else None
    map_ = spelling.attribute(op, "permutation_map") if kind is Lanes.TRANSFER else None
    if not isinstance(map_, AffineMap):
        return [axis if axis >= 0 else None for axis in range(memref_rank - rank, memref_rank)]
    axes = [result.position if isinstance(result, Input) else None for result in map_.results]
    return axes if len(axes) == rank and map_.dimensions == memref_rank and not map_.symbols else None


def _promises(op: Operation) -> Sequence[int]:
    """Which dimensions of a transfer are in bounds, so that it does not test them."""
    masked = spelling.integers_attribute(op, "masked") or ()
    return spelling.integers_attribute(op, "in_bounds") or [not flag for flag in masked]
