"""The state of a walk through a function and those that it calls: where it is, and what has been written."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from memlint.checks.accesses.contents import Contents, Event, Read, Suspect, Write
from memlint.checks.accesses.environment import Activation, Environment, Extents, GuessLog, Option
from memlint.checks.accesses.faults import Verdict
from memlint.checks.accesses.record import Record, Site
from memlint.checks.accesses.scopes import MAX_HEIGHT, Scope
from memlint.checks.accesses.shapes import Shapes
from memlint.checks.accesses.views import Buffer, Indices, View, locate
from memlint.checks.races.log import ThreadLog
from memlint.core.accesses import Access, Act, Consumer, Gives, Load, Operand
from memlint.core.flow import Flow
from memlint.core.graph import Parallel, Step, Term
from memlint.core.steps import Call
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import Pointer
from memlint.solve.arithmetic import Integers
from memlint.solve.counters import Counter
from memlint.solve.expressions import Index, Origin, Symbol, holds, low, minimum
from memlint.solve.points import Solver

# The nodes and steps after which a walk follows no more calls, and more for each op of its function.
_FIRST_WORK, _WORK_PER_OP = 50_000, 10
# Little is decided about what lies behind the pointers of a caller that is not seen.
_THRIFT = 8


class Entrance(NamedTuple):
    """What a function was entered with."""

    arguments: Sequence[Option]
    # The positions at which a recursion may pass less (1) or more (-1).
    dropped: frozenset[tuple[int, int]] = frozenset()


class Walk:
    def __init__(
        self, record: Record, function: Function, is_outermost: bool, guesses: GuessLog | None = None
    ) -> None:
        self.record = record
        # Nothing in the module calls the function, so its parameters are the inputs of the program.
        self.is_outermost = is_outermost
        # It tries small sizes, and proves nothing.
        self.is_trial = False
        self.integers = Integers()
        self.solver = Solver()
        self.scope = Scope(None)
        self.guesses = guesses or GuessLog()
        self.environment = Environment(Activation(self.integers, self.escape, self.guesses), self.scope)
        # The functions that it is in, and the calls that lead here, inlined ones too.
        self.entered = [function]
        self.entrances: dict[Function, Entrance] = {}
        self.calls: tuple[Operation, ...] = ()
        interface = record.flows[function].interface
        self.has_pointers = any(isinstance(it, Pointer) for it in interface.parameter_types)
        self.work, self._most_work = 0, _FIRST_WORK + _WORK_PER_OP * interface.size
        self._most_work //= _THRIFT if self.has_pointers else 1
        record.enter(function)
        # The counters whose bounds are not constant, and the checks that wait until all of them are known.
        self.open_loops: list[Counter] = []
        self.postponed: list[Callable[[set[Symbol]], None]] = []
        # The number of the last event, and how many buffers have escaped.
        self.now = self.escapes = 0
        # When the region began that may run at any time. It is not known what it finds in older buffers.
        self.deferred_at = 0
        self.contents: dict[Buffer, Contents] = {}
        self.globals: dict[Operation | None, Buffer] = {}
        # The globals that code which is not seen may be the first to write.
        self.exposed: list[Buffer] = []
        # Those that may see unwritten elements, and the last for each step.
        self.reads: list[Read] = []
        self.loaded: dict[Load, Read] = {}
        # Those of the structured op that is under way.
        self.in_turn: list[Read] = []
        # Each time that a masked store was met: when, its lanes, and which of them it writes.
        self.masks: dict[Operation | None, list[tuple[int, Indices, Index]]] = {}
        # The pointers that have been stored in each buffer.
        self._held: dict[Buffer, dict[tuple[Environment, Term], None]] = {}
        self.shapes = Shapes()
        self.log = ThreadLog(record.races) if record.races else None
        # The ops whose bounds are not proved, although index and size were affine.
        self.exactly_judged: set[Operation] = set()

    # Control

    @property
    def is_tired(self) -> bool:
        return self.work >= self._most_work

    def flow_to_enter(self, call: Call) -> Flow | None:
        callee = call.callee
        if call.has_aliases:
            self.record.given_up.add(callee)
            return None
        is_worth_it = (self.is_outermost or not self.record.is_open(callee)) and not self.is_tired
        # A recursion may go through a second function, as that of an asynchronous task does.
        most = 1 if self.has_pointers else 2
        is_in_recursion = callee.is_recursive and sum(it.is_recursive for it in self.entered) >= most
        flow = self.record.flows.get(callee)
        if not (flow and is_worth_it) or is_in_recursion or callee in self.entered:
            return None
        self.record.enter(callee)
        return flow

    def activate(self, call: Call, arguments: Sequence[Option], extents: Extents) -> Environment:
        """For the callee of a call that is made here."""
        activation = Activation(
            self.integers, self.escape, self.guesses, (*self.calls, call.op), arguments, extents
        )
        callee = Environment(activation, self.scope)
        callee.answers = self.environment.answers
        return callee

    def narrow(self, guard: Index, is_fact: bool = False) -> bool:
        """Whether anything is left."""
        scope = self.scope.where(guard, is_fact)
        self.scope = scope or self.scope
        return scope is not None

    def enter_loop(
        self,
        lower: Index,
        upper: Index,
        step: Index = 1,
        op: Operation | None = None,
        parallel: Parallel | None = None,
        is_exact: bool = True,
    ) -> Index | None:
        """The value of its counter; None if it has no trip. `leave` ends it."""
        span = upper - lower
        shortest, longest = (span, span) if isinstance(span, int) else (span.low, span.high)
        if longest < 1:
            return None
        if shortest >= 1 and longest <= low(step):
            return lower
        if not isinstance(step, int) and low(step - span) >= 0:
            counter = Counter(lower, minimum(lower + 1, upper), 1, self.scope.loops + 1, op)
        else:
            pace = step if isinstance(step, int) and step > 0 else 0
            self.integers.is_approximate |= not pace
            origin = Origin.COUNTER if pace and is_exact else Origin.OPAQUE
            counter = Counter(lower, upper, pace or 1, self.scope.loops + 1, op, origin)
        counter.parallel = parallel
        if op and shortest < longest:
            self.open_loops.append(counter)
        self.scope = Scope(self.scope, counter)
        return counter

    def enter_unknown_loop(self) -> Counter:
        depth = self.scope.loops + 1
        counter = Counter(0, Symbol(Origin.OPAQUE, depth), 1, depth, None, Origin.OPAQUE)
        self.scope = Scope(self.scope, counter)
        return counter

    def enter_elements(self, sizes: Iterable[Index]) -> list[Index] | None:
        """Enters a loop for each size. None if there is no element."""
        indices = []
        for size in sizes:
            if (index := self.enter_loop(0, size)) is None:
                return None
            indices.append(index)
        return indices

    def enter_lanes(self, lanes: Sequence[Term]) -> Indices | None:
        environment = self.environment
        if lanes and lanes[0].home.loop is not environment.loop and lanes[0] in environment.of(None).numbers:
            # An earlier trip has been here, and what was worked out from its lanes outside the loop is kept.
            counters = [*map(environment.number, lanes)]
            for counter in (it for it in counters if isinstance(it, Counter)):
                self.scope, counter.is_finished = Scope(self.scope, counter), False
            return counters
        indices = self.enter_elements(environment.number(lane.args[0]) for lane in lanes)
        for lane, index in zip(lanes, indices or (), strict=False):
            environment.bind(lane, index)
        return indices

    def leave(self, outer: Scope) -> None:
        scope = self.scope
        while scope.loops > outer.loops and scope.parent:
            if scope.counter:
                scope.counter.is_finished = True
            scope = scope.parent
        self.scope = outer

    # Memory

    def site(self, step: Step, act: Act, operand: Operand, view: View) -> Site:
        return Site(step.op, self.calls, act, operand.value.name, view)

    def put(self, target: Operand, pointers: Sequence[Term], copied: Operand | None) -> None:
        """Whoever can reach the target can reach what it holds."""
        held = [(self.environment, it) for it in pointers]
        held += [
            it for buffer in (self.buffers(copied) if copied else ()) for it in self._held.get(buffer, ())
        ]
        for buffer in self.buffers(target) if held else ():
            contents = self.contents.get(buffer)
            if contents and not (contents.has_escaped or buffer.outlives):
                self._held.setdefault(buffer, {}).update(dict.fromkeys(held))
            else:
                for environment, pointer in held:
                    environment.escape([pointer])

    def buffers(self, operand: Operand) -> Sequence[Buffer]:
        if operand.type:
            return self.environment.view(operand.term, operand.type).buffers
        views = (it.view for it in self.environment.addresses(operand.term))
        return [buffer for view in views if view for buffer in view.buffers]

    def track(self, buffer: Buffer, is_full: bool) -> None:
        self.now += 1
        self.contents[buffer] = Contents(buffer, self.now, is_full)
        if isinstance(buffer.sizes, list):
            self.shapes.add(buffer)

    def is_written(self, view: View) -> bool:
        """Or else that is not for a read here to tell."""
        for buffer in view.buffers:
            contents = self.contents.get(buffer)
            if not contents or (contents.is_full and not contents.tainted_at):
                continue
            if contents.born > self.deferred_at and not contents.is_written(self.scope, self.now):
                return False
        return True

    def is_surely_written(self, view: View) -> bool:
        """And that is not merely assumed."""
        found = map(self.contents.get, view.buffers)
        is_known = all(
            it and not it.is_assumed and (it.is_full or it.born > self.deferred_at) for it in found
        )
        return is_known and self.is_written(view)

    def is_untouched(self, view: View) -> bool:
        return not any(
            (it := self.contents.get(buffer)) and (it.writes or it.is_full) for buffer in view.buffers
        )

    def state_of(self, view: View) -> Hashable:
        """What a nest can find in a view of one buffer, if that is all one thing."""
        if not (contents := self.contents.get(view.buffers[0])):
            return "untracked"
        if contents.is_full:
            return None if contents.is_assumed or contents.tainted_at else "written"
        if self.is_written(view):
            return "written" if self.is_surely_written(view) else None
        return "blank" if view.is_whole and self.is_untouched(view) else None

    def count_read(self, step: Load, site: Site, verdict: Verdict) -> None:
        self.record.count_read(site.op, verdict)
        self.loaded.pop(step, None)
        for buffer in site.view.buffers:
            if (contents := self.contents.get(buffer)) and (contents.reads or self.scope.loops):
                contents.reads.append(Event(self.now, site, self.scope))

    def read(self, step: Load, site: Site, lanes: Indices, indices: Indices, is_in_bounds: bool) -> None:
        suspects, is_sure = [], self.is_surely_written(site.view)
        verdict = Verdict.PROVED
        for place in () if is_sure else locate(site.view, indices):
            if self.is_written(place.buffer):
                verdict = verdict if self.is_surely_written(place.buffer) else Verdict.UNDECIDED
            elif not (contents := self.contents[place.buffer]).was_just_written(
                site.view, indices, self.scope
            ):
                gaps = contents.gaps(self.scope, place.coordinates)
                if gaps != [] or contents.tainted_at or (contents.writes and place.coordinates is None):
                    suspects.append(Suspect(place, gaps))
        self.count_read(step, site, verdict)
        if suspects:
            self.now += 1
            number, scopes = self.environment.number, self.environment.activation.scopes
            # No question about it will be asked, so its uses need not be sought.
            is_asked = self.scope.height <= MAX_HEIGHT and self.solver.admits(self.scope.condition)
            consumers = step.consumers() if is_asked else [Consumer(None)]
            followed = (it for it in consumers if it.is_followed)
            uses = [
                (it, holds(number(it.when)) if it.when else 1, [*map(number, it.lanes)]) for it in followed
            ]
            self.reads.append(read := Read(self.now, site, self.scope, suspects, is_in_bounds, uses, scopes))
            read.lanes, read.turn, self.loaded[step] = lanes, self.turn(step, lanes), read
            read.is_vague = any(it.is_vague for it in consumers)
            self.in_turn += [read] if read.turn else []
            if len(uses) < len(consumers):
                self.record.count_read(site.op, Verdict.UNDECIDED)
                self.escape(site.view)

    def turn(self, step: Access, lanes: Indices) -> Indices:
        """The trip of the structured op that the step is part of, or in the body of."""
        return lanes if step.turn else self.environment.answers.get(Gives.LOOP_INDEX, ())

    def write(self, site: Site, indices: Indices | None, source: Read | None = None) -> Write:
        """Without indices, all of the buffer."""
        self.now += 1
        write = Write(self.now, site, self.scope, indices)
        if source:
            source.copies.append(write)
        for buffer in site.view.buffers:
            if contents := self.contents.get(buffer):
                contents.add(write, may_taint=bool(source))
        return write

    def fill(self, site: Site) -> None:
        """Writes all of the view."""
        outer, view = self.scope, site.view
        if view.is_whole and len(view.buffers) == 1:
            self.fill_whole(view)
        elif (indices := self.enter_elements(view.sizes or ())) is not None:
            self.write(site, indices)
        self.leave(outer)

    def fill_whole(self, view: View) -> None:
        [buffer] = view.buffers
        contents = self.contents.get(buffer)
        if contents and self.scope is buffer.scope and not contents.tainted_at:
            contents.is_full = True
        elif contents and (op := buffer.op or self.entered[0].op):
            self.write(Site(op, (), Act.WRITES, buffer.name, buffer), None)

    def escape(self, view: View) -> None:
        """From now on, anything may be written to it."""
        for buffer in view.buffers:
            if (contents := self.contents.get(buffer)) and not contents.has_escaped:
                contents.is_assumed |= not self.is_written(buffer)
                self.escapes += contents.is_assumed
                if self.scope.loops > buffer.scope.loops:
                    # The reads of later trips have been met already.
                    self.fill_whole(buffer)
                contents.escape(self.now)
                for environment, pointer in self._held.pop(buffer, ()):
                    environment.escape([pointer])

    def escape_globals(self) -> None:
        while self.exposed:
            self.escape(self.exposed.pop())
