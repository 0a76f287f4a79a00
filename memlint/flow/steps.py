"""A function as the analysis sees it: one graph of steps, in which blocks and regions are both plain edges.

Only what bears on buffers is kept. Values become terms: all views of a buffer are one term, and the flags and
integers that decide branches are expressions over unknowns.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from memlint.dialects.effects import Storage
from memlint.findings import Assumes
from memlint.ir import Block, Operation, Value

if TYPE_CHECKING:
    from memlint.graphs.functions import Function


class Kind(Enum):
    NOTHING = auto()  # no buffer
    CONSTANT = auto()  # data: an integer
    OPAQUE = auto()  # unknown, and new each time its block runs
    PURE = auto()  # unknown, but decided by data and args
    PARAMETER = auto()  # data: its position
    PHI = auto()  # a parameter of its home node; data: its position
    DEFINED = auto()  # by a step: an allocation, a call or a load
    NOT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SELECT = auto()
    COMPARE = auto()  # data: the predicate
    OFFSET = auto()  # args[0] + data
    ADDRESS = auto()  # of args[0], which is not accessed by using it
    TENSOR = auto()  # a view of args[0]
    SHIFT = auto()  # args[0], at another pointer if args[1]
    FUTURE = auto()  # args[0], ready when the token args[1] is
    UNION = auto()  # all the buffers or tokens in args
    SAME = auto()  # the pointers of args are equal
    AMONG = (
        auto()
    )  # args[0] has the pointer of a buffer in args[1]; only meaningful where args[0] is followed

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


class Term:
    __slots__ = ("args", "data", "home", "kind", "value", "wording")

    def __init__(
        self, kind: Kind, home: Node, args: Sequence[Term] = (), data: Any = None, value: Value | None = None
    ) -> None:
        self.kind = kind
        # A node that runs once each time the term is computed.
        self.home = home
        self.args = args
        self.data = data
        self.value = value
        self.wording: Wording | None = None

    def __repr__(self) -> str:
        return f"{self.kind.name}({self.value or self.data})"

    def inputs(self) -> Sequence[Term]:
        return [edge.args[self.data] for edge in self.home.incoming] if self.kind is Kind.PHI else self.args


class Holds(Enum):
    FLAG = auto()
    BUFFER = auto()
    TOKEN = auto()


class Cell:
    """A place whose content changes: an element of a small array, or what a thread has waited for."""

    __slots__ = ("holds", "home", "is_loaded", "writers")

    def __init__(self, holds: Holds, home: Node) -> None:
        self.holds = holds
        self.home = home
        # How many ops may store to it, where that is known, and whether any step reads it.
        self.writers = 0
        self.is_loaded = holds is Holds.TOKEN


class Allocate(NamedTuple):
    op: Operation
    term: Term
    storage: Storage
    freed_by: tuple[str, ...] = ()
    # For stack memory: the node that begins the scope whose end gives the memory back.
    released_with: Node | None = None


class Free(NamedTuple):
    op: Operation
    term: Term
    guard: Term
    deallocator: str
    thread: Cell | None
    operand: Value


class Use(NamedTuple):
    op: Operation
    term: Term
    operand: Value


class AsyncUse(NamedTuple):
    """The use may still be going on until `thread` has been waited for."""

    op: Operation
    term: Term
    thread: Cell


class Keep(NamedTuple):
    """Someone else is now responsible for the buffer or, if not `surely`, may be."""

    op: Operation
    term: Term
    surely: bool


class Store(NamedTuple):
    op: Operation
    term: Term
    cell: Cell


class Load(NamedTuple):
    op: Operation
    term: Term
    cell: Cell


class Call(NamedTuple):
    op: Operation
    callee: Function
    args: list[Term]
    results: list[Term]
    thread: Cell | None


class Return(NamedTuple):
    op: Operation
    terms: list[Term]


class LeaveScope(NamedTuple):
    """The stack memory of `allocations` dies, as `yielded` leave the region."""

    op: Operation
    allocations: list[Term]
    yielded: list[Term]


class EnterUnknown(NamedTuple):
    op: Operation


class LeaveUnknown(NamedTuple):
    """Nobody knows how often the region ran, so what it freed is neither leaked nor freed outside."""

    op: Operation


class Observe(NamedTuple):
    """Answers a `Probe`, and changes nothing."""

    op: Operation
    block: Block
    position: int
    node: Node
    buffers: dict[Value, Term]
    flags: dict[Value, Term]
    asks_ways: bool
    thread: Cell | None


Step = (
    Allocate
    | Free
    | Use
    | AsyncUse
    | Keep
    | Store
    | Load
    | Call
    | Return
    | LeaveScope
    | EnterUnknown
    | LeaveUnknown
    | Observe
)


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
    __slots__ = ("incoming", "loop", "op", "order", "outgoing", "params", "steps")

    def __init__(self, op: Operation | None) -> None:
        # The op whose region or continuation this is, or the first op of the block.
        self.op = op
        self.order = -1
        self.params: list[Term] = []
        self.steps: list[Step] = []
        self.incoming: list[Edge] = []
        self.outgoing: list[Edge] = []
        # The innermost loop around the node.
        self.loop: Loop | None = None

    def add_param(self, value: Value | None = None) -> Term:
        self.params.append(Term(Kind.PHI, self, data=len(self.params), value=value))
        return self.params[-1]


class Loop:
    """A strongly connected component, entered at its header alone."""

    __slots__ = ("body", "depth", "header", "nodes", "parent")

    def __init__(self, header: Node, nodes: list[Node], parent: Loop | None) -> None:
        self.header = header
        # All nodes, those of inner loops too.
        self.nodes = nodes
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 1
        self.body: Schedule = []

    def contains(self, node: Node) -> bool:
        loop = node.loop
        while loop and loop.depth > self.depth:
            loop = loop.parent
        return loop is self


# Nodes and loops, each after all that lead to it.
Schedule = list[Node | Loop]


class Flow:
    def __init__(self, op: Operation | None) -> None:
        self.entry = Node(op)
        self.entry.order = 0
        self.nodes = [self.entry]
        self.schedule: Schedule = []
        self.parameters: list[Term] = []
        self.terms: dict[Value, Term] = {}
        self.true = Term(Kind.CONSTANT, self.entry, data=1)
        self.false = Term(Kind.CONSTANT, self.entry, data=0)
        self.nothing = Term(Kind.NOTHING, self.entry)
        # Upper bounds of loops, taken to be at least zero unless the function asks whether they are.
        self.sizes: set[Term] = set()
        self.maybe_negative: set[Term] = set()
        self.has_shifts = self.has_threads = False

    def steps(self) -> list[Step]:
        return [step for node in self.nodes for step in node.steps]
