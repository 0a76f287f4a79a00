"""The steps that say which threads run what, and what orders them. Ownership passes over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from memlint.core.accesses import Operand
from memlint.core.graph import Node, Term
from memlint.core.steps import Call
from memlint.ir import Operation, Value


class Runs(StrEnum):
    """Who runs an op's region."""

    # Each of these, which the op starts.
    THREADS = "threads"
    TEAMS = "teams"
    # One of those that come by, for each trip.
    ONE_THREAD = "one-thread"
    ONE_TEAM = "one-team"
    # Thread 0, or the one that its operand names.
    FIRST = "first"
    # One at a time, among the ops that name the same symbol.
    LOCKED = "locked"
    # Whoever comes by, with all trips at once.
    LANES = "lanes"
    # A task for each trip.
    TASKS = "tasks"
    # Some of those that come by, in an order that is not followed.
    SOME = "some"
    # Threads of its own, which are not followed.
    UNKNOWN = "unknown"


class Grid(NamedTuple):
    """The call runs in each thread of a grid. Without one, the rest of a function that is seen alone does."""

    op: Operation
    # The blocks along x, y and z, and then the threads of each.
    sizes: Sequence[Term]
    call: Call | None = None


class Enter(NamedTuple):
    """What follows, up to an `End` or the end of the trip, runs in this way."""

    op: Operation
    runs: Runs
    guard: Term | None = None
    # Of its lock, or of a schedule that gives the same trip of like loops to the same thread.
    name: str = ""
    # How many trips a thread is given at a time, if that is stated.
    chunk: Term | None = None


@dataclass(eq=False, slots=True)
class Spawn:
    """What follows, up to an `End`, runs beside the rest until it is waited for.

    With neither a token nor a tag, it joins the group that the next `Commit` closes.
    """

    op: Operation
    node: Node
    # The tokens that it starts after, and the one that says that it is done.
    waited: Term | None = None
    token: Term | None = None
    # The operand whose element a `Wait` names.
    tag: Value | None = None


class End(NamedTuple):
    op: Operation


class Commit(NamedTuple):
    op: Operation


class Wait(NamedTuple):
    """For the work that has this tag or, without one, for all groups but so many of the newest."""

    op: Operation
    tag: Value | None = None
    pending: int = 0


class Waited(NamedTuple):
    """The tokens that the running thread has waited for by now."""

    op: Operation
    tokens: Term


class Barrier(NamedTuple):
    op: Operation
    # Otherwise it may be a barrier, a wait or a lock, or nothing of the kind.
    is_sure: bool = True


class Stretch(NamedTuple):
    """A subscript, or with a step the start of a section."""

    first: Term
    lower: Term
    step: Term | None = None


# A number that stands for a component, or a range for each dimension.
Pick = int | Sequence[Stretch]


class Touch(NamedTuple):
    """Of a part of a variable, by an op that has no `Load` or `Store` for it."""

    op: Operation
    variable: Operand
    writes: bool
    is_atomic: bool
    # What leads to the part; None if that is not known.
    picks: Sequence[Pick] | None = ()
    lanes: Sequence[Term] = ()
    # The other accesses to it count in bytes, of which this stands for the first.
    is_in_bytes: bool = False


class Pass(NamedTuple):
    """An argument of the call is a part of a variable."""

    op: Operation
    term: Term
    root: Term
    picks: Sequence[Pick] | None
