"""Saving and restoring the stack pointer, which releases the stack memory allocated in between."""

from bisect import bisect_left
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from memlint.core.graph import Term
from memlint.core.steps import LeaveScope
from memlint.ir import Operation, Value, walk
from memlint.lower.builder import Builder
from memlint.lower.memory.cells import Cells
from memlint.lower.memory.roots import Root
from memlint.lower.variables import Version


class _Saved(NamedTuple):
    stack: list[Term]
    depth: int
    memory: Version[Root] | None


class StackPointers:
    def __init__(self, build: Builder, cells: Cells) -> None:
        self.build = build
        self.cells = cells
        self._saved: dict[Term, _Saved] = {}

    def save(self, pointer: Value) -> None:
        build = self.build
        self._saved[build.terms.of(pointer)] = _Saved(build.stack, len(build.stack), build.memory.version)

    def restore(self, op: Operation, pointer: Value) -> None:
        build = self.build
        saved = self._saved.get(build.terms.of(pointer))
        released = build.stack[saved.depth if saved else 0 :]
        # Where it is not known which pointer is restored, none of the memory is said to pile up.
        build.flow.restored.update(released)
        if saved and saved.stack is build.stack and released:
            is_harmless = not build.watches_uses and self._leaves_no_trace(op, saved, released)
            build.emit(LeaveScope(op, released, []))
            build.watches_uses = not is_harmless

    def _leaves_no_trace(self, restore: Operation, saved: _Saved, released: list[Term]) -> bool:
        """No value and no cell can lead to the memory afterwards, as around each lowered `memref.copy`."""
        own = set(map(self.cells.root_of, released))
        others = (root for root in self.build.memory.written_since(saved.memory) if root not in own)
        return restore in self._closed and not any(root.pointers for root in others)

    @cached_property
    def _closed(self) -> set[Operation]:
        """The restores after which no value is used that their block has defined since the save."""
        program, function = self.build.program, self.build.function
        groups = (ops for ops in program.notable_ops(function) if program.effects(ops[0]).stack_pointer)
        ends: dict[Value, Operation] = {}
        for restore in sorted((op for ops in groups for op in ops), key=attrgetter("start"), reverse=True):
            save = restore.operands[0].owner if restore.operands else None
            if isinstance(save, Operation) and save.block is restore.block:
                ops = save.block.operations
                first, last = (bisect_left(ops, it.start, key=attrgetter("start")) for it in (save, restore))
                ends |= {result: restore for op in ops[first:last] for result in op.results}
        closed, is_apart = set(ends.values()), set(ends).isdisjoint
        for user in [op for op in walk([function.body]) if not is_apart(op.operands)]:
            for restore in filter(None, map(ends.get, user.operands)):
                if user.block is not restore.block or user.start > restore.start:
                    closed.discard(restore)
        return closed
