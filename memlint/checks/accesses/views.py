"""A memref is a buffer, or a map from its indices to those of another memref."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.checks.accesses.scopes import Scope
from memlint.ir import Operation
from memlint.ir.layout import LP64
from memlint.ir.types import MemRef, Shaped, Strided
from memlint.solve.expressions import (
    MAX_WEIGHT,
    Index,
    Origin,
    Symbol,
    all_of,
    at_least,
    select,
    times,
    weight,
)

# Past these, it is not known which elements of the buffer a view stands for.
MAX_CHAIN = 64
MAX_WAYS = 8

Indices = Sequence[Index]
# Gives None where the map is not affine.
Step = Callable[[Indices], Indices | None]


class View:
    def __init__(
        self,
        op: Operation | None,
        sizes: Indices | None,
        sources: Sequence[tuple[Index, View]],
        step: Step | None = None,
        is_whole: bool = True,
        is_proved: bool = True,
    ) -> None:
        self.op = op
        # A tuple if all are constant; None if not even its rank is known.
        self.sizes = sizes
        # Each with the condition that it is the one.
        self.sources = sources
        # None for the identity.
        self.step = step
        # It has each element of its buffer once.
        self.is_whole = is_whole
        # It is proved to lie within its buffer.
        self.is_proved = is_proved
        # Its pointer is not that of its buffer.
        self.is_shifted = False
        # It is what a pointer sees.
        self.is_of_bytes = False
        self.may_be_constant = False
        # The offset and the strides that its op states.
        self.strided: tuple[Index, Indices] | None = None
        # The hardware gives zero for a read past the end of its buffer, and drops such a write.
        self.is_checked: bool = bool(sources) and all(source.is_checked for _, source in sources)
        # Of an array with bounds of its own.
        self.lowers: Indices = ()
        self.chain = 0
        # One for each way to a buffer.
        self.buffers: tuple[Buffer, ...] = ()
        for _, source in sources:
            self.is_whole &= source.is_whole
            self.is_proved &= source.is_proved
            self.is_shifted |= source.is_shifted
            self.may_be_constant |= source.may_be_constant
            self.chain = max(self.chain, source.chain + 1)
            self.buffers += source.buffers


class Buffer(View):
    """An allocation, a global, a parameter, or a memref that is not followed to its source."""

    def __init__(
        self, name: str, op: Operation | None, type_: Shaped | None, sizes: Indices | None, scope: Scope
    ) -> None:
        super().__init__(op, sizes, ())
        self.buffers = (self,)
        self.name = name
        self.type = type_
        self.scope = scope
        # The global, if it is a constant one.
        self.constant: Operation | None = None
        # Of a caller's object: the bytes of an element, and the numbers of its descriptor.
        self.described: tuple[Callable[[], int], Indices] | None = None
        # That its allocation has not failed, if the program anywhere tests for that.
        self.exists: Index = 1
        # Code that is not analysed may read it later.
        self.outlives = self.is_aligned = False
        self.is_of_bytes = not type_
        self._bytes: View | None = None if type_ else self
        self._parts: dict[int, View] = {}

    @property
    def is_dense(self) -> bool:
        return isinstance(self.type, MemRef) and self.type.layout is None and self.type.shape is not None

    @property
    def bytes(self) -> View:
        if not self._bytes:
            sizes, each = (
                self.sizes or (),
                LP64.size_of(self.type.element) if self.is_dense and self.type else None,
            )
            total = times(volume(sizes), each)
            step: Step = lambda at: unflattened(at[0] // each, sizes) if each else None  # noqa: E731
            self._bytes = View(None, None if total is None else frozen([total]), [(1, self)], step)
            self._bytes.is_of_bytes = True
        return self._bytes

    def align(self, padding: int) -> None:
        """Its bytes count from the aligned pointer, and are those that it has wherever that lies."""
        if self.sizes and not (self.is_aligned or self.type):
            self.sizes, self.is_aligned = frozen([self.sizes[0] - padding - 1]), True

    def aligned_part(self, padding: int) -> View:
        """As `align`, but the bytes before it stay in use."""
        if padding not in self._parts:
            skipped = Symbol(Origin.OPAQUE, self.scope.loops, 0, padding)
            sizes = None if self.type or not self.sizes else frozen([self.sizes[0] - padding])
            self._parts[padding] = View(None, sizes, [(1, self)], lambda at: [at[0] + skipped], False)
            self._parts[padding].is_of_bytes = True
        return self._parts[padding]


# Where a pointer leads that is not followed.
NOWHERE = Buffer("", None, None, None, Scope(None))


class Address(NamedTuple):
    condition: Index
    # The bytes of a buffer; None for a null pointer.
    view: View | None
    offset: Index

    def moved(self, distance: Index) -> Address:
        return self if distance == 0 else Address(self.condition, self.view, self.offset + distance)


def chosen(ways: Sequence[tuple[Index, Index]]) -> Index | None:
    """The number whose condition holds, unless that is too much to write down."""
    found = ways[-1][1]
    for condition, index in ways[:-1]:
        if weight(found := select(condition, index, found)) > MAX_WEIGHT:
            return None
    return found


def bytes_ahead(addresses: Sequence[Address]) -> Index:
    """How many a pointer is sure to have, in memory that is no memref."""
    ways = []
    for condition, view, offset in addresses:
        if not (view and view.sizes and view.is_proved) or view.buffers[0].type:
            return 0
        ways.append((condition, select(at_least(offset, 0), view.sizes[0] - offset, 0)))
    return (chosen(ways) or 0) if ways else 0


def one_of(op: Operation | None, ways: Sequence[tuple[Index, View]]) -> View | None:
    if len({view for _, view in ways}) == 1:
        return ways[0][1]
    conditions, shapes = [it for it, _ in ways], [view.sizes for _, view in ways if view.sizes is not None]
    if len(shapes) < len(ways) or len(set(map(len, shapes))) > 1:
        return None
    if sum(len(view.buffers) for _, view in ways) > MAX_WAYS or sum(map(weight, conditions)) > MAX_WEIGHT:
        return None
    each = (chosen([*zip(conditions, axis, strict=True)]) for axis in zip(*shapes, strict=True))
    sizes = [size for size in each if size is not None]
    return View(op, frozen(sizes), ways) if len(sizes) == len(shapes[0]) else None


class Location(NamedTuple):
    condition: Index
    buffer: Buffer
    # None if they are not known.
    coordinates: Indices | None


def locate(view: View, indices: Indices | None) -> list[Location]:
    """Where an element of the view may lie."""
    if view.chain > MAX_CHAIN:
        return [Location(1, buffer, None) for buffer in view.buffers]
    if isinstance(view, Buffer):
        is_known = indices is not None and view.sizes is not None and len(indices) == len(view.sizes)
        return [Location(1, view, indices if is_known else None)]
    if view.step and indices is not None:
        indices = view.step(indices)
        if indices and sum(map(weight, indices)) > MAX_WEIGHT:
            indices = None
    return [
        place if condition == 1 else place._replace(condition=all_of(condition, place.condition))
        for condition, source in view.sources
        for place in locate(source, indices)
    ]


def route(view: View, buffer: Buffer) -> tuple[Operation, ...]:
    """The ops that lead from the buffer to the view, or the last of many."""
    ops: list[Operation | None] = []
    while view.sources and len(ops) < MAX_CHAIN:
        ops.append(view.op)
        view = next((source for _, source in view.sources if buffer in source.buffers), buffer)
    return tuple(op for op in reversed(ops) if op)


def frozen(sizes: Indices) -> Indices:
    return tuple(sizes) if all(isinstance(size, int) for size in sizes) else sizes


def volume(sizes: Sequence[Index | None]) -> Index | None:
    total: Index | None = 1
    for size in sizes:
        total = times(total, size)
    return total


def dot(indices: Indices, strides: Sequence[Index | None], offset: Index | None = 0) -> Index | None:
    for index, stride in zip(indices, strides, strict=False):
        product = times(index, stride)
        offset = None if product is None or offset is None else offset + product
    return offset


def flattened(indices: Indices, sizes: Indices) -> Index | None:
    """The element's number when they are counted row by row."""
    return dot(indices, [volume(sizes[axis + 1 :]) for axis in range(len(sizes))])


