"""Terms, and the graph of nodes and loops that computes them. Blocks and regions are both plain edges.

What passes through memory at a constant offset is a term like any other.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple, Protocol

from memlint.core.arithmetic import INDEX_WIDTH
from memlint.findings import Assumes
from memlint.ir import Block, Operation, Value


class Kind(Enum):
    NOTHING = auto()  # no buffer
    CONSTANT = auto()  # data: an integer
    # These two are new each time their node runs.
    INPUT = auto()  # the world outside chooses it, so a fault that needs one value of it is real
    UNKNOWN = auto()  # the program decides it in a way that is not followed, which its `doubt` tells
    PURE = auto()  # decided by data and args
    PARAMETER = auto()  # data: its position
    PHI = auto()  # a parameter of its home node; data: its position
    DEFINED = auto()  # by a step: an allocation, a call or an asynchronous use
    NOT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SELECT = auto()
    COMPARE = auto()  # data: the predicate
    OFFSET = auto()  # args[0] + data, in `width` bits
    ADDRESS = auto()  # of args[0], which is not accessed by using it
    TENSOR = auto()  # a view of args[0]
    SHIFT = auto()  # args[0], at another pointer if args[1]; data: the `Shift`
    FUTURE = auto()  # args[0], ready when the token args[1] is
    UNION = auto()  # all the buffers or tokens in args
    SAME = auto()  # the pointers of args are equal
    # args[0] has the pointer of a buffer in args[1]. It is only meaningful where args[0] is followed.
    AMONG = auto()
    LISTED = auto()  # data[args[0]]
    LANE = auto()  # each number below args[0], within the one step that has it; with data, some one
    GIVEN = auto()  # a place in a grid or a size of it; data: the `Question`
    # Structs and the contents of memory, which are taken apart before the analysis sees them.
    AGGREGATE = auto()  # args[0], but for the members that data has by offset
    OVERLAY = auto()  # args[0], but args[1] at the offsets in data[0], which it has data[1] further on
    INITIAL = auto()  # data: a function that gives the member at an offset

    __hash__ = object.__hash__


class Says(StrEnum):
    """The clauses about a loop."""

    RUNS = "the loop at line {} runs at least once"
    DOES_NOT_RUN = "the loop at line {} does not run"
    RUNS_ONCE = "the loop at line {} runs exactly once"
    REPEATS = "the loop at line {} repeats"
    NO_REPEAT = "the loop at line {} does not repeat"
    LATER_TRIP = "the loop at line {} is past its first trip"
    FIRST_TRIP = "the loop at line {} is on its first trip"


class Wording(NamedTuple):
    """How to tell a user that a flag is true, or false. `{}` stands for the op's line."""

    op: Operation | None
    if_true: str
    if_false: str


class Doubt(NamedTuple):
    """An op at which the analysis has to assume something."""

    kind: Assumes
    op: Operation
    # The op's name, or its callee's as "@name".
    subject: str
    # The position of the operand or result that it is about.
    position: int = 0


def unfollowed(op: Operation) -> Doubt:
    """The op meets memory that is not followed."""
    return Doubt(Assumes.MEMORY, op, op.name)


class Uninterpreted(NamedTuple):
    """The data of a PURE term whose op no table can evaluate. Equal ones have equal results."""

    name: str
    text: str
    result: int
    # Its operands are numbers. Otherwise it picks from a tensor or the like, and may give anything.
    is_arithmetic: bool


class Loaded(NamedTuple):
    """The data of a PURE term for a number in memory. Its arguments are the content, and then the indices."""

    offset: int
    strides: tuple[int, ...]
    # The numbers of a constant, and the bytes of each.
    table: tuple[int, ...] = ()
    each: int = 1


# In place of a dimension: the bytes that lie behind a Fortran array.
STORAGE = -1


