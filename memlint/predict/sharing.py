"""Whether a buffer and its clone may share one allocation, as far as their contents go.

They may if both are local, neither escapes, and both are only read while both are alive. Each use must be one
that is known to be harmless: any other lets the buffer escape.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain

from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, ViewKind
from memlint.dialects.keys import select
from memlint.graphs.functions import Program
from memlint.graphs.regions import region_graph
from memlint.ir import Operation, Region, Value
from memlint.ir.types import MemRef, is_scalar
from memlint.predict.inventory import viewed

_SEQUENTIAL = (Control.IF, Control.SWITCH, Control.AFFINE_IF, Control.FOR, Control.AFFINE_FOR)
_MEASURES = (Computes.DIMENSION, Computes.RANK)


class Handling(IntEnum):
    """The most that an op may do to a buffer."""

    READS = 0
    CHANGES = 1
    ESCAPES = 2


class Sharing:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._contacts: dict[Value, list[tuple[Operation, Handling]]] = {}

    def is_unnoticed(self, clone: Operation, free: Operation) -> bool:
        """The free stands after the clone in its region, and ends the life of one of the two buffers."""
        source = viewed(self.program, clone.operands[0])
        if not isinstance(maker := source.owner, Operation):
            return False
        effects = self.program.effects(maker)
        is_new = source in select(maker.results, effects.allocates) and not effects.borrows
        if not (is_new and effects.storage in (Storage.HEAP, Storage.STACK)):
            return False
        # An escape after the free is harmless, unless it came on an earlier trip or shows the address.
        region = maker.block.region
        may_escape_later = not self.program.features.has_addresses and (
            maker.block is clone.block
            or (region is clone.block.region and self.program.blocks(region).goes_forward)
        )
        # Other threads may be anywhere in an op that is not known to run alone.
        start, end, outer = clone.start, free.start, clone
        while outer.block.region is not region and outer.parent:
            outer = outer.parent
            if self.program.effects(outer).control not in _SEQUENTIAL:
                start, end = outer.start, outer.end
        # A block further down may be reached without the free.
        blocks = self.program.blocks(clone.block.region)
        is_sure = free.block is clone.block or free.block in blocks.spine.get(free.block, ())

        def is_noticed(op: Operation, contact: Handling) -> bool:
            if op.start >= end:
                is_after_free = is_sure or op.block is free.block
                return not is_after_free or (contact is Handling.ESCAPES and not may_escape_later)
            return contact is Handling.ESCAPES or start < op.start

        uses = chain(self._disturbances(source), self._disturbances(clone.results[0]))
        is_harmless = not any(is_noticed(op, contact) for op, contact in uses if op is not free)
        return is_harmless and self._runs_in_turn(clone, region)

    def _disturbances(self, buffer: Value) -> list[tuple[Operation, Handling]]:
        """The uses of the buffer and its views that may do more than read it."""
        if buffer not in self._contacts and (owner := buffer.owner):
            # In place first, for a recursion that comes back to it.
            self._contacts[buffer] = [(user, Handling.ESCAPES) for user in buffer.users]
            region = (owner.block if isinstance(owner, Operation) else owner).region
            self._contacts[buffer] = [it for it in self._uses(buffer, region) if it[1] is not Handling.READS]
        return self._contacts[buffer]

    def _uses(self, buffer: Value, region: Region) -> Iterator[tuple[Operation, Handling]]:
        views = [buffer]
        for view in views:
            for user in view.users:
                if self._is_view(user, view):
                    views += user.results[:1] if user.results[0] is not buffer else ()
                elif self._runs_in_turn(user, region):
                    yield user, self._contact(user, view)
                else:
                    yield user, Handling.ESCAPES

    def _is_view(self, op: Operation, buffer: Value) -> bool:
        effects = self.program.effects(op)
        return (
            [*select(op.operands, effects.aliases)] == [buffer]
            and effects.view in (ViewKind.BUFFER, ViewKind.CAST, ViewKind.SHIFTED)
            and not effects.writes
            and [type(self.program.type_of(it)) for it in op.results] == [MemRef]
        )

    def _runs_in_turn(self, op: Operation | None, region: Region) -> bool:
        """Neither the op nor one around it, within the region, is asynchronous or unknown."""
        while op:
            it = self.program.behaviour(op)
            is_deferred = select(op.results, it.token) or it.signals or it.queued or it.lingers
            if is_deferred or it.unknown or (op.regions and not region_graph(op, it)):
                return False
            op = None if op.block.region is region else op.parent
        return True

    def _contact(self, op: Operation, buffer: Value) -> Handling:
        program, effects = self.program, self.program.behaviour(op)
        if effects.control is Control.CALL and (callee := program.callee(op)):
            parameters = callee.body.blocks[0].arguments
            if callee.is_damaged or len(parameters) != len(op.operands):
                return Handling.ESCAPES
            passed = (it for it, operand in zip(parameters, op.operands, strict=True) if operand is buffer)
            return max((how for it in passed for _, how in self._disturbances(it)), default=Handling.READS)
        if effects.frees_unless_retained:
            return Handling.CHANGES
        types = (type_ for it in op.operands if not is_scalar(type_ := program.type_of(it)))
        # Only numbers come out of it, and nothing that it is given can hold a reference.
        is_closed = all(isinstance(it, MemRef) and is_scalar(it.element) for it in types) and all(
            is_scalar(program.type_of(it)) or it in select(op.results, effects.allocates) for it in op.results
        )
        if not is_closed or effects.keeps or effects.may_keep or effects.borrows or effects.passes:
            return Handling.ESCAPES
        outputs = spelling.inputs_and_outputs(op)[1] if effects.writes and not op.head.generic else ()
        if buffer in (*(outputs or select(op.operands, effects.writes)), *select(op.operands, effects.frees)):
            return Handling.CHANGES
        is_read = buffer in select(op.operands, effects.reads) or effects.clones
        return Handling.READS if is_read or effects.computes in _MEASURES else Handling.ESCAPES
