"""The core of one function, and what crosses a call of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from memlint.core.graph import Doubt, Kind, Node, Schedule, Step, Term
from memlint.core.steps import Allocate, Call, Keep
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import Type


class PortKind(Enum):
    """What else about a value crosses a call."""

    CELL = auto()  # the content at an offset from it
    NULL = auto()
    # It points into its buffer, not to the start; with a number, only if that parameter holds.
    INTERIOR = auto()
    EQUALS = auto()  # it is this number
    EXTENT = auto()  # the size of this dimension


class Port(NamedTuple):
    kind: PortKind
    # The position of an earlier parameter or result, or an op that names a global. Cells hang on parameters.
    source: int | Operation
    number: int = 0


class Exposure(Enum):
    """What a function does to a caller's memory that its ports do not tell."""

    OVERWRITES = auto()
    LENDS = auto()
    LOSES = auto()
    TAKES_APART = auto()


class Stated(NamedTuple):
    """The object behind a parameter: the bytes of an element, and its offset, sizes and strides."""

    # Finding it out takes a search, and gives 0 if the parameters are no descriptor after all.
    each: Callable[[], int]
    numbers: Sequence[Term]


class Interface:
    """A function's parameters and results, structs taken apart, and after those one for each port."""

    def __init__(self) -> None:
        self.parameter_types: list[Type | None] = []
        self.result_types: list[Type | None] = []
        self.inputs: dict[Port, Term] = {}
        self.outputs: list[Port] = []
        self.exposures: list[tuple[int | Operation, Exposure, Doubt]] = []
        # What it does hangs on more of its caller than a summary can ask about. A summary would then
        # mislead, or else it only loses sight of something.
        self.needs_context = self.prefers_context = False
        # The positions of the arguments that are taken for one buffer with the next, as in a descriptor.
        self.descriptors: list[int] = []
        # The parameters that bound a loop, and those that it tests for a negative number.
        self.sizes: set[int] = set()
        self.maybe_negative: set[int] = set()
        # A summary cannot ask whether an argument is one of these.
        self.compared_globals: set[str] = set()
        # It may return a memref that does not begin where its buffer does, which no summary says.
        self.moves_views = False
        # It runs code that is not seen, and that may write any global.
        self.writes_globals = False
        # The parameters whose arrays an assignment may move, which only a caller's shapes could tell.
        self.may_move: set[int] = set()
        # In ops, those of inlined callees and the ports of the others included.
        self.size = 0

    @property
    def ports(self) -> int:
        return len(self.inputs) + len(self.outputs)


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
        # The allocations that a nest stands for, along with their frees.
        self.temporaries: set[Operation] = set()
        self.bytes: dict[Term, Term] = {}
        self.stated: dict[Term, Stated] = {}
        # Stack memory that an op gives back before its scope ends.
        self.restored: set[Term] = set()
        # The buffers whose faults may be missed, though they stay the function's to free.
        self.unfollowed: list[Keep] = []
        # The buffers that are passed to each function without a body.
        self.lent: dict[str, list[Term]] = {}
        self.inlined: set[Function] = set()
        # The callees that are neither inlined nor called by a step.
        self.passed_over: set[Function] = set()
        # To stay within its budget, it has lost sight of something; or it has a summary that may mislead.
        self.is_cut_short = self.may_mislead = False
        # The results that leave the address of a variable in the caller's memory, if they are stack memory.
        self.bare_pointers: set[int] = set()
        # Upper bounds of loops, of which `passes.sizes` leaves those that are taken to be at least zero.
        self.sizes: set[Term] = set()
        self.maybe_negative: set[Term] = set()
        self.has_shifts = self.compares = self.has_threads = self.has_marker = False

    def steps(self) -> list[Step]:
        return [step for node in self.nodes for step in node.steps]

    def insert(self, op: Operation, home: Node, steps: Sequence[Step]) -> None:
        """Where an op stands that has been passed over. Its block begins in `home`."""

        def is_before(other: Operation | None) -> bool:
            return other is not None and other.block is op.block and other.start < op.start

        later = (it for it in reversed(self.nodes[home.order :]) if it.calls == home.calls)
        node = next((it for it in later if is_before(it.op)), home)
        at = max((at + 1 for at, it in enumerate(node.steps) if is_before(it.op)), default=0)
        node.steps[at:at] = steps

    def note_test(self, number: Term, limit: int) -> None:
        """The program asks whether the number is the limit, or at most that."""
        if limit < 0:
            self.maybe_negative.add(number)
        if number.kind is Kind.OFFSET:
            self.note_test(number.args[0], limit - number.data)

    def callees(self) -> set[Function]:
        """Those that are not inlined."""
        return {step.callee for node in self.nodes for step in node.steps if type(step) is Call}

    def add_parameter(self, type_: Type | None, value: Value | None = None) -> Term:
        self.parameters.append(Term(Kind.PARAMETER, self.entry, (), len(self.parameters), value))
        self.interface.parameter_types.append(type_)
        return self.parameters[-1]

    def input(self, port: Port, type_: Type | None) -> Term:
        inputs = self.interface.inputs
        if port not in inputs:
            inputs[port] = self.add_parameter(type_)
        return inputs[port]
