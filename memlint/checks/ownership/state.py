"""What has happened to the followed buffer so far, and the events that may turn out to be faults."""

from enum import Enum, auto
from typing import NamedTuple

from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.logic import Bit
from memlint.checks.ownership.summary import Query
from memlint.core.graph import Step, Term
from memlint.ir import Operation


class Heap(Enum):
    """Paths exclude each other, so one function for each of these serves all, and nothing is ever joined."""

    ALLOCATED = auto()
    FREED = auto()
    KEPT = auto()
    MAYBE_KEPT = auto()
    IN_USE = auto()  # by the one asynchronous op that is followed

    __hash__ = object.__hash__


class Happens(Enum):
    FREE = auto()
    INTERIOR_FREE = auto()
    SECOND_FREE = auto()
    STALE_USE = auto()
    STALE_ADDRESS = auto()
    ASYNC_USE = auto()
    RACE = auto()
    MAYBE_KEEP = auto()
    UNFOLLOWED = auto()  # it is put where it is lost from sight
    RETURN = auto()
    STALE_RETURN = auto()
    ESCAPE = auto()
    STACK_GROWTH = auto()
    LEAK = auto()

    __hash__ = object.__hash__


class Occurrence(NamedTuple):
    step: Step
    # Relative to the frame.
    when: Bit
    frame: Frame
    # Position in the order of evaluation.
    time: int
    # The inlined calls that lead to the step.
    calls: tuple[Operation, ...] = ()
    # For a call, the answers to what the callee asks.
    inputs: dict[Query, Bit] | None = None
    # The state that the event is judged by: `FREED` for a use, and `MAYBE_KEPT` for a leak.
    given: Bit | None = None
    # When the step is done to the buffer at all, if that need not be a fault.
    among: Bit | None = None

    def condition(self) -> Bit:
        return self.frame.absolute(self.when)


class TripStart(NamedTuple):
    """The followed buffer at the start of an arbitrary trip of a loop."""

    frame: Frame
    allocated: Bit
    freed: Bit
    kept: Bit
    # When each parameter of the header is the buffer.
    holders: dict[Term, Bit]
