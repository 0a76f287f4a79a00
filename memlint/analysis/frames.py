"""Keeps track of which loop each unknown belongs to: an unknown of a loop is new on each of its trips."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from memlint.analysis.logic import Bit, Logic
from memlint.analysis.summary import Input
from memlint.flow.steps import Edge, Loop, Node, Term, Wording

_LOOPS_TOLD = 2


class Carried(NamedTuple):
    """One bit of the state that a loop carries from trip to trip."""

    now: int
    next: int
    # Its value after the given edge into the header.
    value_after: Callable[[Edge], Bit]


class Decision(NamedTuple):
    """A condition that a user would recognise."""

    holds: Bit
    wording: Wording | str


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

    def context(self) -> tuple[Bit, Bit]:
        """That control is in this frame, and what is certain there."""
        entered, invariant, frame = self.entered, self.invariant, self.parent
        while frame:
            entered, invariant, frame = entered & frame.entered, invariant & frame.invariant, frame.parent
        return entered, invariant


class Frames:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.root = self.current = Frame(None, None, logic.true)
        self.open: dict[Loop, Frame] = {}
        self.inputs: dict[int, Input] = {}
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

    def unknown(self, frame: Frame) -> Bit:
        frame.unknowns.append(self.logic.new_variable())
        return self.logic.variable(frame.unknowns[-1])

    def carry(self, frame: Frame, value_after: Callable[[Edge], Bit]) -> Bit:
        frame.carried.append(Carried(self.logic.new_variable(), self.logic.new_variable(), value_after))
        return self.logic.variable(frame.carried[-1].now)

    def input(self, fact: Input) -> Bit:
        variable = self.logic.new_variable()
        self.inputs[variable] = fact
        return self.logic.variable(variable)

    def explain(self, since: int, holds: Bit, wording: Wording | str) -> None:
        """The variables made after `since` are there to decide `holds`, unless they have a nearer purpose."""
        for variable in range(self.logic.newest, since):
            self.decisions.setdefault(variable, Decision(holds, wording))