class Extent(NamedTuple):
    """The data of a PURE term for a size that could not be traced. Its one argument is the buffer."""

    dimension: int
    # The value that has this size, unless that is a parameter.
    view: Value | None


class Stride(NamedTuple):
    """The data of a PURE term for a stride of a memref or, without a dimension, its offset."""

    dimension: int | None


class Order(NamedTuple):
    """The data of a PURE term that compares two pointers whose distance is not known."""

    predicate: str


class FloatOrder(NamedTuple):
    """The data of a flag that compares floats, by the integers that have their order."""

    # One of them has just been loaded from memory that others fill, so the test can go either way.
    is_of_data: bool


class Promised(NamedTuple):
    """The data of a PURE term that is its argument, which is known to be such a multiple."""

    least: int
    greatest: int
    divisor: int


class Meddling(NamedTuple):
    """The data of a flag that unseen code has changed memory which it was not given.

    Its argument is false, as ownership assumes. The checks of accesses do not.
    """

    op: Operation


class Combination(NamedTuple):
    """The data of a PURE term that is a constant plus a multiple of each argument."""

    constant: int
    factors: tuple[int, ...]


class Term:
    __slots__ = ("args", "data", "doubt", "home", "kind", "value", "width", "wording")

    def __init__(
        self,
        kind: Kind,
        home: Node,
        args: Sequence[Term] = (),
        data: Any = None,
        value: Value | None = None,
        doubt: Doubt | None = None,
    ) -> None:
        assert doubt or kind is not Kind.UNKNOWN
        self.kind = kind
        # A node that runs once each time the term is computed.
        self.home = home
        self.args = args
        self.data = data
        self.value = value
        # Why a fault that needs one value of it is not certain.
        self.doubt = doubt
        self.wording: Wording | None = None
        self.width = INDEX_WIDTH

    def __repr__(self) -> str:
        return f"{self.kind.name}({self.value or self.data})"

    def inputs(self) -> Sequence[Term]:
        return [edge.args[self.data] for edge in self.home.incoming] if self.kind is Kind.PHI else self.args

    def options(self) -> Sequence[Term]:
        """The terms that it chooses among, or is a view of."""
        if self.kind is Kind.PHI:
            return self.inputs()
        return self.args[1:] if self.kind is Kind.SELECT else self.args[:1] if self.kind in WRAPPERS else ()

    def is_constant(self, truth: bool) -> bool:
        return self.kind is Kind.CONSTANT and bool(self.data) == truth


def unknown(home: Node, why: Doubt | Operation, value: Value | None = None) -> Term:
    """An op as the reason says that what it gives or decides is not worked out."""
    doubt = Doubt(Assumes.CONDITIONS, why, why.name) if isinstance(why, Operation) else why
    return Term(Kind.UNKNOWN, home, value=value, doubt=doubt)


def part_of(whole: Term, home: Node) -> Term:
    """Something more about a term of which nothing is known. It is an input if that is one."""
    why = whole.doubt or (
        whole.kind not in (Kind.INPUT, Kind.PARAMETER) and whole.value and whole.value.owner
    )
    return unknown(home, why) if isinstance(why, Doubt | Operation) else Term(Kind.INPUT, home)


class Shift(NamedTuple):
    """In bytes: a constant, and multiples of unknown integers."""

    constant: int = 0
    multiples: tuple[tuple[Term, int], ...] = ()
    # Whether the pointer that it is counted from lies inside the buffer, if that one's term cannot say.
    is_interior: Term | None = None
    # If it is counted from where the buffer's start was rounded up to: the bytes set aside for that.
    padding: int | None = None
    # Nothing uses those bytes.
    is_spare: bool = False

    @property
    def may_cancel(self) -> bool:
        """Its parts may add up to nothing, or take back what the pointer had moved before."""
        factors = [factor for factor in (self.constant, *dict(self.multiples).values()) if factor]
        return len(factors) > 1 or any(factor < 0 for factor in factors)


