"""The steps that say which elements are touched. The check of ownership passes over them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from operator import attrgetter
from typing import NamedTuple

from memlint.core.graph import Node, Schedule, Term
from memlint.ir import Operation, Value
from memlint.ir.types import Shaped, Type


class Act(Enum):
    """What an op does to an operand."""

    READS = auto()
    WRITES = auto()
    VIEWS = auto()
    # It takes the address of an element, and nothing here goes through that.
    POINTS = auto()
    ASKS_SIZE = auto()
    # It copies unwritten elements to memory that outlives the function.
    HANDS_OUT = auto()
    # It needs this to be a certain number.
    NEEDS_SIZE = auto()
    NEEDS_RANK = auto()
    NEEDS_STRIDE = auto()
    NEEDS_OFFSET = auto()

    __hash__ = object.__hash__


class Gives(StrEnum):
    """Results that depend on the loops around the op, or on the lane of a vector."""

    LOOP_INDEX = "loop-index"
    BLOCK_ID = "block-id"
    THREAD_ID = "thread-id"
    GLOBAL_ID = "global-id"
    LANE_ID = "lane-id"
    GRID_SIZE = "grid-size"
    BLOCK_SIZE = "block-size"
    SUBGROUP_SIZE = "subgroup-size"
    VSCALE = "vscale"
    TYPE_SIZE = "type-size"
    LINEARIZED = "linearized"
    DELINEARIZED = "delinearized"
    PREFIX_MASK = "prefix-mask"
    LANE_NUMBERS = "lane-numbers"
    BROADCAST = "broadcast"
    INSERTION = "insertion"
    EXTRACTION = "extraction"
    SHUFFLE = "shuffle"
    INTERLEAVED = "interleaved"
    # The lanes from its `offsets` on, taken out of a vector or put into one.
    SLICE = "slice"
    SLICE_INSERTION = "slice-insertion"
    # Each lane is computed from several, along the dimensions that it lists or that its last map lacks.
    REDUCED = "reduced"
    # A vector of its operands, and the reverse.
    FROM_ELEMENTS = "from-elements"
    TO_ELEMENTS = "to-elements"
    # A memref of the rows of the one vector that its operand holds.
    VECTOR_ROWS = "vector-rows"
    # The lanes of its operand in another shape or order, or its pointers as ones to another type.
    RESHAPED = "reshaped"
    PERMUTED = "permuted"
    RETYPED = "retyped"
    MOVED_POINTERS = "moved-pointers"
    # Of a pointer, sizes and strides.
    DESCRIPTOR = "descriptor"
    # Its operands, which lie in the ranges that it states.
    PROMISED = "promised"


IDS = (Gives.BLOCK_ID, Gives.THREAD_ID, Gives.GLOBAL_ID, Gives.LANE_ID)


class Question(NamedTuple):
    gives: Gives
    axis: int | None


class Reshapes(StrEnum):
    SAME = "same"
    # The same, but with its offset in its pointer.
    REBASED = "rebased"
    SLICE = "slice"
    # A slice with offsets alone, whose sizes are those of its type.
    WINDOW = "window"
    EXPAND = "expand"
    COLLAPSE = "collapse"
    PERMUTE = "permute"
    FLAT = "flat"
    STRIDED = "strided"
    BYTES = "bytes"
    METADATA = "metadata"


class Operand(NamedTuple):
    """A memref, a tensor or a pointer, as an op names it."""

    term: Term
    value: Value
    # None for a pointer.
    type: Shaped | None


class Declare(NamedTuple):
    """The extents of a buffer that has just come to be, and whether it holds anything."""

    op: Operation
    buffer: Operand
    # Each `?` of its type. Of a pointer, the factors of its size in bytes; none if that is not known.
    sizes: Sequence[Term]
    is_blank: bool = False
    # The definition, if it is a global.
    global_: Operation | None = None
    is_constant: bool = False
    # Its op gives it all its elements; or it is memory from outside the function, which has them.
    is_filled: bool = False
    is_bound: bool = False
    # For an allocator that may give null.
    succeeds: Term | None = None


class Renew(NamedTuple):
    """A stack slot comes alive, without what it held before."""

    op: Operation
    slot: Operand


class Reshape(NamedTuple):
    """A view, whose source must have each of its elements."""

    op: Operation
    how: Reshapes
    source: Operand
    view: Operand
    # Those that its kind has. Only a slice has a size for a dimension that it drops.
    offsets: Sequence[Term] = ()
    sizes: Sequence[Term] = ()
    strides: Sequence[Term] = ()
    # The dimensions that a slice keeps, the order of a permutation, or those that each become one.
    axes: Sequence[Sequence[int]] = ()
    # The hardware gives zero for a read past its end, and drops such a write.
    is_checked: bool = False
    is_of_bytes: bool = False


class Demand(NamedTuple):
    """That a number is the size of a dimension or, without one, names a dimension."""

    op: Operation
    operand: Operand
    number: Term
    dimension: int | None = None
    # If one of these has no value, the op does nothing.
    lanes: Sequence[Term] = ()


class Turn(Enum):
    """Of an op whose lanes are trips, each of which reads and then writes. Its steps have all reads first."""

    GOES_ON = auto()
    ENDS = auto()


@dataclass(eq=False, slots=True)
class Access:
    op: Operation
    operand: Operand
    # For each dimension or, of a pointer, one in bytes. None if it is not known which elements are meant.
    indices: Sequence[Term] | None
    # It happens once for each value of these, where the mask is true.
    lanes: Sequence[Term] = ()
    mask: Term | None = None
    # Of a pointer: the bytes from there on. A call through it has none.
    width: int = 0
    # Its lanes may run on from one row into the next.
    runs_on: bool = False
    is_atomic: bool = False
    # Of a pointer: that it is null, if the function has tested for that.
    is_null: Term | None = None
    # The dimensions in which it stays inside if the demands of its op hold.
    demanded: Sequence[int] = ()
    turn: Turn | None = None

    def as_load(self, consumers: Callable[[], Sequence[Consumer]] = tuple) -> Load:
        load = Load(*_FIELDS(self))
        load.consumers = consumers
        return load

    def as_store(self, source: Load | None = None, stored: Sequence[Term] = (), fills: bool = False) -> Store:
        store = Store(*_FIELDS(self))
        store.source, store.stored, store.fills = source, stored, fills
        return store


_FIELDS = attrgetter(*Access.__match_args__)


class Consumer(NamedTuple):
    """Where something is computed from what was loaded."""

    # None for the place of the load.
    node: Node | None
    # The lanes, or the cases, in which it is.
    when: Term | None = None
    # Otherwise some of the bits go on, and it is not known whether they are ever used.
    is_followed: bool = True
    # It may use only some of the lanes or bytes.
    is_vague: bool = False
    # The masked store that it is, if any, and the lane of that store which `when` is about.
    store: Operation | None = None
    lanes: Sequence[Term] = ()


@dataclass(eq=False, slots=True)
class Load(Access):
    # Not those that store it as it is. They are only looked for if the elements may be unwritten.
    consumers: Callable[[], Sequence[Consumer]] = tuple


@dataclass(eq=False, slots=True)
class Store(Access):
    # The load whose lanes it stores as they are, which makes the two a copy.
    source: Load | None = None
    # The op requires that it writes every element.
    fills: bool = False
    # The buffers that it puts into memory.
    stored: Sequence[Term] = ()


class Subscript(NamedTuple):
    number: Term
    lower: Term
    extent: Term
    # The bytes that the whole array lies in, and those of an element.
    storage: tuple[Term, int | None] | None = None


class Designate(NamedTuple):
    """A variable must not be null, and must have these subscripts for each value of the lanes."""

    op: Operation
    variable: Operand
    act: Act
    # That it is null, if the function has tested for that.
    is_null: Term | None
    subscripts: Sequence[Subscript]
    lanes: Sequence[Term]
    # The ops that have picked it out of a larger variable. It is no safer than they are.
    parts: Sequence[Operation]
    # Nothing else decides which elements are meant.
    is_known: bool


class Escape(NamedTuple):
    """From now on, code that is not followed may write to the buffer."""

    op: Operation
    term: Term


class Give(NamedTuple):
    """What the ops after it, and those of callees, get when they ask for their place in a grid."""

    op: Operation
    answers: Mapping[Gives, Sequence[Term]]


@dataclass(eq=False, slots=True)
class Nest:
    """Loops that only move data among buffers which are alive. They are lowered when they are looked into."""

    op: Operation
    # Nests of one shape differ only in `args`.
    shape: Hashable
    args: Sequence[tuple[Term, Type | None]]
    ops: Sequence[Operation]
    lower: Callable[[], Schedule]
    schedule: Schedule | None = None

    def unfold(self) -> Schedule:
        self.schedule = self.schedule or self.lower()
        return self.schedule


ELEMENT_STEPS = (Declare, Reshape, Access, Nest)