def unflattened(number: Index | None, sizes: Indices) -> Indices | None:
    if number is None:
        return None
    indices: list[Index] = []
    for size in reversed(sizes[1:]):
        if not isinstance(size, int) or size < 1:
            return None
        indices.append(number % size)
        number //= size
    return [number, *reversed(indices)] if sizes else []


def address(view: View, indices: Indices) -> Index | None:
    """How many elements after its buffer's pointer an element lies."""
    match () if view.is_shifted else locate(view, indices):
        case [Location(_, Buffer(type=MemRef(layout=Strided(strides, offset))), [*coordinates])]:
            return dot(coordinates, strides, offset)
        case [Location(_, Buffer(is_dense=True, sizes=[*sizes]), [*coordinates])]:
            return flattened(coordinates, sizes)
    return None


def layout(view: View) -> tuple[Index | None, list[Index | None]]:
    """Its offset and strides, as far as they are known."""
    if view.strided:
        return view.strided[0], [*view.strided[1]]
    if not view.step and len(view.sources) == 1:
        return layout(view.sources[0][1])
    sizes = view.sizes or ()
    offset = address(view, [0] * len(sizes))
    strides: list[Index | None] = []
    for axis, size in enumerate(sizes):
        following = address(view, [int(other == axis) for other in range(len(sizes))])
        strides.append(None if following is None or offset is None or size == 1 else following - offset)
    return offset, strides
