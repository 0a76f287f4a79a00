"""What happens in a node. Each step keeps its op, for messages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from memlint.core.graph import Doubt, Node, Term
from memlint.ir import Block, Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import Type


class Storage(StrEnum):
    HEAP = "heap"
    STACK = "stack"
    GLOBAL = "global"
    # Someone else's, or released by the runtime: it may be freed, and need not be.
    BORROWED = "borrowed"
    # It lives while anything refers to it, and a free leaves it alone.
    LASTING = "lasting"
    # What stands where a buffer is due, and is none.
    POISON = "poison"


class Allocate(NamedTuple):
    op: Operation
    term: Term
    storage: Storage
    freed_by: tuple[str, ...] = ()
    # For stack memory: the node that begins the scope whose end gives the memory back.
    released_with: Node | None = None
    # For an allocator that may give null.
    succeeds: Term | None = None
    # That the function owns the buffer is only assumed.
    doubt: Doubt | None = None


class Free(NamedTuple):
    op: Operation
    term: Term
    guard: Term
    deallocator: str
    # The asynchronous ops that have been waited for, in a module that has any.
    waited: Term | None
    operand: Value
    # Whether the pointer lies inside its buffer, where the deallocator needs the start.
    is_interior: Term | None = None


class Use(NamedTuple):
    op: Operation
    term: Term
    operand: Value
    # It may write elements for which there is no `Store`.
    may_write: bool = True
    # It touches nothing unless this flag is true.
    guard: Term | None = None


class Compare(NamedTuple):
    """Once the buffer is freed, the other one may have its address."""

    op: Operation
    term: Term
    other: Term


class AsyncUse(NamedTuple):
    """The use may still be going on until `token` has been waited for."""

    op: Operation
    term: Term
    token: Term


class Keep(NamedTuple):
    """Someone else is now responsible for the buffer or, if not `surely`, may be."""

    op: Operation
    term: Term
    surely: bool
    # Why it is not followed any further.
    doubt: Doubt | None = None


class Assume(NamedTuple):
    """The process ends unless the flag is true."""

    op: Operation
    term: Term


@dataclass(eq=False, slots=True)
class Call:
    """`args` and `results` are as the callee's `Interface` lists them."""

    op: Operation
    callee: Function
    args: list[Term]
    results: list[Term]
    arg_types: Sequence[Type | None]
    result_types: Sequence[Type | None]
    waited: Term | None
    # The dynamic sizes of the memrefs among `args`, by position and dimension.
    extents: dict[tuple[int, int], Term]
    # The callee takes one object for two, so what it reads from them may be wrong.
    has_aliases: bool = False


class Return(NamedTuple):
    op: Operation
    # As the function's `Interface` lists them.
    terms: list[Term]
    waited: Term | None = None


class LeaveScope(NamedTuple):
    """The stack memory of `allocations` dies, as `yielded` leave the region."""

    op: Operation
    allocations: list[Term]
    yielded: list[Term]
    waited: Term | None = None


class EnterUnknown(NamedTuple):
    op: Operation


class LeaveUnknown(NamedTuple):
    """Nobody knows how often the region ran, so what it freed is neither leaked nor surely freed outside."""

    op: Operation
    is_last: bool


class Observe(NamedTuple):
    """Answers a `Probe`, and changes nothing."""

    op: Operation
    block: Block
    position: int
    buffers: dict[Value, Term]
    flags: dict[Value, Term]
    # If the probe asks for them, the conditions of the next op's ways.
    ways: list[Term]
    waited: Term | None
