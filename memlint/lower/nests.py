"""Folds the loops that only move data. Models repeat a few of them, so most are never lowered."""

from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memlint.core.accesses import Nest
from memlint.core.graph import Kind, Schedule, Term, origins
from memlint.dialects.effects import ViewKind
from memlint.ir import Block, Operation, Value
from memlint.ir.statement import Statement
from memlint.ir.types import Tensor, is_scalar
from memlint.lower.builder import Builder

# Lowers ops or blocks anew, given the terms of the values that they take from outside.
Unfold = Callable[[dict[Value, Term]], Schedule]


class _Scan(NamedTuple):
    # Each statement, with a number for each value that it takes.
    shape: tuple[Hashable, ...]
    ops: list[Operation]
    taken: list[Value]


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
        self._shapes: dict[Hashable, object] = {}
        self._is_member: dict[Statement, bool] = {}

    def fold(
        self, first: Operation, ops: Sequence[Operation], blocks: Sequence[Block], unfold: Unfold
    ) -> bool:
        """Says whether it could. Then ownership has no need to look inside."""
        build, terms = self.build, self.build.terms
        if build.loop or build.is_unfolded or build.program.is_inspected or build.program.features.has_tokens:
            return False
        shape, ops, taken = self._scan(first, ops, blocks)
        args = []
        for value in taken:
            term, type_ = terms.of(value), terms.type_of(value)
            # The sizes of a tensor are traced to ops outside the nest.
            if (
                value in self.loaded
                or type(type_) is Tensor
                or not (is_scalar(type_) or self._is_alive(term))
            ):
                return False
            args.append((term, type_))
        build.emit(
            Nest(first, self._shapes.setdefault(shape, object()), args, ops, _Unfolding(unfold, taken, args))
        )
        return True

    def _is_alive(self, pointer: Term) -> bool:
        build = self.build
        if pointer.kind is Kind.AGGREGATE:
            return False
        for origin in origins([pointer]) if pointer.options() else [pointer]:
            is_given = origin.kind is Kind.PARAMETER and not build.program.calls.callers[build.function]
            if origin in build.released or not (is_given or origin in build.flow.allocations):
                return False
        return True

    def _scan(self, first: Operation, own: Sequence[Operation], blocks: Sequence[Block]) -> _Scan:
        shape: list[Hashable] = []
        numbers: dict[Value | Block, Hashable] = {}
        ops, taken, is_member = list[Operation](), list[Value](), self._is_member

        def from_outside(value: Value) -> Hashable:
            owner = value.owner
            if type(owner) is Operation and self.build.terms.is_constant(owner):
                return numbers.setdefault(value, owner.head)
            taken.append(value)
            return numbers.setdefault(value, -len(taken))

        def scan_blocks(blocks: Sequence[Block]) -> None:
            for block in blocks:
                numbers[block] = len(numbers)
                for argument in block.arguments:
                    numbers[argument] = len(numbers)
                shape.append(len(block.arguments))
            for block in blocks:
                scan(block.operations)

        def scan(some: Sequence[Operation]) -> None:
            ops.extend(some)
            for op in some:
                head = op.head
                if head not in is_member:
                    is_member[head] = self.build.program.effects(op).view is ViewKind.MEMBER
                # Of a descriptor, only the members that are asked for are taken.
                if is_member[head] and op.operands and op.operands[0] not in numbers:
                    shape.extend(map(from_outside, op.results))
                    continue
                shape.append(head)
                for value in op.operands:
                    shape.append(numbers[value] if value in numbers else from_outside(value))
                for value in op.results:
                    numbers[value] = len(numbers)
                if op.successors:
                    shape.extend(map(numbers.get, op.successors))
                for region in op.regions:
                    scan_blocks(region.blocks)
                    shape.append(op.tail)

        # A loop of blocks takes what its header's arguments begin as.
        taken += first.block.arguments if blocks else ()
        scan(own)
        scan_blocks(blocks)
        return _Scan(tuple(shape), ops, taken)
