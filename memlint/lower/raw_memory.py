"""Loads, stores, copies and fills through pointers, which count in bytes."""

from collections.abc import Sequence

from memlint.core.accesses import Access, Operand
from memlint.core.graph import Kind, Term
from memlint.dialects import spelling
from memlint.dialects.effects import Effects
from memlint.dialects.indexing import Indexing, Lanes, Moves, Part
from memlint.dialects.keys import select
from memlint.ir import Operation, Value
from memlint.ir.types import Integer, Pointer, Type, Vector, vector_row
from memlint.lower import arithmetic
from memlint.lower.addressing import moved_type
from memlint.lower.elements import Elements
from memlint.lower.lanes import LaneReader
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.pointers import INDEX, split

_MAX_RANK = 16
_POINTER, _BYTE = Pointer("", None), Integer("i8", 8)


class RawMemory:
    def __init__(self, elements: Elements, memory: Memory) -> None:
        self.memory = memory
        self.elements = elements
        self.build = elements.build
        self.terms = elements.terms

    def move(self, op: Operation, indexing: Indexing) -> None:
        operands, terms = dict(zip(indexing.roles, op.operands, strict=False)), self.terms
        moved = operands.get(Part.VALUE) or next(iter(op.results), None)
        if not (moved and (pointer := operands.get(Part.POINTER))):
            return
        type_ = terms.type_of(moved) or moved_type(terms.program, op)
        reader, lanes = LaneReader(terms, self.build.node), list[Term]()
        if (
            isinstance(type_, Vector)
            and (indexing.lanes or _has_whole_bytes(type_.element))
            and len(type_.shape or ()) == 1
            and not any(type_.scalable)
        ):
            lanes, type_ = self.elements.lanes([terms.constant((type_.shape or [0])[0] or 0)]), type_.element
        stride = None
        if (row := vector_row(type_)) and (stride := terms.target.size_of(row)):
            # Nothing goes to or from the padding between the rows.
            count = (terms.target.size_of(type_) or 0) // stride
            lanes, type_ = self.elements.lanes([terms.constant(count)]), row
        is_gathered = lanes and indexing.lanes is Lanes.GATHERED
        access = self._at(
            op,
            pointer,
            reader.lane(pointer, lanes) if is_gathered else terms.of(pointer),
            not indexing.lanes and Part.MASK not in operands,
        )
        access.is_atomic = spelling.has_flag(op, "atomic", "ordering")
        if (width := self.terms.target.bytes_moved(type_)) and (lanes or not indexing.lanes):
            offset = self.build.flow.false
            if lanes and not is_gathered:
                offset = arithmetic.multiplied(
                    terms, lanes[0], terms.constant(stride or width), self.build.node
                )
            if mask := operands.get(Part.MASK):
                is_packed = indexing.lanes is Lanes.COMPRESSED
                access.mask = self.build.unknown(op) if is_packed else reader.lane(mask, lanes)
            access.indices, access.lanes, access.width = [offset], lanes, width
        self.elements.move(access, indexing.access, operands.get(Part.VALUE))

    def copy_or_fill(self, op: Operation, effects: Effects, operands: Sequence[Value]) -> bool:
        """Says whether it is one on pointers, with a length."""
        values = select(operands, effects.copies or effects.fills)
        if len(values) != 3 or not isinstance(self.terms.type_of(values[0]), Pointer):
            return False
        self._move_bytes(op, values[: 2 if effects.copies else 1], self.terms.of(values[2]))
        return True

    def copy_string(self, op: Operation, operands: Sequence[Value]) -> bool:
        """Says whether the source is a constant, which tells the length."""
        if size := len(operands) == 2 and self._string_size(operands[1]):
            self._move_bytes(op, operands, self.terms.constant(size))
        return bool(size)

    def scan(self, op: Operation, operands: Sequence[Value], touches: Term | None) -> None:
        """How far it goes is followed only in a constant. With a number among them, it may touch nothing."""
        pointers = [it for it in operands if isinstance(self.terms.type_of(it), Pointer)]
        for pointer in pointers if len(pointers) == len(operands) else ():
            access = self._at(op, pointer, self.terms.of(pointer), not touches)
            access.mask = touches
            if size := self._string_size(pointer):
                access.indices, access.width = [self.build.flow.false], size
            self.build.emit(access.as_load())

    def _string_size(self, pointer: Value) -> int:
        """With its terminator; 0 unless it is a constant."""
        cells = self.memory.cells
        match [*cells.places(self.terms.of(pointer)).items()]:
            case [(root, int(start))] if start >= 0 and 0 in (text := cells.table(root, _BYTE)[start:]):
                return text.index(0) + 1
        return 0

    def _move_bytes(self, op: Operation, pointers: Sequence[Value], count: Term) -> None:
        """To the first, from the second if there is one."""
        lanes = self.elements.lanes([count])
        target, *source = (self._at(op, it, self.terms.of(it), count.is_constant(True)) for it in pointers)
        for access in (target, *source):
            access.indices, access.lanes, access.width = lanes, lanes, 1
        if source:
            self.elements.copy(source[0], target)
        else:
            self.elements.move(target, Moves.STORE, None)

    def copy_described(self, op: Operation, operands: Sequence[Value]) -> bool:
        """Says whether constants tell the rank and the size of an element."""
        terms, node = self.terms, self.build.node
        for target in map(terms.of, operands[2:]):
            self.memory.overwrite(op, self._word(op, self._word(op, target, 1, _POINTER), 1, _POINTER))
        if len(operands) != 3 or (each := terms.of(operands[0])).kind is not Kind.CONSTANT:
            return False
        rank = self._word(op, terms.of(operands[1]), 0, INDEX)
        if rank.kind is not Kind.CONSTANT or not 0 <= rank.data <= _MAX_RANK:
            return False
        accesses, lanes = [], list[Term]()
        for operand in operands[1:]:
            descriptor = self._word(op, terms.of(operand), 1, _POINTER)
            offset, *numbers = (self._word(op, descriptor, at, INDEX) for at in range(2, 3 + 2 * rank.data))
            lanes = lanes or self.elements.lanes(numbers[: rank.data])
            for lane, stride in zip(lanes, numbers[rank.data :], strict=True):
                offset = arithmetic.added(
                    terms, offset, arithmetic.multiplied(terms, lane, stride, node), node
                )
            pointer = Operand(self._word(op, descriptor, 1, _POINTER), operand, None)
            accesses.append(
                Access(
                    op, pointer, [arithmetic.multiplied(terms, offset, each, node)], lanes, width=each.data
                )
            )
        self.elements.copy(*accesses)
        return True

    def _word(self, op: Operation, pointer: Term, position: int, type_: Type) -> Term:
        address = self.terms.pointers.moved(
            pointer, position * self.terms.target.pointer_size, (), self.build.node
        )
        return self.memory.load(op, address, type_)

    def _at(self, op: Operation, value: Value, pointer: Term, is_sure: bool = True) -> Access:
        """If it `is_sure` to touch a byte, a null pointer ends the process."""
        base = split(pointer)[0]
        if is_sure and base in self.build.flow.allocations:
            self.terms.pointers.trusting[base][self.build.node] = op
        return Access(op, Operand(pointer, value, None), None, is_null=self.terms.tested.get(base))


def _has_whole_bytes(element: Type) -> bool:
    """So each lane of a vector has bytes of its own."""
    width = getattr(element, "width", None) or 8
    return width >= 8 and width.bit_count() == 1
