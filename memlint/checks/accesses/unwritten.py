"""Finds the reads of unwritten elements: what they read, less what earlier statements and trips wrote.

An element is blank from its allocation on, or from a copy of a blank element, until the next write. A write
that is not understood counts as one of all that it might write.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from math import inf
from typing import NamedTuple

from memlint.checks.accesses.boxes import Box
from memlint.checks.accesses.contents import Contents, Event, Read, Suspect, Write
from memlint.checks.accesses.faults import AccessKind, Verdict
from memlint.checks.accesses.overlaps import (
    Instance,
    hitting,
    may_overlap,
    may_precede,
    own_symbols,
    precedes,
)
from memlint.checks.accesses.scopes import MAX_HEIGHT, Scope
from memlint.checks.accesses.verdicts import judge
from memlint.checks.accesses.views import Buffer, Indices, Location, locate
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Act
from memlint.ir import Operation
from memlint.solve.counters import EVERY_LOOP, Counter, unknowns_of
from memlint.solve.expressions import (
    CompoundKind,
    FloatTest,
    Index,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    below,
    inside,
    operands_of,
    substituted,
    symbols_of,
    weight,
)
from memlint.solve.isl import GaveUp
from memlint.solve.points import Hole, Point, Points, value_at

_KIND = AccessKind.UNINITIALIZED_READ
# To look at a write costs 1 and to subtract it more, so that the work on a buffer is linear in its accesses.
_FIRST_BUDGET, _BUDGET_PER_ACCESS, _COST_OF_HOLE = 20_000, 30, 25
_MAX_COPYING_OPS, _MAX_USES = 24, 4
# A read is compared with so many of the latest copies of blank elements.
_MAX_TAINTS = 4
_WIDEST_NUMBER = 16
_HEAVIEST_COPIED = 1_000


class _Blank(NamedTuple):
    """The trips of an event in which its element is blank."""

    points: Points
    # Where the element was left unwritten, and the ops that have copied it since.
    buffer: Buffer
    coordinates: Indices
    copies: tuple[Operation, ...] = ()

    @property
    def is_simple(self) -> bool:
        """Each copy puts its indices into these, which multiplies their weight."""
        parts = (*self.coordinates, self.points.condition, *(hole.condition for hole in self.points.holes))
        return len(self.copies) < _MAX_COPYING_OPS and max(map(weight, parts)) <= _HEAVIEST_COPIED

    def substituted(self, values: Mapping[Symbol, Index]) -> _Blank:
        coordinates = [substituted(index, values) for index in self.coordinates]
        return self._replace(points=self.points.substituted(values), coordinates=coordinates)


def find_unwritten_reads(walk: Walk) -> None:
    search = _Search(walk)
    for read in walk.reads:
        try:
            search.follow(read)
        except GaveUp:
            walk.integers.is_approximate = True
            walk.record.count_read(read.site.op, Verdict.TOO_COMPLEX)
    for buffer in search.taints:
        with suppress(GaveUp):
            if walk.is_outermost and buffer.outlives and buffer.type and buffer not in search.reported:
                search.hand_out(buffer)


class _Search:
    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        self.solver = walk.solver
        # The writes that copy blank elements to each buffer.
        self.taints: dict[Buffer, list[tuple[Write, _Blank]]] = {}
        self.reported: set[Buffer] = set()
        # No write that the read at hand was compared with is only taken to have happened.
        self.is_exact = True
        self.budgets: dict[Contents, int] = {}

    def follow(self, read: Read) -> None:
        """Reports it if it uses a blank element, or else notes where it copies one."""
        every, op = sorted(self._uses(read), key=lambda scope: scope.height), read.site.op
        uses = every[:_MAX_USES]
        if not (uses or read.copies) or (uses and self.walk.record.has_error(op, _KIND)):
            return
        if max(scope.height for scope in (read.scope, *uses)) > MAX_HEIGHT or not self.solver.admits(
            read.scope.condition
        ):
            raise GaveUp
        self.is_exact = all(
            place.coordinates is not None and not self.walk.contents[place.buffer].is_reused
            for place, _ in read.suspects
        )
        is_plain = any(use is read.scope for use in uses)
        for suspect in read.suspects:
            exists = all_of(*(at_least(size, 0) for size in suspect.place.buffer.sizes or ()))
            for blank in self._blanks(read, suspect):
                if blank.points.where(exists).is_empty():
                    continue
                if any(self._report(read, suspect.place.buffer, blank, use) for use in uses):
                    return
                self.is_exact &= uses == every
                if read.copies and not is_plain:
                    # What one trip of an op copies, a later one may copy again.
                    is_chained = any(_shares_buffer(it, read) for it in read.peers)
                    self.is_exact &= blank.is_simple and not is_chained
                    if blank.is_simple:
                        self._taint(read, blank)
        if not self.is_exact:
            self.walk.record.count_read(op, Verdict.UNDECIDED)

    def _uses(self, read: Read) -> Iterator[Scope]:
        """Where something is computed from what it reads."""
        cases: dict[Scope | None, list[Index]] = {}
        for consumer, when, lanes in read.uses:
            scope = read.scopes.get(consumer.node) if consumer.node else read.scope
            masks = (it for it in self.walk.masks.get(consumer.store, ()) if it[0] >= read.number)
            _, own, mask = next(masks, (0, lanes, 1))
            if len(own) != len(lanes):
                mask = read.scope.unknown_flag()
            values = {it: lane for it, lane in zip(own, lanes, strict=False) if isinstance(it, Symbol)}
            cases.setdefault(scope, []).append(all_of(when, substituted(mask, values)))
        for scope, flags in cases.items():
            # What is certain must not be lost among what is not.
            followed = [it for it in flags if all(symbol.is_free for symbol in symbols_of(it))]
            for when in dict.fromkeys((any_of(*followed), any_of(*flags))):
                if scope and (use := scope.where(when)):
                    yield use

    def _taint(self, read: Read, blank: _Blank) -> None:
        for write in read.copies:
            lanes = zip(read.lanes, write.lanes, strict=False)
            copied = blank.substituted({old: new for old, new in lanes if isinstance(old, Symbol)})
            copied = copied._replace(copies=(*blank.copies, *dict.fromkeys((read.site.op, write.site.op))))
            for buffer in dict.fromkeys(write.site.view.buffers):
                contents = self.walk.contents.get(buffer)
                if contents and contents.escaped_at > write.number and write.scope.height <= MAX_HEIGHT:
                    self.taints.setdefault(buffer, []).append((write, copied))
                    self._doubt_later_trips(contents, write)

    def _doubt_later_trips(self, contents: Contents, write: Write) -> None:
        """A read before the copy in a loop may get what the trip before has copied."""
        self._spend(contents, len(contents.reads))
        if any(it.number < write.number and may_precede(write, it, contents.buffer) for it in contents.reads):
            for read in contents.reads:
                self.walk.record.count_read(read.site.op, Verdict.UNDECIDED)

    def hand_out(self, buffer: Buffer) -> None:
        """As if all of it were read at the end."""
        walk = self.walk
        walk.scope = Scope(None)
        if (
            not walk.contents[buffer].tainted_at
            or (element := walk.enter_elements(buffer.sizes or ())) is None
        ):
            return
        end = Event(walk.now + 1, self.taints[buffer][0][0].site, walk.scope)
        for write, blank in self._copied(end, Location(1, buffer, element), end.scope.condition):
            end.site = write.site._replace(act=Act.HANDS_OUT, name=buffer.name)
            # To return the clone of a blank buffer is no worse than to return that buffer.
            if write.site.op is not buffer.op and self._report(end, buffer, blank, end.scope):
                return

    def _blanks(self, read: Read, suspect: Suspect) -> Iterator[_Blank]:
        place, gaps = suspect
        buffer, element = place.buffer, place.coordinates
        reached = all_of(read.scope.condition, place.condition)
        if element is not None and not read.is_in_bounds:
            reached = all_of(reached, *map(inside, element, buffer.sizes or ()))
        if gaps != []:
            is_left = any_of(*(_is_in_box(element or (), gap) for gap in gaps)) if gaps else 1
            points = Points(self.solver, all_of(reached, is_left), self._holes(read, place, reached, None))
            yield _Blank(points, buffer, element or ())
        if element is not None:
            yield from (blank for _, blank in self._copied(read, place, reached))

    def _copied(self, read: Event, place: Location, reached: Index) -> Iterator[tuple[Write, _Blank]]:
        buffer = place.buffer
        self.is_exact &= len(taints := self.taints.get(buffer, [])) <= _MAX_TAINTS
        for write, blank in reversed(taints[-_MAX_TAINTS:]):
            for there in locate(write.site.view, write.indices):
                own = own_symbols(write, there, [*blank.points.symbols, *symbols_of(*blank.coordinates)])
                is_exact = there.coordinates is not None and all(it.origin is not Origin.OPAQUE for it in own)
                if there.buffer is not buffer or not is_exact:
                    self.is_exact &= there.buffer is not buffer
                    continue
                copy, hits = hitting(write, there, own, place.coordinates)
                is_copied = all_of(reached, hits, *precedes(copy, Instance(read, {}), buffer))
                if is_copied != 0:
                    source = blank.substituted(copy.values)
                    holes = source.points.holes + self._holes(read, place, is_copied, copy)
                    points = Points(self.solver, all_of(is_copied, source.points.condition), holes)
                    yield write, source._replace(points=points)

    def _holes(self, read: Event, place: Location, reached: Index, since: Instance | None) -> list[Hole]:
        """Where a write to the element comes before the read, and after the copy if there is one."""
        buffer, holes = place.buffer, []
        given, shared = set(operands_of(CompoundKind.ALL, reached)), symbols_of(*place.coordinates or ())
        writes = list(self._writes(read, place, since))
        if not since and any(_fills_before(write, read, given) for write, _ in writes):
            return [Hole((), 1)]
        for write, there in writes:
            varying = own_symbols(write, there)
            self.is_exact &= there.coordinates is not None or (
                write.indices is None and not self.walk.contents[buffer].is_assumed
            )
            self.is_exact &= all(symbol.origin is not Origin.OPAQUE for symbol in varying)
            instance, hits = hitting(write, there, varying, place.coordinates)
            is_before = any_of(*precedes(instance, Instance(read, {}), buffer))
            is_after = any_of(*precedes(since, instance, buffer)) if since else 1
            parts = operands_of(CompoundKind.ALL, all_of(hits, is_before, is_after))
            if (condition := all_of(*(part for part in parts if part not in given))) == 1:
                return [Hole((), 1)]
            new = symbols_of(*instance.values.values())
            own = [
                it
                for it in symbols_of(condition)
                if it in new and it.depth == EVERY_LOOP and it not in shared
            ]
            holes.append(Hole(own, condition))
        return holes

    def _writes(
        self, read: Event, place: Location, since: Instance | None
    ) -> Iterator[tuple[Write, Location]]:
        """Those that may make a hole, from the latest."""
        buffer = place.buffer
        contents = self.walk.contents[buffer]
        self._spend(contents, -_BUDGET_PER_ACCESS)
        for write in chain(read.peers, reversed(contents.writes)):
            self._spend(contents, 1)
            if write.boxed_at <= read.number and not since:
                continue
            if write.scope.height > MAX_HEIGHT:
                raise GaveUp
            if may_precede(write, read, buffer) and (not since or may_precede(since.event, write, buffer)):
                for there in locate(write.site.view, write.indices):
                    if there.buffer is buffer and may_overlap(there.coordinates, place.coordinates):
                        self._spend(contents, _COST_OF_HOLE + weight(write.scope.condition))
                        yield write, there

    def _spend(self, contents: Contents, cost: int) -> None:
        first = _FIRST_BUDGET + _BUDGET_PER_ACCESS * len(contents.writes)
        self.budgets[contents] = max(self.budgets.get(contents, first) - cost, 0)
        if not self.budgets[contents]:
            raise GaveUp

    def _report(self, read: Event, buffer: Buffer, blank: _Blank, use: Scope) -> bool:
        """Whether it is certain."""
        if _has_loaded_extent(blank):
            self.is_exact = False
            return False
        reached = all_of(read.scope.condition, use.condition)
        points = blank.points.where(use.condition)
        try:
            found = judge(points, reached, read.scope, lambda *_: self._is_meant(blank))
        except GaveUp:
            if not read.lanes or use is read.scope:
                raise
            # Which lanes are used is too hard a question, so any may be.
            self.is_exact, use = False, read.scope.fork(2)[0]
            found = judge(points := blank.points, read.scope.condition, read.scope, lambda *_: False)
        if not found or _is_partly_written(read, points, found[0]):
            self.is_exact = self.is_exact and points is not blank.points and points.is_empty()
            return False
        point, witness = found
        if _has_loaded_guard(use) or (read.is_vague and not _is_all_blank(read, points, point)):
            witness = witness._replace(is_certain=False)
        fault = read.site.fault(_KIND, witness, buffer, blank.buffer)
        element = tuple(value_at(index, point) for index in blank.coordinates)
        self.walk.record.report(fault._replace(element=element, sources=blank.copies))
        self.reported.add(buffer)
        return witness.is_certain

    def _is_meant(self, blank: _Blank) -> bool:
        """What is read and what is written depend on the same unknowns, and not on two that may be equal."""
        reading = unknowns_of(*blank.coordinates, blank.points.condition)
        writing = unknowns_of(*(hole.condition for hole in blank.points.holes))
        if self.walk.shapes.are_one(reading | writing, blank.buffer):
            return True
        if not reading:
            return all(symbol.origin is Origin.NUMBER for symbol in writing)
        sizing = unknowns_of(*blank.buffer.sizes or ())
        return writing <= reading and unknowns_of(*blank.coordinates) <= writing | sizing


def _shares_buffer(one: Event, other: Event) -> bool:
    return not set(one.site.view.buffers).isdisjoint(other.site.view.buffers)


def _fills_before(write: Write, read: Event, given: set[Index]) -> bool:
    """It writes all of its one buffer earlier in the same trip, whenever the given conditions hold."""
    return (
        write.indices is None
        and len(write.site.view.buffers) == 1
        and write.number < read.number
        and set(write.scope.counters()) <= set(read.scope.counters())
        and set(operands_of(CompoundKind.ALL, write.scope.condition)) <= given | {1}
    )


def _trip(point: Point, lanes: Container[Symbol]) -> Point:
    """Without these, and without the trips of the copies that lead to them."""
    return {it: value for it, value in point.items() if it not in lanes and it.depth < EVERY_LOOP}


def _is_partly_written(read: Event, blank: Points, point: Point) -> bool:
    """The other bytes of the number may be padding, or bit-fields that a mask drops."""
    byte = read.lanes[-1] if read.site.view.is_of_bytes and read.lanes else 0
    if not (isinstance(byte, Counter) and byte.high < _WIDEST_NUMBER):
        return False
    trip = blank.substituted(_trip(point, [byte]))
    return any(trip.substituted({byte: at}).is_empty() for at in range(int(byte.high) + 1))


def _is_all_blank(read: Event, blank: Points, point: Point) -> bool:
    """Each of its lanes is, on that trip."""
    lanes = symbols_of(*read.lanes)
    trip = _trip(point, lanes)
    return not lanes or blank.substituted(trip).covers(substituted(read.scope.condition, trip), lanes)


def _has_loaded_extent(blank: _Blank) -> bool:
    """How many elements are read is a count that is kept apart, as a container's is. It may well be zero."""
    counters = (symbol for symbol in symbols_of(*blank.coordinates) if isinstance(symbol, Counter))
    bounding = unknowns_of(*counters) - unknowns_of(*blank.buffer.sizes or ())
    return any(symbol.origin is Origin.OPAQUE for symbol in bounding)


def _has_loaded_guard(scope: Scope) -> bool:
    """It may say just that the element is written."""
    symbols = symbols_of(*(it.guard for it in scope.outwards() if not it.is_fact))
    return any(it.origin is Origin.OPAQUE and not isinstance(it, Counter | FloatTest) for it in symbols)


def _is_in_box(element: Indices, box: Box) -> Index:
    return all_of(
        *(at_least(index, int(start)) for index, (start, _) in zip(element, box, strict=True)),
        *(below(index, int(end)) for index, (_, end) in zip(element, box, strict=True) if end < inf),
    )
