"""What the analysis of accesses finds."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from memlint.checks.races.faults import Race
from memlint.core.accesses import Act
from memlint.ir import Operation, Value


class AccessKind(Enum):
    OUT_OF_BOUNDS = auto()
    UNINITIALIZED_READ = auto()
    WRITE_TO_CONSTANT = auto()
    NULL_DEREFERENCE = auto()


class Verdict(IntEnum):
    PROVED = 0
    UNDECIDED = 1
    TOO_COMPLEX = 2
    FAULTY = 3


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
    # The way to the op hangs on an unknown.
    may_be_dead: bool = False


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
    # Of an array with bounds of its own: the lower one in that dimension, and the rank.
    bounds: tuple[int, int] | None = None
    # Its elements and its limit count bytes.
    is_in_bytes: bool = False
    # The value whose op overflows on the way to the index.
    wraps_at: Value | None = None
    # The first access through the faulty view.
    used_at: Operation | None = None
    # The hardware drops the write.
    is_dropped: bool = False


OPEN_BECAUSE = {
    "unknown-index": "an index is not known",
    "unknown-size": "the size of the memory is not known",
    "unknown-condition": "it hangs on a mask or a condition that is not known",
    "unknown-view": "its view is not known to lie inside its buffer",
    "unknown-elements": "no table says which elements the op touches",
    "may-be-null": "it is not known whether the variable is present, allocated or associated",
    "unknown-writes": "it is not known whether what it reads has been written",
    "unknown-memory": "it is not known which buffer a pointer or a memref leads to",
    "unknown-threads": "it is not known which threads get to an op",
    "unknown-order": "something that is not followed may order two accesses",
    "unknown-grid": "the size of the grid is not stated",
    "unknown-call": "it calls a function that was not followed",
    "too-complex": "it is past a limit of the analysis, or needs islpy",
}


class Reason(NamedTuple):
    """Why an access is not decided."""

    kind: str
    # What is not known.
    value: Value | None


@dataclass
class Tally:
    proved: int = 0
    faulty: int = 0
    undecided: dict[Operation, Reason] = field(default_factory=dict)


@dataclass
class Accesses:
    faults: list[AccessFault] = field(default_factory=list)
    # Of the ops that touch memory: whether they stay inside it, and whether what they read is written.
    bounds: Tally = field(default_factory=Tally)
    reads: Tally = field(default_factory=Tally)
    races: list[Race] = field(default_factory=list)
    # Of the parallel loops, launches and tasks.
    regions: Tally = field(default_factory=Tally)

    def of_kind(self, kind: AccessKind) -> list[AccessFault]:
        return [fault for fault in self.faults if fault.kind is kind]
