"""A function as the analysis sees it: one graph of steps, in which blocks and regions are both plain edges.

Only what bears on buffers is kept. Values become terms: all views of a buffer are one term, and the flags and
integers that decide branches are expressions over unknowns. What passes through memory is a term like any
other, so no step loads or stores.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from memlint.dialects.effects import Storage
from memlint.findings import Assumes
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Type

if TYPE_CHECKING:
    from memlint.graphs.functions import Function


class Kind(Enum):
    NOTHING = auto()  # no buffer
    CONSTANT = auto()  # data: an integer
    OPAQUE = auto()  # unknown, and new each time its block runs
    PURE = auto()  # unknown, but decided by data and args
    PARAMETER = auto()  # data: its position
    PHI = auto()  # a parameter of its home node; data: its position
    DEFINED = auto()  # by a step: an allocation, a call or an asynchronous use
    NOT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SELECT = auto()
    COMPARE = auto()  # data: the predicate
    OFFSET = auto()  # args[0] + data
    ADDRESS = auto()  # of args[0], which is not accessed by using it
    TENSOR = auto()  # a view of args[0]
    SHIFT = auto()  # args[0], at another pointer if args[1]; data: the `Shift`
    FUTURE = auto()  # args[0], ready when the token args[1] is
    UNION = auto()  # all the buffers or tokens in args
    SAME = auto()  # the pointers of args are equal
    # args[0] has the pointer of a buffer in args[1]. It is only meaningful where args[0] is followed.
    AMONG = auto()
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

    def options(self) -> Sequence[Term]:
        """The terms that it chooses among, or is a view of."""
        if self.kind is Kind.PHI:
            return self.inputs()
        return self.args[1:] if self.kind is Kind.SELECT else self.args[:1] if self.kind in WRAPPERS else ()

    def is_constant(self, truth: bool) -> bool:
        return self.kind is Kind.CONSTANT and bool(self.data) == truth


WRAPPERS = frozenset((Kind.ADDRESS, Kind.TENSOR, Kind.SHIFT, Kind.FUTURE))


def origins(terms: Sequence[Term]) -> list[Term]:
    """Where the terms may come from, through any number of choices and views."""
    seen = dict.fromkeys(terms)
    pending = list(seen)
    for term in pending:
        new = [option for option in term.options() if option not in seen]
        seen.update(dict.fromkeys(new))
        pending += new
    return [term for term in seen if not term.options()]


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


class Return(NamedTuple):
    op: Operation
    # As the function's `Interface` lists them.
    terms: list[Term]


class LeaveScope(NamedTuple):
    """The stack memory of `allocations` dies, as `yielded` leave the region."""

    op: Operation
    allocations: list[Term]
    yielded: list[Term]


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


Step = (
    Allocate
    | Free
    | Use
    | AsyncUse
    | Keep
    | Assume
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
    __slots__ = ("block", "calls", "incoming", "loop", "op", "order", "outgoing", "params", "steps")

    def __init__(self, op: Operation | None, block: Block | None = None) -> None:
        # The block that it begins, if any.
        self.block = block
        # The op whose region or continuation this is, or the first op of the block.
        self.op = op
        self.order = 0
        self.params: list[Term] = []
        self.steps: list[Step] = []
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
        return not (self.outgoing or self.incoming[1:] or any(type(step) is Return for step in self.steps))

    def add_param(self, value: Value | None = None) -> Term:
        self.params.append(Term(Kind.PHI, self, data=len(self.params), value=value))
        return self.params[-1]


class Loop:
    """Nodes that may run again, entered at their header alone."""

    __slots__ = ("body", "carries_memory", "counter", "depth", "header", "key", "nodes", "parent")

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
        # If it sweeps an array: the parameter that is the index.
        self.counter: Term | None = None

    def contains(self, node: Node) -> bool:
        loop = node.loop
        while loop and loop.depth > self.depth:
            loop = loop.parent
        return loop is self

    def and_outer(self) -> list[Loop]:
        return [self, *self.parent.and_outer()] if self.parent else [self]


# Nodes and loops, each after all that lead to it.
Schedule = list[Node | Loop]


class Facet(Enum):
    """What else about a value crosses a call."""

    CELL = auto()  # the content at an offset from it
    NULL = auto()
    INTERIOR = auto()  # it points into its buffer, not to the start
    EQUALS = auto()  # it is this number
    EXTENT = auto()  # the size of this dimension


class Port(NamedTuple):
    facet: Facet
    # The position of an earlier parameter or result, or an op that names a global. Cells hang on parameters.
    source: int | Operation
    number: int = 0


class Exposure(Enum):
    """What a function does to a caller's memory that its ports do not tell."""

    OVERWRITES = auto()
    LENDS = auto()
    LOSES = auto()


class Interface:
    """A function's parameters and results, structs taken apart, and after those one for each port."""

    def __init__(self) -> None:
        self.parameter_types: list[Type | None] = []
        self.result_types: list[Type | None] = []
        self.inputs: dict[Port, Term] = {}
        self.outputs: list[Port] = []
        self.exposures: list[tuple[int | Operation, Exposure, Doubt]] = []
        # What it does hangs on more of its caller than a summary can ask about.
        self.needs_context = False
        # A summary cannot ask whether an argument is one of these.
        self.compared_globals: set[str] = set()
        # In ops, those of inlined callees included.
        self.size = 0


class Flow:
    def __init__(self, op: Operation | None) -> None:
        self.entry = Node(op)
        self.nodes = [self.entry]
        self.schedule: Schedule = [self.entry]
        self.interface = Interface()
        self.parameters: list[Term] = []
        self.terms: dict[Value, Term] = {}
        # Also of a value that no step has asked for.
        self.term_of: Callable[[Value], Term] = self.terms.__getitem__
        self.true = Term(Kind.CONSTANT, self.entry, data=1)
        self.false = Term(Kind.CONSTANT, self.entry, data=0)
        self.nothing = Term(Kind.NOTHING, self.entry)
        self.allocations: dict[Term, Allocate] = {}
        # Stack memory that an op gives back before its scope ends.
        self.restored: set[Term] = set()
        # Unknowns that stand for something that was not followed, and not for an input.
        self.doubts: dict[Term, Doubt] = {}
        # The buffers that are passed to each function without a body.
        self.lent: dict[str, list[Term]] = {}
        self.inlined: set[Function] = set()
        # The results that leave the address of a variable in the caller's memory, if they are stack memory.
        self.bare_pointers: set[int] = set()
        # Upper bounds of loops, taken to be at least zero unless the function asks whether they are.
        self.sizes: set[Term] = set()
        self.maybe_negative: set[Term] = set()
        # How closely faults want the arithmetic of each loop, and of the summary, to be looked at.
        self.refinements: dict[Loop | None, Any] = {}
        # Relating its comparisons across trips and calls has proved too costly.
        self.is_coarse = False
        self.has_shifts = self.compares = self.has_threads = self.has_marker = False

    def steps(self) -> list[Step]:
        return [step for node in self.nodes for step in node.steps]

    def add_parameter(self, type_: Type | None, value: Value | None = None) -> Term:
        self.parameters.append(Term(Kind.PARAMETER, self.entry, (), len(self.parameters), value))
        self.interface.parameter_types.append(type_)
        return self.parameters[-1]

    def input(self, port: Port, type_: Type | None) -> Term:
        inputs = self.interface.inputs
        if port not in inputs:
            inputs[port] = self.add_parameter(type_)
        return inputs[port]
