"""Races among the trips or threads of one counter. The outer counters are equal, and the inner ones free."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, product

from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import NOWHERE, Buffer
from memlint.checks.races.faults import RaceKind, Starts
from memlint.checks.races.log import Contact, Mark, Moment
from memlint.checks.races.meeting import Referee, Rivalry, Setting, conflict, numbers, packing
from memlint.checks.races.order import (
    TEAMS,
    Side,
    Twin,
    another,
    between,
    endings,
    is_followed,
    may_precede,
    shared_loops,
)
from memlint.core.graph import Parallel
from memlint.core.threads import Enter, Runs, Spawn
from memlint.ir import Operation
from memlint.solve.counters import Counter, unknowns_of
from memlint.solve.expressions import (
    Index,
    Origin,
    Symbol,
    all_of,
    any_of,
    equal,
    inside,
    linear,
    negation,
    substituted,
    symbols_of,
)
from memlint.solve.implication import follows
from memlint.solve.isl import GaveUp
from memlint.solve.points import Hole, Point, Points

_SHARES = {Runs.ONE_THREAD: Parallel.THREADS, Runs.ONE_TEAM: Parallel.BLOCKS}


def check_parallel(referee: Referee) -> None:
    log, under = referee.log, defaultdict[Counter, list[Moment]](list)
    for moment in (*log.contacts, *log.barriers, *log.fences):
        for counter in moment.counters:
            under[counter] += [moment] * bool(counter.parallel)
    barriers = set(log.barriers)
    for counter, moments in under.items():
        if counter.op and moments:
            try:
                _Level(referee, counter, counter.op, moments, barriers).check()
            except GaveUp:
                log.races.leave_open(counter.op, "too-complex")


class _Level:
    def __init__(
        self, referee: Referee, counter: Counter, op: Operation, moments: list[Moment], barriers: set[Moment]
    ) -> None:
        self.referee = referee
        self.races = referee.races
        self.counter = counter
        self.depth = counter.depth - 1
        self.starts = self.races.ops.starts(op)
        self.setting = Setting(op, self.depth, self._parties, counter)
        self.contacts = [it for it in moments if isinstance(it, Contact)]
        self.firsts = {it.buffer: it for it in reversed(self.contacts)}
        self.barriers = [it for it in moments if it in barriers and self._is_its_team(it, Parallel.THREADS)]
        self.fences = [it for it in moments if not (isinstance(it, Contact) or it in barriers)]
        self.fences += [it for it in self.barriers if not is_followed(it, self._team_depth(it))]
        if counter.parallel is Parallel.TRIPS:
            self.fences += [
                it for it in moments if it in barriers and not _team(it, Parallel.THREADS, self.depth)
            ]
        guarded = [it for it in self.contacts if it.is_atomic or self._marks(it, Runs.LOCKED)]
        self.releases = [*self.fences, *(it for it in guarded if it.writes)]
        # A thread can only wait for a flag in a loop whose trips are not known.
        spinning = (it for it in guarded if not all(loop.is_exact for loop in it.counters[counter.depth :]))
        self.acquires = [*self.fences, *spinning]
        ahead = Symbol(Origin.COUNTER, counter.depth, 1, (counter.high - counter.low) / counter.step)
        self._nearest: dict[Contact, tuple[Moment | None, Moment | None]] = {}
        self.later = counter + ahead * counter.step

    def _is_its_team(self, moment: Moment, level: Parallel) -> bool:
        team = _team(moment, level, self.depth)
        return self.counter.parallel is level and team[-1].op is self.counter.op

    def _team_depth(self, moment: Moment) -> int:
        return max(it.depth for it in moment.counters if it.op is self.counter.op and it.parallel)

    def _marks(self, contact: Contact, *runs: Runs) -> list[Mark]:
        inner = (it for it in contact.marks if it.scope.loops > self.depth)
        return [it for it in inner if isinstance(it.step, Enter) and it.step.runs in runs]

    def check(self) -> None:
        for barrier in self.barriers:
            self._check_divergence(barrier)
        shared = defaultdict[Buffer, list[Contact]](list)
        for contact in filter(self._is_shared, self.contacts):
            shared[contact.buffer].append(contact)
            if self.barriers and contact.writes and self.races.ops.stores_address(contact.op):
                # A thread is taken to see only the addresses that it has stored itself.
                self.races.leave_open(self.setting.region, "unknown-memory", contact.operand)
        for contacts in shared.values():
            if not self._is_one_buffer(contacts, shared) or not any(it.writes for it in contacts):
                continue
            if self._has_own_slice(contacts) or self._is_scratch(contacts):
                continue
            later = {it: self._in_later_trip(it) for it in contacts}
            writes = [it for it in contacts if it.writes]
            reads = [it for it in contacts if not it.writes]
            for a, b in chain(product(writes, writes), product(writes, reads), product(reads, writes)):
                self.referee.spend()
                if conflict(a, b) and not self._are_in_two_phases(a, b):
                    self.referee.compare(
                        self.setting, Side(a), later[b], partial(self._rivalry, a, b, later[b])
                    )

    def _is_shared(self, contact: Contact) -> bool:
        level, buffer = self.counter.parallel, contact.buffer
        if level in TEAMS and contact.private_to in (level, Parallel.THREADS):
            return False
        is_mapped = self.starts is Starts.LOOP and level in TEAMS
        if is_mapped and buffer.op and self.races.ops.is_on_stack(buffer.op):
            # Each of those that the loop is mapped to will run the function around it.
            return bool(contact.private_to)
        if contact.private_to and level is Parallel.THREADS and self.starts is not Starts.LOOP:
            return True
        return buffer.scope.loops <= self.depth or (contact.is_unfollowed and not contact.private_to)

    def _is_one_buffer(self, contacts: list[Contact], shared: dict[Buffer, list[Contact]]) -> bool:
        """One that is not followed may be another in each trip, or go by a second name."""
        first = contacts[0]
        if not first.is_unfollowed:
            return True
        is_one = first.buffer is not NOWHERE and (
            first.buffer.scope.loops <= self.depth or bool(first.private_to)
        )
        others = [it for its in shared.values() if its is not contacts or not is_one for it in its]
        others = [it for it in others if it.private_to is first.private_to and self.referee.may_alias(it)]
        self.referee.spend(len(others))
        kinds = {(it.writes, it.is_atomic): it for it in contacts}.values()
        if any(conflict(*pair) for pair in product(kinds, others)):
            self.races.leave_open(self.setting.region, "unknown-memory", first.operand)
        return is_one

    def _may_be_localized(self, contact: Contact) -> bool:
        """In `do concurrent` and `simd`, a trip may use a variable as its own if it writes it first."""
        is_of_lanes = self.counter.parallel is Parallel.TRIPS and not self._marks(contact, Runs.TASKS)
        return is_of_lanes and contact.is_variable

    def _is_scratch(self, contacts: list[Contact]) -> bool:
        """A scalar that each trip reads only after it has written it, as it does the loop's index."""
        written = set[Scope]()
        for it in contacts:
            if it.place.coordinates != [] or not self._may_be_localized(it):
                return False
            if it.writes:
                written.add(it.scope)
            elif written.isdisjoint(it.scope.outwards()):
                return False
        return not all(it.writes for it in contacts)

    def _has_own_slice(self, contacts: list[Contact]) -> bool:
        """Along some axis, all that a trip touches lies between its own start and the next trip's."""
        counter, elements = self.counter, [it.place.coordinates or () for it in contacts]
        for indices in zip(*elements, strict=False) if not packing(contacts[0]) else ():
            parts = linear(indices[0])[0]
            start: Index = counter * (factor := parts.get(counter, 0))
            for part in (it for it in parts if all(symbol.depth <= self.depth for symbol in symbols_of(it))):
                start = start + part * parts[part]
            tests = (inside(index - start, abs(factor) * counter.step) for index in indices)
            guards = (it.scope.guards() for it in contacts)
            if factor and all(map(partial(follows, integers=self.referee.integers), tests, guards)):
                return True
        return False

    def _are_in_two_phases(self, a: Contact, b: Contact) -> bool:
        """There is plainly a barrier between them and, if they are in a loop, one on the way round."""
        if not self.barriers or a is b or a.task or b.task:
            return False
        first, second = (a, b) if a.number < b.number else (b, a)
        (before_first, after_first), (before_second, after_second) = map(self._passed, (first, second))
        loop = shared_loops(a, b, self.counter.depth)[-1:]
        return any(
            it and first.number < it.number < second.number for it in (after_first, before_second)
        ) and (not loop or any(it and loop[0] in it.counters for it in (before_first, after_second)))

    def _passed(self, contact: Contact) -> tuple[Moment | None, Moment | None]:
        """The nearest barriers in the text that a thread which makes the access gets to."""
        if contact not in self._nearest:
            around = set(contact.scope.outwards())
            passed = [it for it in self.barriers if it.scope in around]
            at = bisect(passed, contact.number, key=lambda it: it.number)
            self._nearest[contact] = passed[at - 1] if at else None, passed[at] if passed[at:] else None
        return self._nearest[contact]

    def _in_later_trip(self, contact: Contact) -> Side:
        place, tag = contact.place, contact.task and contact.task.tag
        indices = (place.condition, *(place.coordinates or ()), *((tag and tag.coordinates) or ()))
        return Side(contact, another(contact, self.depth, *indices) | {self.counter: self.later})

    def _rivalry(self, a: Contact, b: Contact, later: Side) -> Rivalry:
        together, loops = self._by_one_thread(a, b, later)
        condition = all_of(self.counter.takes(later.values), negation(together))
        holes, doubt = list[Hole](), self._doubt(a, b)
        for hole in self._separations(Side(a), later) if condition != 0 else ():
            holes += [hole] if hole else []
            doubt = doubt if hole else "unknown-order"
            if hole and hole.condition == 1:
                break
        return Rivalry(condition, holes, doubt, [self.counter, *loops])

    def _by_one_thread(self, a: Contact, b: Contact, later: Side) -> tuple[Index, list[Counter]]:
        """That a lock is held by both, or that they are one piece of the work that is shared out."""
        locks = [{_name(it) for it in self._marks(contact, Runs.LOCKED)} for contact in (a, b)]
        ways: list[Index] = [int(bool(locks[0] & locks[1]) and self.counter.parallel is not Parallel.BLOCKS)]
        loops: list[Counter] = []
        for one, other in product(self._shares(a), self._shares(b)):
            ones, others = (self._pieces(it) for it in (one, other))
            loops += (*ones[-1:], *others[-1:])
            if one is other:
                ways.append(all_of(*(equal(it, later.of(it)) for it in _chunked(ones, one.chunk))))
            xs, ys = ([it for it in its if it.op is its[-1].op] for its in (ones, others))
            if _name(one) and _name(other) and xs and len(xs) == len(ys):
                pairs = zip(_turn(xs, one.chunk), _turn(ys, other.chunk), strict=True)
                ways.append(all_of(*(equal(x, later.of(y)) for x, y in pairs)))
        return any_of(*ways), loops

    def _shares(self, contact: Contact) -> list[Mark]:
        kinds = [(runs, level) for runs, level in _SHARES.items() if level is self.counter.parallel]
        return [
            it for runs, level in kinds for it in self._marks(contact, runs) if self._is_its_team(it, level)
        ]

    def _pieces(self, mark: Mark) -> list[Counter]:
        return [it for it in mark.counters[self.depth :] if it.parallel not in TEAMS]

    def _separations(self, one: Side, other: Side) -> Iterator[Hole | None]:
        """Where a barrier lies between the two. None stands for one that may."""
        low, high = sorted((one.moment.number, other.moment.number))
        for barrier in self.barriers:
            is_near = low < barrier.number < high or any(
                shared_loops(barrier, it.moment, self.counter.depth) for it in (one, other)
            )
            if not is_near or barrier in self.fences:
                continue
            self.referee.spend()
            depth = self._team_depth(barrier)
            passed = Side(barrier, another(barrier, depth))
            for first, second in ((one, other), (other, one)):
                assert isinstance(first.moment, Contact)
                task = first.moment.task
                if task and isinstance(task.step, Spawn) and not task.step.token:
                    # A barrier does not wait for a thread's copies.
                    for wait, ends in endings(self.referee.log, first.at(task), depth):
                        yield None if ends is None else between(first, second, [wait, passed], ends)
                else:
                    yield between(first, second, [passed])

    def _doubt(self, a: Contact, b: Contact) -> str:
        ops, counter = self.races.ops, self.counter
        if self.starts is Starts.KERNEL and any(it.origin is Origin.OPAQUE for it in unknowns_of(counter)):
            return "unknown-grid"
        if counter.parallel is Parallel.TRIPS and a.number < b.number and self._marks(a, Runs.LANES):
            # Lanes run in step, so what comes first both in the text and in the trips may stay first.
            return "unknown-order"
        for contact in (a, b):
            # A loop that is mapped to threads is not run by each of them.
            inner = _team(contact, counter.parallel, counter.depth) if self.starts is not Starts.LOOP else ()
            is_mapped = any(it.op and ops.starts(it.op) is Starts.LOOP for it in inner)
            is_unsure = counter.parallel is Parallel.THREADS and ops.is_collective(contact.op)
            is_unsure |= self._is_undistributed and sum(not it.op for it in contact.counters) > 1
            is_unsure |= self._may_be_localized(contact) and self.firsts[contact.buffer].writes
            # Flang has the last lane store the index back into the original, which nobody means to share.
            is_unsure |= any(contact.operand in it.op.operands for it in self._marks(contact, Runs.LANES))
            if is_mapped or is_unsure or self._marks(contact, Runs.SOME, Runs.UNKNOWN):
                return "unknown-threads"
        for first, second in ((a, b), (b, a)):
            if any(may_precede(first, it, counter.depth) for it in self.releases) and any(
                may_precede(it, second, counter.depth) for it in self.acquires
            ):
                return "unknown-order"
        return ""

    @cached_property
    def _is_undistributed(self) -> bool:
        """No access depends on the thread, so ops on whole tiles are still meant for all threads at once."""
        indices = chain(*((it.scope.condition, *(it.place.coordinates or ())) for it in self.contacts))
        is_block = self.counter.parallel is Parallel.THREADS and self.starts in (Starts.LAUNCH, Starts.KERNEL)
        return is_block and not any(
            isinstance(it, Counter) and it.parallel is Parallel.THREADS for it in symbols_of(*indices)
        )

    def _check_divergence(self, barrier: Moment) -> None:
        """Whether one thread gets there on a trip on which another does not."""
        counter, scope = self.counter, barrier.scope
        values: dict[Symbol, Index] = {counter: Twin(counter)}
        for loop in barrier.counters[counter.depth :]:
            values[loop] = loop - loop.lower + substituted(loop.lower, values)
        unknowns = [it for it in unknowns_of(scope.condition) if it.depth > self.depth]
        if unknowns:
            self.races.leave_open(self.setting.region, "unknown-threads", unknowns[0].value)
            return
        reached = all_of(scope.condition, counter.takes(values))
        points = Points(self.referee.solver, all_of(reached, negation(scope.is_taken(values))))
        if points.is_empty():
            return
        if self.starts is Starts.KERNEL and unknowns_of(counter):
            self.races.leave_open(self.setting.region, "unknown-grid")
            return
        sides = Side(barrier), Side(barrier, values)
        self.referee.judge(self.setting, RaceKind.DIVERGENT_BARRIER, *sides, points, reached, loops=[counter])

    def _parties(
        self, one: Side, other: Side, point: Point
    ) -> tuple[Operation, str, tuple[int, ...], tuple[int, ...]]:
        """Two pieces of a loop that is shared out say more than two threads do."""
        counter, region = self.counter, self.setting.region
        axes = [it for it in one.moment.counters if it.op is region and it.parallel is counter.parallel]
        unit = {Starts.LOOP: "trip", Starts.COMMANDS: "command"}.get(self.starts or Starts.TEAM, "thread")
        if counter.parallel is Parallel.BLOCKS and self.starts is not Starts.LOOP:
            unit = "team" if self.starts is Starts.TEAM else "block"
        if isinstance(one.moment, Contact) and isinstance(other.moment, Contact):
            for mark in set(self._shares(one.moment)) & set(self._shares(other.moment)):
                if pieces := [it for it in self._pieces(mark) if it.op and it.op.start > mark.op.start]:
                    axes, unit, region = pieces, "trip", mark.op
        return region, unit, numbers(one, axes, point), numbers(other, axes, point)


def _team(moment: Moment, level: Parallel | None, depth: int) -> Sequence[Counter]:
    return [it for it in moment.counters[depth:] if it.parallel is level]


def _name(mark: Mark) -> str:
    return mark.step.name if isinstance(mark.step, Enter) else ""


def _chunked(loops: Sequence[Counter], chunk: Index) -> list[Index]:
    """What is equal in the trips that one thread is given together."""
    if not (loops and isinstance(chunk, int) and chunk > 1):
        return [*loops]
    return [*loops[:-1], (loops[-1] - loops[-1].lower) // (loops[-1].step * chunk)]


def _turn(loops: Sequence[Counter], chunk: Index) -> list[Index]:
    """What decides which thread a static schedule gives a trip to."""
    return [chunk, *(part for it in loops for part in (it.step, it.upper - it.lower, it - it.lower))]
