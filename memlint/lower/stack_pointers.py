"""Saving and restoring the stack pointer, which releases the stack memory allocated in between."""

from typing import NamedTuple

from memlint.core.graph import Term
from memlint.core.steps import LeaveScope
from memlint.ir import Operation, Value
from memlint.lower.builder import Builder


class _Saved(NamedTuple):
    stack: list[Term]
    depth: int


class StackPointers:
    def __init__(self, build: Builder) -> None:
        self.build = build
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
