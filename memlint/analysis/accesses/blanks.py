"""Finds the reads of unwritten elements: what they read, less what earlier statements and trips wrote.

An element is blank from its allocation on, or from a copy of a blank element, until the next write. A write
that is not understood counts as one of all that it might write.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import NamedTuple

from memlint.analysis.accesses.boxes import Box
from memlint.analysis.accesses.contents import Contents, Event, Read, Suspect, Write
from memlint.analysis.accesses.faults import AccessFault, AccessKind, Act
from memlint.analysis.accesses.points import Hole, Point, Points, value_at
from memlint.analysis.accesses.scopes import EVERY_LOOP, MAX_HEIGHT, Counter, Scope, unknowns_of
from memlint.analysis.accesses.terms import (
    Index,
    Kind,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    below,
    equal,
    high,
    linear,
    low,
    operands_of,
    substituted,
    symbols_of,
)
from memlint.analysis.accesses.verdicts import judge
from memlint.analysis.accesses.views import Buffer, Indices, Place, locate, route
from memlint.analysis.accesses.walk import Record, Walk
from memlint.analysis.isl import GaveUp
from memlint.ir import Operation

# Looking at a write costs 1 and subtracting it more, so that the work on a buffer is linear in its accesses.
_FIRST_BUDGET, _BUDGET_PER_ACCESS, _COST_OF_HOLE = 20_000, 100, 25
_MAX_COPYING_OPS = 24
_MAX_STAINS = 4

Values = Mapping[Symbol, Index]


class _Blank(NamedTuple):
    """The trips of an event in which its element is blank."""

    points: Points
    # Where the element was left unwritten, and the ops that have copied it since.
    buffer: Buffer
    coordinates: Indices
    copies: tuple[Operation, ...] = ()

    def substituted(self, values: Values) -> _Blank:
        coordinates = [substituted(index, values) for index in self.coordinates]
        return self._replace(points=self.points.substituted(values), coordinates=coordinates)


class _Instance(NamedTuple):
    """One trip of an event, with these values for its symbols."""

    event: Event
    values: Values


def find_blank_reads(walk: Walk) -> None:
    search = _Search(walk)
    for read in walk.reads:
        if read.scope.height <= MAX_HEIGHT:
            with suppress(GaveUp):
                search.follow(read)
    for buffer in list(search.stains):
        if buffer.outlives and buffer not in search.reported:
            with suppress(GaveUp):
                search.hand_out(buffer)


class _Search:
    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        # The writes that copy blank elements to each buffer.
        self.stains: dict[Buffer, list[tuple[Write, _Blank]]] = {}
        self.reported: set[Buffer] = set()
        self.budgets: dict[Contents, int] = {}

    def follow(self, read: Read) -> None:
        uses = _uses(read, self.walk.record)
        if uses and not self.walk.record.is_settled(read.op, AccessKind.UNINITIALIZED_READ):
            use = min(uses, key=lambda scope: scope.height)
            for suspect in read.suspects:
                for blank in self._blanks(read, suspect):
                    if self._report(Act.READS, read, read.name, suspect.place, blank, use):
                        self.reported.add(suspect.place.buffer)
                        return
        elif not uses:
            for suspect in read.suspects if read.copies else ():
                for blank in self._blanks(read, suspect):
                    if len(blank.copies) < _MAX_COPYING_OPS and not blank.points.is_empty():
                        self._stain(read, blank)

    def _stain(self, read: Read, blank: _Blank) -> None:
        for write in (write for writes in read.copies.values() for write in writes):
            for buffer in dict.fromkeys(write.view.buffers):
                if buffer in self.walk.contents and self.walk.contents[buffer].lost_at > write.number:
                    lanes = {
                        old: new
                        for old, new in zip(read.lanes, write.lanes, strict=False)
                        if isinstance(old, Symbol)
                    }
                    copied = blank.substituted(lanes)._replace(
                        copies=(*blank.copies, *dict.fromkeys((read.op, write.op)))
                    )
                    self.stains.setdefault(buffer, []).append((write, copied))

    def hand_out(self, buffer: Buffer) -> None:
        """As if all of it were read at the end."""
        walk = self.walk
        walk.scope = Scope(None)
        if walk.contents[buffer].stained_at and (element := walk.spread(buffer.sizes or ())) is not None:
            end = Event(walk.now + 1, self.stains[buffer][0][0].op, (), walk.scope, buffer, element)
            place = Place(1, buffer, element)
            for write, blank in self._copied(end, place, end.scope.condition):
                end.op, end.calls = write.op, write.calls
                # To return the clone of a blank buffer is no worse than to return that buffer.
                if write.op is not buffer.op and self._report(
                    Act.HANDS_OUT, end, buffer.name, place, blank, end.scope
                ):
                    return

    def _blanks(self, read: Read, suspect: Suspect) -> Iterator[_Blank]:
        place, gaps = suspect
        buffer, element = place.buffer, place.coordinates
        reached = all_of(read.scope.condition, place.condition)
        if element is not None and not read.is_in_bounds:
            reached = all_of(reached, *map(_is_inside, element, buffer.sizes or ()))
        if gaps != []:
            if gaps and element is not None:
                reached = all_of(reached, any_of(*(_is_in_box(element, gap) for gap in gaps)))
            holes = self._holes(read, place, reached, None)
            yield _Blank(Points(reached, holes), buffer, element or ())
            reached = all_of(read.scope.condition, place.condition)
        if element is not None:
            yield from (blank for _, blank in self._copied(read, place, reached))

    def _copied(self, read: Event, place: Place, reached: Index) -> Iterator[tuple[Write, _Blank]]:
        buffer = place.buffer
        for write, blank in reversed(self.stains.get(buffer, [])[-_MAX_STAINS:]):
            for there in locate(write.view, write.indices):
                if there.buffer is not buffer or there.coordinates is None:
                    continue
                own = _own_symbols(write, there, blank.points.symbols, symbols_of(*blank.coordinates))
                if any(symbol.origin is Origin.OPAQUE for symbol in own):
                    continue
                values, hits = _aligned(write, there, own, place.coordinates)
                copy = _Instance(write, values)
                is_copied = all_of(reached, hits, all_of(*_orders(copy, _Instance(read, {}), buffer)))
                if is_copied != 0:
                    source = blank.substituted(values)
                    holes = source.points.holes + self._holes(read, place, is_copied, copy)
                    yield (
                        write,
                        source._replace(points=Points(all_of(is_copied, source.points.condition), holes)),
                    )

    def _holes(self, read: Event, place: Place, reached: Index, since: _Instance | None) -> list[Hole]:
        """Where a write to the element comes before the read, and after the copy if there is one."""
        buffer, holes = place.buffer, []
        contents, given = self.walk.contents[buffer], set(operands_of(Kind.ALL, reached))
        self._spend(contents, -_BUDGET_PER_ACCESS)
        for write in reversed(contents.writes):
            self._spend(contents, 1)
            if (not since and write.boxed_at <= read.number) or not _may_precede(write, read, buffer):
                continue
            if since and not _may_precede(since.event, write, buffer):
                continue
            for there in locate(write.view, write.indices):
                if there.buffer is buffer and _may_overlap(there.coordinates, place.coordinates):
                    self._spend(contents, _COST_OF_HOLE)
                    values, hits = _aligned(write, there, _own_symbols(write, there), place.coordinates)
                    instance = _Instance(write, values)
                    is_between = all_of(
                        any_of(*_orders(instance, _Instance(read, {}), buffer)),
                        any_of(*_orders(since, instance, buffer)) if since else 1,
                    )
                    rest = all_of(
                        *(it for it in operands_of(Kind.ALL, all_of(hits, is_between)) if it not in given)
                    )
                    if rest == 1:
                        return [Hole((), 1)]
                    fresh = symbols_of(*values.values()).keys() - symbols_of(
                        reached, *place.coordinates or ()
                    )
                    own = [it for it in symbols_of(rest) if it in fresh and it.depth == EVERY_LOOP]
                    holes.append(Hole(own, rest))
        return holes

    def _spend(self, contents: Contents, cost: int) -> None:
        first = _FIRST_BUDGET + _BUDGET_PER_ACCESS * len(contents.writes)
        self.budgets[contents] = max(self.budgets.get(contents, first) - cost, 0)
        if not self.budgets[contents]:
            raise GaveUp

    def _report(self, act: Act, read: Event, name: str, place: Place, blank: _Blank, use: Scope) -> bool:
        """Whether it is certain."""
        is_used = use.condition
        points = blank.points.where(is_used)
        reached = all_of(read.scope.condition, is_used)
        if not (found := judge(points, reached, read.scope, partial(self._is_meant, place, blank))):
            return False
        point, witness = found
        self.walk.record.report(
            AccessFault(
                *(AccessKind.UNINITIALIZED_READ, act, read.op, read.calls, witness, name),
                *(blank.buffer.name, blank.buffer.op, route(read.view, place.buffer)),
                element=tuple(value_at(index, point) for index in blank.coordinates),
                sources=blank.copies,
            )
        )
        return witness.is_certain

    def _is_meant(self, place: Place, blank: _Blank, _: Point) -> bool:
        """What is read and what is written depend on the same unknowns, and not on two that may be equal."""
        reading = unknowns_of(*place.coordinates or (), *blank.coordinates, blank.points.condition)
        writing = unknowns_of(*(hole.condition for hole in blank.points.holes))
        sizing = unknowns_of(*blank.buffer.sizes or ())
        if self.walk.are_one_shape(reading | writing, blank.buffer):
            return True
        if not reading:
            return all(symbol.origin is Origin.NUMBER for symbol in writing)
        return writing <= reading and unknowns_of(*blank.coordinates) <= writing | sizing


def _uses(read: Read, record: Record) -> list[Scope]:
    """Where something is computed from what it reads."""
    if not read.value:
        return [] if read.copies else [read.scope]
    users = (user for user in read.value.users if user not in read.copies and user.block in read.scopes)
    scopes = (read.scopes[user.block] for user in users if not record.is_dead(user))
    return [scope for scope in scopes if scope.height <= MAX_HEIGHT]


def _is_inside(index: Index, size: Index) -> Index:
    return all_of(at_least(index, 0), below(index, size))


def _is_in_box(element: Indices, box: Box) -> Index:
    return all_of(
        *(at_least(index, int(start)) for index, (start, _) in zip(element, box, strict=True)),
        *(
            below(index, int(end))
            for index, (_, end) in zip(element, box, strict=True)
            if end <= high(index) and end < inf
        ),
    )


def _may_overlap(one: Indices | None, other: Indices | None) -> bool:
    return all(low(a) <= high(b) and low(b) <= high(a) for a, b in zip(one or (), other or (), strict=False))


def _shared_loops(first: Event, second: Event, buffer: Buffer) -> list[Counter]:
    """Those around both in whose trips the buffer is the same."""
    pairs = zip(first.scope.counters(), second.scope.counters(), strict=False)
    return [one for one, other in pairs if one is other and one.depth > buffer.scope.loops]


def _may_precede(first: Event, second: Event, buffer: Buffer) -> bool:
    if first.scope.height > MAX_HEIGHT:
        raise GaveUp
    return first.number < second.number or bool(_shared_loops(first, second, buffer))


def _orders(first: _Instance, second: _Instance, buffer: Buffer) -> list[Index]:
    """That the first comes first: if parallel loops run trip by trip, and if all trips keep in step."""
    loops = _shared_loops(first.event, second.event, buffer)
    orders = []
    for ordering in (loops, [loop for loop in loops if not loop.is_parallel]):
        is_before: Index = int(first.event.number < second.event.number)
        for loop in reversed(ordering):
            one, other = first.values.get(loop, loop), second.values.get(loop, loop)
            is_before = (
                at_least(other, one)
                if is_before == 1
                else any_of(below(one, other), all_of(equal(one, other), is_before))
            )
        orders.append(is_before)
    return orders


def _own_symbols(
    write: Write, place: Place, *others: Sequence[Symbol] | Mapping[Symbol, None]
) -> list[Symbol]:
    """Those that may differ between the write and a read of the same buffer."""
    symbols = symbols_of(
        *write.scope.counters(), write.scope.condition, place.condition, *place.coordinates or ()
    )
    for more in others:
        symbols |= dict.fromkeys(more)
    return [symbol for symbol in symbols if symbol.depth > place.buffer.scope.loops]


def _aligned(write: Write, place: Place, own: list[Symbol], element: Indices | None) -> tuple[Values, Index]:
    """New values for the write's own symbols, and the condition that with those it writes the element."""
    values: dict[Symbol, Index] = {symbol: Symbol(Origin.COUNTER, EVERY_LOOP) for symbol in own}
    fresh = set(values.values())
    equations = []
    for index, wanted in zip(place.coordinates or (), element or (), strict=False):
        difference = substituted(index, values) - wanted
        # Solving for a symbol spares isl the work, and often the question.
        factors = linear(difference)[0]
        nested = symbols_of(*(part for part in factors if not isinstance(part, Symbol)))
        solvable = [
            it
            for it in factors
            if isinstance(it, Symbol) and it in fresh and abs(factors[it]) == 1 and it not in nested
        ]
        if solvable:
            solution = {solvable[-1]: solvable[-1] - difference * factors[solvable[-1]]}
            values = {symbol: substituted(value, solution) for symbol, value in values.items()}
        else:
            equations.append((index, wanted))
    intervals = [at_least(values[it], int(it.low)) for it in own if it.low > -inf]
    intervals += [at_least(int(it.high), values[it]) for it in own if it.high < inf]
    return values, all_of(
        write.scope.is_taken(values),
        substituted(place.condition, values),
        *intervals,
        *(equal(substituted(index, values), wanted) for index, wanted in equations),
    )
