"""What a walk has met where several things run at once, in the order of the text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from memlint.checks.accesses.faults import Reason
from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import Buffer, Indices, Location
from memlint.checks.races.faults import Race, Starts
from memlint.core.graph import Parallel, Term
from memlint.core.threads import Enter, Pass, Spawn, Wait
from memlint.ir import Operation, Value
from memlint.solve.counters import Counter
from memlint.solve.expressions import Index

Calls = tuple[Operation, ...]


class Ops(Protocol):
    """What the tables say."""

    def starts(self, op: Operation) -> Starts | None: ...

    def name(self, value: Value) -> str: ...

    def is_memory(self, value: Value) -> bool: ...

    def private_to(self, value: Value) -> Parallel | None: ...

    def is_on_stack(self, op: Operation) -> bool: ...

    def stores_address(self, op: Operation) -> bool: ...

    def is_collective(self, op: Operation) -> bool: ...

    def store_alike(self, one: Operation, other: Operation, region: Operation, level: Parallel) -> bool: ...


class Races:
    """What the walks through one module share. A region that they meet and do not note is free of races."""

    def __init__(self, ops: Ops, is_asynchronous: bool) -> None:
        self.ops = ops
        # Work may be going on in the background, so that every access counts.
        self.is_asynchronous = is_asynchronous
        self.found: dict[Operation, Race] = {}
        self.faulty: set[Operation] = set()
        self.undecided: dict[Operation, Reason] = {}

    def leave_open(self, region: Operation | None, why: str, value: Value | None = None) -> None:
        if region:
            self.undecided.setdefault(region, Reason(why, value))

    def report(self, race: Race) -> None:
        if race.op not in self.found or race.rank > self.found[race.op].rank:
            self.found[race.op] = race


@dataclass(eq=False)
class Moment:
    number: int
    op: Operation
    calls: Calls
    scope: Scope

    @cached_property
    def counters(self) -> list[Counter]:
        return self.scope.counters()


@dataclass(eq=False)
class Mark(Moment):
    """Of a step that begins a region, or waits."""

    step: Enter | Spawn | Wait
    # The element that a DMA signals, or that is waited on.
    tag: Location | None = None
    chunk: Index = 0


@dataclass(eq=False)
class Contact(Moment):
    """An access, to one buffer."""

    place: Location
    operand: Value
    writes: bool
    is_atomic: bool
    # The regions that it lies in, from the outermost.
    marks: list[Mark]
    waited: Mapping[Calls, Term]
    # Other threads may have another buffer by that name.
    private_to: Parallel | None
    # The buffer is not followed to its source, and so may be any that has escaped.
    is_unfollowed: bool
    # Of a variable, as the source has them; None for a section or a buffer.
    subscripts: Indices | None = None
    is_variable: bool = False

    @property
    def buffer(self) -> Buffer:
        return self.place.buffer

    @cached_property
    def task(self) -> Mark | None:
        return next((mark for mark in reversed(self.marks) if isinstance(mark.step, Spawn)), None)


@dataclass
class ThreadLog:
    races: Races
    now: int = 0
    marks: dict[Scope, Mark] = field(default_factory=dict)
    contacts: list[Contact] = field(default_factory=list)
    # By ops that may touch any element, unless they turn out to be `told`.
    uses: list[Contact] = field(default_factory=list)
    barriers: list[Moment] = field(default_factory=list)
    # What may order threads in a way that is not followed.
    fences: list[Moment] = field(default_factory=list)
    commits: list[Moment] = field(default_factory=list)
    waits: list[Mark] = field(default_factory=list)
    # The tokens that have been waited for, in each call on the way here.
    waited: Mapping[Calls, Term] = field(default_factory=dict)
    # The ops whose accesses other steps than a `Use` tell.
    told: set[Operation] = field(default_factory=set)
    passed: dict[Term, Pass] = field(default_factory=dict)
    # The buffers of variables that no step declares.
    variables: dict[tuple[Scope, Term], Buffer] = field(default_factory=dict)
    followed: set[Buffer] = field(default_factory=set)
    # The last step that names a tag, which its op's access then shows.
    tagged: Mark | None = None

    def is_watching(self, scope: Scope) -> bool:
        return self.races.is_asynchronous or any(
            it.counter and it.counter.parallel for it in scope.outwards()
        )

    def marks_of(self, scope: Scope) -> list[Mark]:
        return [self.marks[it] for it in scope.outwards() if it in self.marks][::-1] if self.marks else []
