"""What has been written to a buffer so far, as far as whole buffers and constant boxes tell.

That settles nearly every read as it is met. `unwritten` looks into the others once all writes are known.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from typing import NamedTuple

from memlint.checks.accesses.boxes import Box, Boxes
from memlint.checks.accesses.record import Site
from memlint.checks.accesses.scopes import MAX_HEIGHT, Scope
from memlint.checks.accesses.views import Buffer, Indices, Location, View, locate
from memlint.core.accesses import Consumer
from memlint.core.graph import Node
from memlint.solve.counters import EVERY_LOOP, Counter
from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Index,
    Origin,
    high,
    linear,
    low,
    operands_of,
    substituted,
    symbols_of,
)

_MAX_GAPS = 8
_MAX_RECENT_WRITES = 8
# Keeps the time linear where each box cuts across all the others.
_FIRST_WORK, _WORK_PER_WRITE = 20_000, 16


@dataclass(slots=True, eq=False)
class Event:
    # Events are numbered in the order of the text, with the bodies of functions in place of calls.
    number: int
    site: Site
    scope: Scope
    # Those of the vector that it loads or stores.
    lanes: Indices = field(default=(), init=False)
    # It is not known which of those lanes are used.
    is_vague: bool = field(default=False, init=False)
    # Its trip of a structured op. Of a read, the later writes of that op, whose earlier trips come first.
    turn: Indices = field(default=(), init=False)
    peers: list[Write] = field(default_factory=list, init=False)


@dataclass(slots=True, eq=False)
class Write(Event):
    # None for all of the buffer.
    indices: Indices | None
    # From the event of this number on, it is among the boxes of its buffer's contents.
    boxed_at: float = inf


class Suspect(NamedTuple):
    place: Location
    # What the boxes leave of the elements read; None for all of them.
    gaps: list[Box] | None


@dataclass(slots=True, eq=False)
class Read(Event):
    suspects: list[Suspect]
    is_in_bounds: bool
    # Each with its flag and its lanes. The scopes of their nodes are entered later.
    uses: Sequence[tuple[Consumer, Index, Indices]]
    scopes: Mapping[Node, Scope]
    # The writes that store the elements as they are.
    copies: list[Write] = field(default_factory=list)


class Contents:
    def __init__(self, buffer: Buffer, born: int, is_full: bool) -> None:
        self.buffer = buffer
        self.born = born
        self.is_full = is_full
        # It only counts as full because it has escaped.
        self.is_assumed = False
        # It is blank again in each trip of a loop, so what earlier trips wrote proves nothing.
        self.is_reused = False
        self.writes: list[Write] = []
        # Those from the first one in a loop on.
        self.reads: list[Event] = []
        # The last write that may have copied unwritten elements, if any of those are left.
        self.tainted_at = 0
        # From then on, anyone may write to it.
        self.escaped_at = inf
        self._seen = self._work = 0
        # By the length of the rows that a flat buffer is seen to have; 0 for its own dimensions.
        self._boxes: dict[int, Boxes] = {}
        # Scopes in which it is full.
        self._full_in: tuple[Scope, ...] = ()
        # Writes that are complete once a loop ends.
        self._waiting: dict[Counter | None, list[tuple[Write, Scope | None, Box | None, int]]] = {}

    @property
    def has_escaped(self) -> bool:
        return self.escaped_at < inf

    def escape(self, now: int) -> None:
        self.is_full, self.tainted_at, self.escaped_at = True, 0, now

    def add(self, write: Write, may_taint: bool) -> None:
        self.writes.append(write)
        if may_taint and not self.has_escaped:
            self.tainted_at = write.number

    def is_written(self, scope: Scope, now: int) -> bool:
        """All of it is, and with nothing that was unwritten itself."""
        self._catch_up(now)
        return not self.tainted_at and self._is_full_in(scope)

    def was_just_written(self, view: View, indices: Indices, scope: Scope) -> bool:
        """At the same indices, on the way here."""
        return not self.tainted_at and any(
            write.site.view is view and write.indices == indices and scope.lies_in(write.scope)
            for write in self.writes[-_MAX_RECENT_WRITES:]
        )

    def gaps(self, scope: Scope, coordinates: Indices | None) -> list[Box] | None:
        """Some boxes of these elements that no box of written ones has. Ask `is_written` first."""
        boxes = self._boxes.get(0)
        if self._is_full_in(scope) or (boxes and coordinates is None):
            return []
        if not boxes or coordinates is None:
            return None
        extents = zip(coordinates, self.buffer.sizes or (), strict=True)
        box = tuple((max(low(index), 0), min(high(index) + 1, high(size))) for index, size in extents)
        return list(islice(boxes.gaps(box), _MAX_GAPS))

    def _is_full_in(self, scope: Scope) -> bool:
        if self.is_full or not self._full_in:
            return self.is_full
        return any(outer in self._full_in for outer in islice(scope.outwards(), MAX_HEIGHT))

    def _catch_up(self, now: int) -> None:
        for write in self.writes[self._seen :]:
            if len(write.site.view.buffers) == 1 and write.scope.height <= MAX_HEIGHT:
                self._classify(write)
        self._seen = len(self.writes)
        for loop in [loop for loop in self._waiting if not loop or loop.is_finished]:
            for write, home, box, row in self._waiting.pop(loop):
                if box:
                    self._add(write, box, row, now)
                elif home:
                    self._full_in = (home, *self._full_in[:_MAX_GAPS])
                else:
                    self.is_full = True
                    if write.number > self.tainted_at:
                        self.tainted_at = 0

    def _add(self, write: Write, box: Box, row: int, now: int) -> None:
        if self._work > _FIRST_WORK + _WORK_PER_WRITE * len(self.writes):
            return
        boxes, sizes = self._boxes.setdefault(row, Boxes()), [*map(high, self.buffer.sizes or ())]
        self._work += boxes.add(box)
        if row:
            sizes = [sizes[0] / row, row]
        else:
            write.boxed_at = now + 1
        if not any(boxes.gaps(tuple((0, size) for size in sizes))):
            self.is_full = True

    def _classify(self, write: Write) -> None:
        counters, box, row = _spanning(write), None, 0
        if counters is None:
            [place] = locate(write.site.view, write.indices)
            boxes = ((row, _box(it)) for row, it in _in_rows(place.coordinates))
            if not (found := next(((*it, row) for row, it in boxes if it), None)):
                return
            counters, box, row = found
        scope, outermost, picked = write.scope, None, _picked(write.scope, counters)
        counters |= set(picked.values())
        while scope.parent and scope is not self.buffer.scope:
            if scope.counter and scope.counter in counters:
                counters.remove(outermost := scope.counter)
            elif not (scope.is_fact or scope in picked or (scope.counter and scope.counter.is_constant)):
                break
            scope = scope.parent
        home = scope if scope.parent and scope is not self.buffer.scope else None
        if not counters and not (box and home):
            self._waiting.setdefault(outermost, []).append((write, home, box, row))


def _picked(scope: Scope, indexing: set[Counter]) -> dict[Scope, Counter]:
    """The innermost guard, if it only picks one trip of a loop, as for a command among concurrent ones."""
    match operands_of(CompoundKind.ALL, scope.guard)[0], [*symbols_of(scope.guard)]:
        case Compound(kind=CompoundKind.TEST, operands=[margin]), [
            Counter(is_constant=True, step=1) as counter
        ]:
            trip = abs(linear(margin)[1])
            ends = (it for it in (trip, counter.lower, counter.last) if counter.takes({counter: it}) == 1)
            if counter not in indexing and any(substituted(scope.guard, {counter: it}) == 1 for it in ends):
                return {scope: counter}
    return {}


def _spanning(write: Write) -> set[Counter] | None:
    """The loops with which it writes all of its buffer, one element a trip."""
    counters: set[Counter] = set()
    if write.indices is None:
        return counters
    if not write.site.view.is_whole:
        return None
    for index, size in zip(write.indices, write.site.view.sizes or (), strict=True):
        if isinstance(index, Counter) and index.origin is Origin.COUNTER and index not in counters:
            if (index.lower, index.upper, index.step) != (0, size, 1):
                return None
            counters.add(index)
        elif (index, size) != (0, 1):
            return None
    return counters


def _in_rows(coordinates: Indices | None) -> Iterator[tuple[int, Indices]]:
    """As they are; and then, in a flat buffer, as a row and a column for each stride."""
    if coordinates is not None:
        yield 0, coordinates
    for index in coordinates if coordinates and not coordinates[1:] else ():
        yield from ((it, [index // it, index % it]) for it in sorted(linear(index)[0].values()) if it > 1)


def _box(coordinates: Indices) -> tuple[set[Counter], Box] | None:
    """If they fill a box, that and the loops in which they do."""
    counters: list[Counter] = []
    for index in coordinates:
        if (own := _filling(index)) is None:
            return None
        counters += own
    if len(set(counters)) < len(counters):
        return None
    box = tuple((low(index), high(index) + 1) for index in coordinates)
    return {counter for counter in counters if counter.depth < EVERY_LOOP}, box


def _filling(index: Index) -> list[Counter] | None:
    """Its counters, if it takes every value in its interval as they run."""
    strides = []
    for part, factor in linear(index)[0].items():
        if not (isinstance(part, Counter) and part.is_constant):
            return None
        strides.append((abs(factor) * part.step, part))
    extent = 1.0
    for stride, counter in sorted(strides, key=lambda pair: pair[0]):
        if stride > extent:
            return None
        extent += stride * (counter.high - counter.low) / counter.step
    return [counter for _, counter in strides]
