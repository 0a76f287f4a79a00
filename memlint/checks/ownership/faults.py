"""The faults that the analysis finds, with all that is needed to explain them and no diagram."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from memlint.core.flow import Flow
from memlint.core.graph import Doubt, Wording
from memlint.core.steps import Storage
from memlint.findings import Assumes
from memlint.ir import Block, Operation, Problem, Value
from memlint.ir.functions import Function
from memlint.ir.types import Type

_OF_CONDITIONS = (Assumes.CONDITIONS, Assumes.MEMORY, Assumes.COARSE)


class FaultKind(Enum):
    LEAK = auto()
    DOUBLE_FREE = auto()
    USE_AFTER_FREE = auto()
    RACE = auto()  # a free that is not ordered after an asynchronous use
    INVALID_FREE = auto()
    MISMATCHED_FREE = auto()
    STACK_ESCAPE = auto()
    STACK_GROWTH = auto()
    FREES_ARGUMENT = auto()
    RETURNS_BORROWED = auto()


class Referent(NamedTuple):
    name: str
    storage: Storage
    # The allocation, or the call that returned the buffer; None for a function's argument.
    op: Operation | None
    # For a call: the ops in callees that may have made the buffer.
    origins: tuple[Operation, ...] = ()
    freed_by: tuple[str, ...] = ()


class Fault(NamedTuple):
    kind: FaultKind
    function: Function
    op: Operation
    # What `op` calls the buffer.
    name: str
    buffer: Referent
    # The clauses under which it happens, such as "%c is true".
    witness: tuple[str, ...] = ()
    # The free that goes before, or for a race the one that comes too early, after the calls that lead to it.
    freed_at: tuple[Operation, ...] = ()
    # The calls that lead to `function`, outermost first, if the fault depends on them.
    calls: tuple[Operation, ...] = ()
    # For a leak: the terminator after which nothing refers to the buffer, or the op whose region ends.
    lost_at: Operation | None = None
    # With any, the fault is not certain.
    doubts: tuple[Doubt, ...] = ()
    # For a leak: the functions without a body that get the buffer, and by convention only borrow it.
    borrowers: tuple[str, ...] = ()
    # For an invalid free: the pointer lies within the buffer, not at its start.
    is_interior: bool = False
    # The branches that hand the buffer to the block of `op`, if others hand it something else.
    passed_at: tuple[Operation, ...] = ()
    # The witness as data: each condition in `function`, and whether it holds.
    decisions: tuple[tuple[Wording | str, bool], ...] = ()

    @property
    def is_unconfirmed(self) -> bool:
        """It waits for nothing but its conditions."""
        return bool(self.doubts) and all(it.kind in _OF_CONDITIONS for it in self.doubts)

    @property
    def is_suspicion(self) -> bool:
        """It is counted, and not reported."""
        return any(doubt.kind is Assumes.COARSE for doubt in self.doubts)


class Lookups(NamedTuple):
    """What the check has to be told of the ops that its steps and terms keep."""

    line_of: Callable[[int], int]
    function_of: Callable[[Operation], Function]
    type_of: Callable[[Value], Type | None]
    # What the source program calls a value, and the variable that a new buffer is put in.
    display_name: Callable[[Value], str]
    buffer_name: Callable[[Value], str]
    # The global that an op names.
    symbol: Callable[[Operation], str]
    # Some allocator asks for this deallocator.
    is_partner: Callable[[str], bool]
    # The branches among some blocks to that of an argument, each with what it passes.
    passed_to: Callable[[Value, Block, Iterable[Block]], list[tuple[Operation, Value]]]


class Allocations(NamedTuple):
    """Each allocation is counted once."""

    proved: list[Operation]
    faulty: list[Operation]
    unfollowed: dict[Operation, Doubt]


@dataclass
class Analysis:
    faults: list[Fault] = field(default_factory=list)
    invalid: list[Problem] = field(default_factory=list)
    # The functions that were given up on, each with the reason.
    incomplete: list[tuple[Function, str]] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    # The functions that free something, themselves or through a call.
    freeing: set[Function] = field(default_factory=set)
    unknown_ops: Counter[str] = field(default_factory=Counter)
    coverage: Allocations = field(default_factory=lambda: Allocations([], [], {}))
    # Unknown ops, and calls of functions that no table describes, whose names suggest allocation or release.
    look_alikes: list[Operation] = field(default_factory=list)
    # The functions that may free or keep a buffer that they are passed.
    takers: list[Function] = field(default_factory=list)
    # The functions that their budget has forced down the ladder, and the faults that they leave possible.
    coarse: list[Function] = field(default_factory=list)
    suspicions: list[Fault] = field(default_factory=list)
    # The core of each function that it needed, for the other checks.
    flows: dict[Function, Flow] = field(default_factory=dict)
    # For each function that was run: the buffers that an operand may refer to, on any path.
    referents: dict[Function, Callable[[Value], list[Referent]]] = field(default_factory=dict)

    def buffers_in(self, function: Function, value: Value) -> list[Referent]:
        return self.referents[function](value) if function in self.referents else []

    def of_kind(self, *kinds: FaultKind) -> list[Fault]:
        return [fault for fault in self.faults if fault.kind in kinds]
