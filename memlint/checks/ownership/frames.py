"""Keeps track of which loop each unknown belongs to: an unknown of a loop is new on each of its trips."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memlint.checks.ownership.logic import Bit, Logic, both
from memlint.checks.ownership.summary import Query
from memlint.core.graph import Edge, Loop, Node, Term, Wording
from memlint.ir.functions import Function

_LOOPS_TOLD = 2


class Carried(NamedTuple):
    """One bit of the state that a loop carries from trip to trip."""

    now: int
    next: int
    # Its value after the given edge into the header.
    value_after: Callable[[Edge], Bit]
    # The sites that it is carried for. For others it may be anything, and so costs nothing.
    domain: Bit
    band: int | None


class Decision(NamedTuple):
    """A condition that a user would recognise."""

    holds: Bit
    wording: Wording | str


class Ancestry(NamedTuple):
    """Of a variable that a loop carries or leaves: the conditions in a trip that decide it."""

    frame: Frame
    functions: tuple[Bit, ...]


class Transitions(NamedTuple):
    """A loop as a relation between the bits that it carries, `now` and `next`."""

    start: Bit
    trip: Bit
    are_equal: Bit
    now: Bit
    next: Bit

    def by_trip(self) -> Iterator[Bit]:
        """The states that the first trip can begin in, then the second, and so on."""
        states = self.start
        while True:
            yield states
            states = both(both(states, self.trip, self.now), self.are_equal, self.next)


class Frame:
    """The whole function, or an arbitrary trip of a loop. Conditions in it are relative to its start."""

    def __init__(self, loop: Loop | None, parent: Frame | None, entered: Bit) -> None:
        self.loop = loop
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.entered = entered
        # The states that a trip can begin in, once the loop has been solved.
        self.invariant = entered | ~entered
        self.own_variables: Bit | None = None
        self.unknowns: list[int] = []
        self.carried: list[Carried] = []
        self.integers: list[Term] = []
        self.equal_pointers: dict[tuple[Term, Term], Bit] = {}
        # Once the loop has been solved.
        self.goes_back = self.invariant
        self.transitions: Transitions | None = None
        # Of the function: what its summary is made of.
        self.outputs: list[Bit] = []

    def absolute(self, condition: Bit) -> Bit:
        """A condition in this frame as one on the whole run. Only the nearest loops' unknowns stay in it."""
        frame = self
        while frame.parent:
            condition &= frame.invariant & frame.entered
            if frame.own_variables and frame.depth <= self.depth - _LOOPS_TOLD:
                condition = condition.exists(frame.own_variables)
            frame = frame.parent
        return condition

    def certainties(self) -> Bit:
        """What holds of the unknowns that `absolute` leaves."""
        return self.invariant & self.parent.invariant if self.parent else self.invariant


class Frames:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.root = self.current = Frame(None, None, logic.true)
        self.open: dict[Loop, Frame] = {}
        self.solved: dict[Loop, Frame] = {}
        self.inputs: dict[int, Query] = {}
        # Of the variables that stand for what a loop or a callee has hidden.
        self.origins: dict[int, Ancestry] = {}
        self.callees: dict[int, Function] = {}
        self.decisions: dict[int, Decision] = {}
        # For comparisons that the program implies, but does not make itself.
        self.implied_decisions: dict[int, Decision] = {}

    def of(self, node: Node) -> Frame:
        """The innermost open frame around the node."""
        loop = node.loop
        while loop and loop not in self.open:
            loop = loop.parent
        return self.open[loop] if loop else self.root

    def is_over(self, node: Node) -> bool:
        return node.loop is not None and node.loop not in self.open

    def ended_around(self, node: Node) -> Loop | None:
        """The outermost loop around the node that is over."""
        ended, loop = None, node.loop
        while loop and loop not in self.open:
            ended, loop = loop, loop.parent
        return ended

    def unknown(self, frame: Frame) -> Bit:
        frame.unknowns.append(self.logic.new_variable())
        return self.logic.variable(frame.unknowns[-1])

    def carry(self, frame: Frame, value_after: Callable[[Edge], Bit], domain: Bit | None = None) -> Bit:
        logic = self.logic
        now, following = logic.new_variable(), logic.new_variable()
        frame.carried.append(
            Carried(now, following, value_after, logic.true if domain is None else domain, logic.band)
        )
        return self.logic.variable(frame.carried[-1].now)

    def input(self, fact: Query) -> Bit:
        variable = self.logic.new_variable()
        self.inputs[variable] = fact
        return self.logic.variable(variable)

    def explain(self, since: int, holds: Bit, wording: Wording | str) -> None:
        """The variables made after `since` are there to decide `holds`, unless they have a nearer purpose."""
        for variable in self.logic.made[since:]:
            self.decisions.setdefault(variable, Decision(holds, wording))
