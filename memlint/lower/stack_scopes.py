"""Stack memory that dies before its function returns: at a marker, or when the stack pointer is restored."""

from collections.abc import Iterator
from typing import NamedTuple

from memlint.core.graph import Kind, Term, unfollowed
from memlint.core.steps import Allocate, Keep, LeaveScope, Storage, Use
from memlint.ir import Operation, Value
from memlint.lower.builder import Builder
from memlint.lower.memory.cells import Cells
from memlint.lower.memory.roots import Root
from memlint.lower.projection import select


class _Saved(NamedTuple):
    stack: list[Term]
    depth: int


class StackScopes:
    def __init__(self, build: Builder, cells: Cells) -> None:
        self.build = build
        self.cells = cells
        # Each slot that a marker ends, with that marker and its allocation.
        self._marked: dict[Root, tuple[Operation, Allocate]] = {}
        self._saved: dict[Term, _Saved] = {}

    def save(self, pointer: Value) -> None:
        build = self.build
        self._saved[build.terms.of(pointer)] = _Saved(build.stack, len(build.stack))

    def restore(self, op: Operation, pointer: Value) -> None:
        build = self.build
        saved = self._saved.get(build.terms.of(pointer))
        released = build.stack[saved.depth if saved else 0 :]
        # Where it is not known which pointer is restored, none of the memory is said to pile up.
        build.flow.restored.update(released)
        if saved and saved.stack is build.stack and released:
            build.emit(LeaveScope(op, released, []))

    def mark(self, op: Operation, slot: Term, has_ended: bool) -> None:
        flow = self.build.flow
        allocation = flow.allocations.get(slot)
        if allocation and allocation.storage is Storage.STACK and (root := self.cells.root_of(slot)):
            if has_ended or root not in self._marked:
                self._marked[root] = op, allocation
            if has_ended:
                self.build.released.add(slot)
            self.cells.write(self._ended(root), 0, flow.true if has_ended else flow.false)

    def note_use(self, op: Operation, pointer: Term, operand: Value) -> None:
        """A slot can come alive again, and a buffer cannot. So a dead one stands in for it at this use."""
        build = self.build
        for marker, allocation, is_dead in self._dead_slots(pointer):
            stand_in = Term(Kind.DEFINED, build.node, value=allocation.term.value)
            build.flow.allocations[stand_in] = allocation._replace(term=stand_in, released_with=None)
            build.emit(build.flow.allocations[stand_in])
            build.emit(LeaveScope(marker, [stand_in], []))
            build.emit(Use(op, select(is_dead, stand_in, build.flow.nothing, build.node), operand, False))

    def note_passing(self, call: Operation, pointer: Term) -> None:
        """No summary says whether the callee uses it."""
        for _, allocation, _ in self._dead_slots(pointer):
            doubt = unfollowed(call)
            self.build.flow.unfollowed.append(Keep(call, allocation.term, False, doubt))

    def _dead_slots(self, pointer: Term) -> Iterator[tuple[Operation, Allocate, Term]]:
        for root in list(self.cells.places(pointer)) if self._marked else ():
            has_ended = self.cells.read(self._ended(root), 0, None) if root in self._marked else None
            if has_ended and not (has_ended.kind is Kind.NOTHING or has_ended.is_constant(False)):
                yield (
                    *self._marked[root],
                    self.build.term(Kind.AND, has_ended, self.cells.leads_into(pointer, root)),
                )

    def _ended(self, root: Root) -> Root:
        return self.cells.shadow((root, "ended"), root.home)
