"""What the analysis of accesses finds."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from memlint.ir import Operation


class AccessKind(Enum):
    OUT_OF_BOUNDS = auto()
    UNINITIALIZED_READ = auto()
    WRITE_TO_CONSTANT = auto()


class Act(Enum):
    """What the faulty op does."""

    READS = auto()
    WRITES = auto()
    VIEWS = auto()
    ASKS_SIZE = auto()
    # It copies unwritten elements to memory that outlives the function.
    HANDS_OUT = auto()
    # It needs this to be a certain number.
    NEEDS_SIZE = auto()
    NEEDS_RANK = auto()
    NEEDS_STRIDE = auto()
    NEEDS_OFFSET = auto()


class Trip(NamedTuple):
    loop: Operation
    # From 1.
    number: int
    is_last: bool


class Witness(NamedTuple):
    # The fault happens whenever its op is reached, or whatever sizes the callers choose.
    is_certain: bool
    # A parameter or one of its sizes, with its value.
    inputs: tuple[tuple[str, int | bool], ...]
    trips: tuple[Trip, ...]


class AccessFault(NamedTuple):
    kind: AccessKind
    act: Act
    op: Operation
    # The calls that lead to it, from the outermost.
    calls: tuple[Operation, ...]
    witness: Witness
    # The op's operand, and the buffer that it is a view of.
    name: str
    buffer: str
    # What made the buffer; None for a parameter.
    allocation: Operation | None
    views: tuple[Operation, ...]
    # The indices of an unwritten element. Otherwise one number, at odds with `limit`.
    element: tuple[int, ...] = ()
    limit: int = 0
    # Of the operand; None if it has just one, or its elements are counted in a row.
    dimension: int | None = None
    # The ops that copied the unwritten element, or the constant's definition.
    sources: tuple[Operation, ...] = ()
    # Nothing uses the op's result, so any pass may drop it.
    is_dead: bool = False


class Reason(NamedTuple):
    kind: str
    text: str


@dataclass
class Accesses:
    """An access is an op that reads or writes elements of a memref."""

    faults: list[AccessFault] = field(default_factory=list)
    proved: int = 0
    faulty: int = 0
    undecided: dict[Operation, Reason] = field(default_factory=dict)

    def of_kind(self, kind: AccessKind) -> list[AccessFault]:
        return [fault for fault in self.faults if fault.kind is kind]
