"""Folds the loops that only move data. Models repeat a few of them, so most are never lowered."""

from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass

from memlint.core.accesses import Nest
from memlint.core.graph import Kind, Schedule, Term, origins
from memlint.ir import Operation, Value
from memlint.ir.types import Tensor, is_scalar
from memlint.lower.builder import Builder
from memlint.lower.fragments import Fragment

# Lowers ops or blocks anew, given the terms of the values that they take from outside.
Unfold = Callable[[dict[Value, Term]], Schedule]


@dataclass(eq=False)
class _Unfolding:
    """Lowers a nest when it is first asked to."""

    unfold: Unfold
    taken: Sequence[Value]
    args: Sequence[tuple[Term, object]]
    schedule: Schedule | None = None

    def __call__(self) -> Schedule:
        if self.schedule is None:
            self.schedule = self.unfold({it: arg[0] for it, arg in zip(self.taken, self.args, strict=True)})
        return self.schedule


class Nests:
    def __init__(self, build: Builder, loaded: Container[Value]) -> None:
        self.build = build
        self.loaded = loaded
        # Each stands for a long tuple, which is then hashed but once.
        self.shapes: dict[Hashable, object] = {}

    @property
    def are_wanted(self) -> bool:
        build = self.build
        return not (
            build.loop or build.is_unfolded or build.program.is_inspected or build.program.features.has_tokens
        )

    def can_take(self, value: Value) -> bool:
        """Then ownership has no need to look at what a nest does with it."""
        term, type_ = self.build.terms.of(value), self.build.program.type_of(value)
        # The sizes of a tensor are traced to ops outside the nest.
        if value in self.loaded or type(type_) is Tensor or term.kind in _OPAQUE:
            return False
        return is_scalar(type_) or all(map(self._is_alive, origins([term])))

    def _is_alive(self, buffer: Term) -> bool:
        build = self.build
        is_given = buffer.kind is Kind.PARAMETER and not build.program.calls.callers[build.function]
        return buffer not in build.released and (is_given or buffer in build.flow.allocations)

    def fold(self, first: Operation, fragment: Fragment, unfold: Unfold) -> bool:
        """Says whether it could."""
        if can_fold := all(map(self.can_take, fragment.taken)):
            self.emit(first, tuple(fragment.shape), fragment.ops, fragment.taken, unfold)
        return can_fold

    def emit(
        self, first: Operation, shape: Hashable, ops: list[Operation], taken: list[Value], unfold: Unfold
    ) -> None:
        terms = self.build.terms
        args = [(terms.of(value), terms.type_of(value)) for value in taken]
        shape = self.shapes.setdefault(shape, object())
        self.build.emit(Nest(first, shape, args, ops, _Unfolding(unfold, taken, args)))


_OPAQUE = (Kind.AGGREGATE, Kind.ADDRESS)
