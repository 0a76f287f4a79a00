"""Describes some ops apart from the names of their values, so that code which repeats can be told."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count

from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.dialects.effects import ViewKind
from memlint.ir import Block, Operation, Value
from memlint.lower.relevance import Relevance
from memlint.lower.values import inserted_pointer


class Fragment:
    """Ops with equal shapes do the same, if they are given the same."""

    def __init__(self, relevance: Relevance, since: float = float("inf")) -> None:
        self.relevance = relevance
        self.program = relevance.program
        # Arithmetic from this offset on becomes part of it, where the ops need it.
        self.since = since
        # Each statement, with a number for each value that it takes.
        self.shape: list[Hashable] = []
        self.ops: list[Operation] = []
        self.taken: list[Value] = []
        self._numbers: dict[Value | Block, Hashable] = {}
        self._count = count()

    def add(self, ops: Iterable[Operation]) -> None:
        shape, numbers, known_effects = self.shape, self._numbers, self.program.known_effects
        for op in ops:
            if known_effects[op.head].view is _MEMBER and self._resolves(op):
                continue
            self.ops.append(op)
            shape.append(op.head)
            for value in op.operands:
                shape.append(numbers[value] if value in numbers else self.number(value))
            for value in op.results:
                numbers[value] = next(self._count)
            if op.successors:
                shape += map(numbers.get, op.successors)
            for region in op.regions:
                self.add_blocks(region.blocks)
                shape.append(region.opener)

    def add_blocks(self, blocks: Sequence[Block]) -> None:
        numbers = self._numbers
        for block in blocks:
            numbers[block] = next(self._count)
            for argument in block.arguments:
                numbers[argument] = next(self._count)
            self.shape.append(len(block.arguments))
        for block in blocks:
            self.add(block.operations)

    def number(self, value: Value) -> Hashable:
        if value not in self._numbers and type(op := value.owner) is Operation:
            effects = self.program.effects(op)
            if effects.computes in _CONSTANTS:
                self._numbers[value] = op.head
            elif op.start >= self.since and self.relevance.only_computes(op):
                self.add([op])
        return self._numbers[value] if value in self._numbers else self._take(value)

    def _take(self, value: Value) -> int:
        self.taken.append(value)
        self._numbers[value] = -len(self.taken)
        return -len(self.taken)

    def _resolves(self, extraction: Operation) -> bool:
        """Of a descriptor, only the members that are asked for matter."""
        if len(extraction.operands) != 1 or len(extraction.results) != 1:
            return False
        [aggregate], [member] = extraction.operands, extraction.results
        if spelling.positions(extraction) != (0,) and (pointer := inserted_pointer(self.program, extraction)):
            self._numbers[member] = self.number(pointer)
        elif aggregate not in self._numbers and not self._is_recent(aggregate):
            self._take(member)
        return member in self._numbers

    def _is_recent(self, value: Value) -> bool:
        return type(value.owner) is Operation and value.owner.start >= self.since


_MEMBER, _CONSTANTS = ViewKind.MEMBER, (Computes.CONSTANT, Computes.ZERO)
