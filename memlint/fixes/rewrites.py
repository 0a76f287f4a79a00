"""What planning hands to editing: changes to the IR, and the new flags that those need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from memlint.checks.ownership.faults import Fault
from memlint.ir import Block, Operation, Value
from memlint.ir.functions import Function

# What receives values: a block as its arguments, or an op as its results.
Target = Block | Operation


def values_of(target: Target) -> Sequence[Value]:
    return target.arguments if isinstance(target, Block) else target.results


class Point(NamedTuple):
    """Just before the op at a position or, with a `way`, on one of the ways out of that op."""

    block: Block
    position: int
    way: int | None = None

    @property
    def op(self) -> Operation | None:
        return self.block.operations[self.position] if self.position < len(self.block.operations) else None

    @property
    def before(self) -> Point:
        return Point(self.block, self.position)

    @property
    def after(self) -> Point:
        return Point(self.block, self.position + 1)


# Flags


class FlagOperator(Enum):
    NOT = auto()
    AND = auto()
    OR = auto()
    SELECT = auto()
    ADDRESS = auto()  # of a memref; the only one that gives no flag
    SAME = auto()
    DIFFERENT = auto()


@dataclass(frozen=True, eq=False)
class Computed:
    """A new op."""

    operator: FlagOperator
    operands: tuple[Flag, ...]
    point: Point
    # The buffer that it is about, and is named after.
    subject: Value


@dataclass(eq=False)
class Phi:
    """A new flag that is passed along with other values, to become an argument or a result."""

    subject: Value
    targets: list[Target]
    # Asked for later, since around a loop they depend on the phi itself.
    find_inputs: Callable[[], dict[Point, Flag]]
    # Set if it is a function's new result. The targets are then its calls.
    function: Function | None = None

    @cached_property
    def inputs(self) -> dict[Point, Flag]:
        return self.find_inputs()


class Received(NamedTuple):
    phi: Phi
    target: Target


Flag = bool | Value | Computed | Received


def definitions(flags: Iterable[Flag], seen: set[Computed | Phi]) -> Iterator[Computed | Phi]:
    """All that the flags need and is not yet `seen`, each op after those that it uses."""
    roots = list(flags)[::-1]
    while roots:
        stack: list[tuple[Flag, bool]] = [(roots.pop(), False)]
        while stack:
            flag, is_ready = stack.pop()
            if isinstance(flag, Received) and flag.phi not in seen:
                seen.add(flag.phi)
                yield flag.phi
                roots += reversed(flag.phi.inputs.values())
            elif isinstance(flag, Computed) and flag not in seen:
                if is_ready:
                    seen.add(flag)
                    yield flag
                else:
                    stack += [(flag, True), *((operand, False) for operand in reversed(flag.operands))]


# Rewrites


class InsertFree(NamedTuple):
    point: Point
    value: Value
    # An op's name, or a function's as "@name".
    deallocator: str
    guard: Flag = True


class Erase(NamedTuple):
    op: Operation


class Bypass(NamedTuple):
    """The op's users get its operand, through a cast if the types differ."""

    op: Operation


class MoveToHeap(NamedTuple):
    op: Operation


class KeepEntries(NamedTuple):
    """Of the memrefs that a `bufferization.dealloc` lists, only these stay."""

    op: Operation
    positions: list[int]


Rewrite = InsertFree | Erase | Bypass | MoveToHeap | KeepEntries

# The kind of a finding's subject, and the offset of its op.
Defect = tuple[str, int]


def defect_of(fault: Fault) -> Defect:
    return fault.kind.name, fault.op.start


class Repair(NamedTuple):
    """The rewrites that together end some defects of one function."""

    function: Function
    defects: list[Defect]
    title: str
    rewrites: Sequence[Rewrite]
    # Without rewrites: what stays, and why.
    excuses: Sequence[str] = ()
    # It rests on an assumption that the findings do not name.
    is_unsafe: bool = False


def located(name: str, function: Function) -> str:
    return f"{name} in {function.name}" if function.name else name