WRAPPERS = frozenset((Kind.ADDRESS, Kind.TENSOR, Kind.SHIFT, Kind.FUTURE))


def origins(terms: Sequence[Term], seen: set[Term] | None = None) -> list[Term]:
    """Where the terms may come from, through any choices and views but those that have been `seen`."""
    seen = set() if seen is None else seen
    pending, found = list(terms), []
    for term in pending:
        if term not in seen:
            seen.add(term)
            pending += (options := term.options())
            found += [] if options else [term]
    return found


class Step(Protocol):
    """One of those in `steps`."""

    @property
    def op(self) -> Operation: ...


class Edge:
    __slots__ = ("args", "condition", "source", "target")

    def __init__(self, source: Node, target: Node, condition: Term, args: list[Term]) -> None:
        self.source = source
        self.target = target
        self.condition = condition
        self.args = args
        source.outgoing.append(self)
        target.incoming.append(self)


class Node:
    __slots__ = (
        "block",
        "calls",
        "incoming",
        "loop",
        "op",
        "order",
        "outgoing",
        "params",
        "returns",
        "steps",
    )

    def __init__(self, op: Operation | None, block: Block | None = None) -> None:
        # The block that it begins, if any.
        self.block = block
        # The op whose region or continuation this is, or the first op of the block.
        self.op = op
        self.order = 0
        self.params: list[Term] = []
        self.steps: list[Step] = []
        self.returns = False
        self.incoming: list[Edge] = []
        self.outgoing: list[Edge] = []
        # The innermost loop around the node.
        self.loop: Loop | None = None
        # The inlined calls that lead to it, outermost first.
        self.calls: tuple[Operation, ...] = ()

    @property
    def is_header(self) -> bool:
        return self.loop is not None and self.loop.header is self

    @property
    def is_dead_end(self) -> bool:
        """One branch leads to it, and the process ends in it."""
        return not (self.outgoing or self.incoming[1:] or self.returns)

    def add_param(self, value: Value | None = None) -> Term:
        self.params.append(Term(Kind.PHI, self, data=len(self.params), value=value))
        return self.params[-1]


class Parallel(StrEnum):
    """What runs the trips of a loop at once."""

    TRIPS = auto()
    BLOCKS = auto()
    THREADS = auto()


class Counted(NamedTuple):
    """The loop has a trip for each value from `lower` towards `upper`, which is left out."""

    counter: Term
    lower: Term
    upper: Term
    step: Term
    # The condition of the edge into it, which only says that there is such a value.
    runs: Term
    parallel: Parallel | None = None
    # Its body shifts by its counter, as a tree reduction does.
    is_exponent: bool = False
    # Its place among the axes of its op that are as parallel, those of one trip included.
    axis: int = 0


class Loop:
    """Nodes that may run again, entered at their header alone."""

    __slots__ = ("body", "carries_memory", "counted", "depth", "extents", "header", "key", "nodes", "parent")

    def __init__(self, header: Node, parent: Loop | None, key: tuple[Block, int]) -> None:
        self.header = header
        # All nodes, those of inner loops too.
        self.nodes: list[Node] = []
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 1
        self.body: Schedule = []
        # Its first block, and how many loops before it were made of that block.
        self.key = key
        self.carries_memory = False
        # If its op states its trips.
        self.counted: Counted | None = None
        # The dynamic sizes of the memrefs that it carries or makes, by dimension.
        self.extents: dict[Term, dict[int, Term]] = {}

    def contains(self, node: Node) -> bool:
        loop = node.loop
        while loop and loop.depth > self.depth:
            loop = loop.parent
        return loop is self

    def exits(self) -> list[Edge]:
        return [edge for node in self.nodes for edge in node.outgoing if not self.contains(edge.target)]

    def and_outer(self) -> list[Loop]:
        return [self, *self.parent.and_outer()] if self.parent else [self]


# Nodes and loops, each after all that lead to it.
Schedule = list[Node | Loop]
