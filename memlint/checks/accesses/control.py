"""Walks nodes, loops and calls."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memlint.checks.accesses import nests, recursion, steps, trips
from memlint.checks.accesses.environment import Arrival, Environment, Option, Progress
from memlint.checks.accesses.invariants import Invariants
from memlint.checks.accesses.launches import enter_grid
from memlint.checks.accesses.scopes import Scope, join
from memlint.checks.accesses.walk import Entrance, Walk
from memlint.checks.ownership.stack import stop_if_interrupted
from memlint.core.accesses import Gives, Nest
from memlint.core.flow import Flow
from memlint.core.graph import Counted, Edge, Loop, Node, Schedule
from memlint.core.steps import Call, EnterUnknown, LeaveUnknown, Return
from memlint.core.threads import Grid
from memlint.passes.induction import back_edges
from memlint.solve.counters import Counter
from memlint.solve.expressions import FloatTest, Index, Origin, Symbol, high, holds, symbols_of


class Way(NamedTuple):
    scope: Scope
    environment: Environment
    edge: Edge


class Returned(NamedTuple):
    scope: Scope
    environment: Environment
    step: Return


class CallWalk:
    """The walk through one call of a function."""

    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        # Into each node that has not been walked yet.
        self.ways: dict[Node, list[Way]] = defaultdict(list)
        self.returned: list[Returned] = []
        # The edges whose conditions the count of their loop's trips has settled.
        self._settled: dict[Edge, Index] = {}
        self._around_unknown: list[tuple[Scope, int]] = []

    def run(self, schedule: Schedule) -> None:
        """The first item is a node, and begins where the walk is."""
        walk, (first, *rest) = self.walk, schedule
        assert isinstance(first, Node)
        self._node(first)
        for item in rest:
            node = item if isinstance(item, Node) else item.header
            if ways := self.ways.pop(node, None):
                arrivals = self._meet(ways)
                if isinstance(item, Node):
                    walk.environment.arrivals[node] = arrivals
                    self._node(item)
                else:
                    self._loop(item, arrivals)

    def _meet(self, ways: Sequence[Way]) -> list[Arrival]:
        self.walk.scope, conditions = join([way.scope for way in ways])
        return [Arrival(it, way.environment, way.edge) for it, way in zip(conditions, ways, strict=True)]

    def _node(self, node: Node) -> None:
        walk, environment = self.walk, self.walk.environment
        environment.activation.scopes[node] = environment.scopes[node] = walk.scope
        walk.work += 1 + len(node.steps)
        stop_if_interrupted()
        if not self._steps(node):
            return
        # Where the other way ends the process, nothing has been skipped.
        is_fact = sum(not edge.target.is_dead_end for edge in node.outgoing) == 1
        for edge in node.outgoing:
            if (condition := self._settled.get(edge)) is None:
                condition = holds(environment.number(edge.condition))
            if edge.target.is_dead_end and walk.scope.loops:
                own = (
                    it for it in symbols_of(condition) if not it.is_free or type(it) in (Counter, FloatTest)
                )
                depth = max((it.depth for it in own), default=0)
                walk.record.may_stop.update(it.op for it in walk.scope.counters()[:depth])
            if scope := walk.scope.where(condition, is_fact and not edge.target.is_dead_end):
                self.ways[edge.target].append(Way(scope, environment, edge))

    def _steps(self, node: Node) -> bool:
        """Whether its end is reached."""
        walk = self.walk
        calls = (*walk.environment.activation.calls, *node.calls)
        for step in node.steps:
            walk.calls = calls
            if handler := steps.HANDLERS.get(type(step)):
                if handler(walk, step) is False:
                    return False
            elif type(step) is Nest:
                nests.run(walk, step, self._unfolded)
            elif type(step) is Call and not self._call(step):
                return False
            elif type(step) is Grid:
                self._launch(step)
            elif type(step) is Return:
                self.returned.append(Returned(walk.scope, walk.environment, step))
            elif type(step) is EnterUnknown:
                self._around_unknown.append((walk.scope, walk.deferred_at))
                walk.deferred_at = walk.now
                walk.enter_unknown_loop()
            elif type(step) is LeaveUnknown and self._around_unknown:
                outer, walk.deferred_at = self._around_unknown.pop()
                walk.leave(outer)
        return True

    def _unfolded(self, schedule: Schedule) -> None:
        outer = self.walk.scope
        CallWalk(self.walk).run(schedule)
        self.walk.leave(outer)

    # Loops

    def _loop(self, loop: Loop, entries: list[Arrival]) -> None:
        walk, exits = self.walk, loop.exits()
        outer, scope = walk.environment, walk.scope
        if loop in walk.guesses.loops and not (loop.counted and loop.counted.parallel):
            self._guessed(loop, entries, exits)
            return
        if loop.counted and trips.has_few_exponents(outer, loop.counted):
            final = self._trip_by_trip(loop, entries)
        elif loop.counted:
            self._settled |= dict.fromkeys(exits, 1) | dict.fromkeys(back_edges(loop), 0)
            final = self._counted(loop, loop.counted, entries)
        else:
            final = self._tested(loop, entries, exits)
        walk.leave(scope)
        walk.environment = outer
        self.ways.pop(loop.header, None)
        outer.ended[loop] = final
        self._leave(loop, exits, final)

    def _leave(self, loop: Loop, exits: list[Edge], final: Environment) -> None:
        """Which of the exits that were reached is taken is not known."""
        reached = set[Edge]()
        for target in dict.fromkeys(edge.target for edge in exits):
            ways = self.ways[target]
            reached.update(way.edge for way in ways)
            ways[:] = [way for way in ways if not loop.contains(way.edge.source)]
        live = [edge for edge in exits if edge in reached and not edge.target.is_dead_end]
        dead_ends = [edge for edge in exits if edge in reached and edge.target.is_dead_end]
        scope = self.walk.scope
        scopes = [*scope.fork(len(live))[: len(live)], *(scope.fork(2)[0] for _ in dead_ends)]
        for edge, its in zip((*live, *dead_ends), scopes, strict=True):
            self.ways[edge.target].append(Way(its, final, edge))

    def _trip(self, loop: Loop, environment: Environment) -> None:
        self.walk.environment = environment
        self.run(loop.body)

    def _counted(self, loop: Loop, counted: Counted, entries: list[Arrival]) -> Environment:
        walk, outer, scope = self.walk, self.walk.environment, self.walk.scope
        lower, upper, step = map(outer.number, counted[1:4])
        sign = -1 if isinstance(step, int) and step < 0 else 1
        # To have a counter says all that the test of the first trip does.
        if scope.parent and scope.guard != 1 and scope.guard == holds(outer.number(counted.runs)):
            walk.scope = scope.parent
        pace = step * sign if isinstance(step, int) else 0

        def at(count: Index | None, where: Scope) -> Environment:
            distance = count - lower * sign if pace and count is not None else None
            environment = outer.within(loop, where, Progress(entries, distance, pace or 1))
            if count is not None:
                environment.numbers[counted.counter] = count * sign
            return environment

        count = walk.enter_loop(lower * sign, upper * sign, step * sign, loop.header.op, counted.parallel)
        if own := count if isinstance(count, Counter) and count.depth > scope.loops else None:
            own.axis = counted.axis if counted.parallel else 0
        if count is not None:
            self._trip(loop, at(count, walk.scope))
        if counted.parallel and not back_edges(loop):
            # Its one trip stands for all, and none of them is the last.
            return at(None, scope)
        return at((own.last if own.is_exact else None) if own else count, scope)

    def _tested(self, loop: Loop, entries: list[Arrival], exits: list[Edge]) -> Environment:
        walk, outer, scope, backs = self.walk, self.walk.environment, self.walk.scope, back_edges(loop)
        live = [edge for edge in exits if not edge.target.is_dead_end] or exits
        latch = trips.latch_of(loop)
        exit_by = {_deciding(edge): edge for edge in (*live, *exits)}
        tests = [edge for edge in map(_deciding, live) if edge.source in (loop.header, latch)]
        limits, dead = trips.limits_of(walk, loop, entries, exit_by)
        test, limit = next((it for it in limits.items() if dead or exit_by[it[0]] in live), (None, None))
        if not (test and limit):
            is_plain = latch and tests and len(live) == 1
            if is_plain and trips.has_few_trips(outer, loop, entries, backs[0], tests[0]):
                return self._trip_by_trip(loop, entries)
            trip = walk.enter_unknown_loop()
            self._trip(loop, outer.within(loop, walk.scope, Progress(entries, trip)))
            return outer.within(loop, scope, Progress(entries, Symbol(Origin.OPAQUE, scope.loops, 0)))
        self._settled |= dict.fromkeys(dead, 0)
        is_exact, final = {*map(_deciding, live)} <= {test, *dead}, limit.final
        # The trip that fails a test at the top is walked on its own, so that the others need no guard.
        is_rotated = is_exact and test.source is loop.header is not latch and len(test.source.outgoing) == 2
        if is_rotated:
            self._settled |= {edge: int(edge is not test) for edge in test.source.outgoing}
        elif is_exact:
            self._settled[test] = 1
        end = limit.distance + 1 if is_rotated else limit.end(walk)
        count = walk.enter_loop(0, end, limit.pace, test.source.op or loop.header.op, is_exact=is_exact)
        if count is not None:
            self._trip(loop, outer.within(loop, walk.scope, Progress(entries, count, limit.pace)))
        distance = final if is_exact else Symbol(Origin.OPAQUE, scope.loops, 0, high(final))
        last = outer.within(loop, scope, Progress(entries, distance, limit.pace))
        if is_rotated:
            walk.leave(scope)
            walk.environment = last
            if self._steps(loop.header):
                self.ways[exit_by[test].target].append(Way(scope, last, exit_by[test]))
        for edge in (*test.source.outgoing, *dead):
            self._settled.pop(edge, None)
        return last

    def _guessed(self, loop: Loop, entries: list[Arrival], exits: list[Edge]) -> None:
        """What follows the loop goes on from a trip that leaves it, with all that is known there."""
        walk, outer, scope = self.walk, self.walk.environment, self.walk.scope
        limits, _ = trips.limits_of(walk, loop, entries, map(_deciding, exits))
        limit = next(iter(limits.values()), None)
        count = walk.enter_loop(0, limit.end(walk), limit.pace) if limit else walk.enter_unknown_loop()
        trip = outer.within(loop, walk.scope, Progress(entries, count, limit.pace if limit else 1))
        invariants = Invariants(walk, loop, trip)
        self._trip(loop, trip)
        for way in self.ways.pop(loop.header, ()):
            invariants.check(way.scope, way.edge)
        for ways in (self.ways[it] for it in {edge.target for edge in exits}):
            ways[:] = [it._replace(scope=_left(it.scope, scope)) if it.edge in exits else it for it in ways]
        walk.leave(scope)
        walk.environment, outer.ended[loop] = outer, trip

    def _trip_by_trip(self, loop: Loop, arrivals: list[Arrival]) -> Environment:
        walk, outer = self.walk, self.walk.environment
        while True:
            # What a read of this trip is used for must not be looked up among the nodes of a later one.
            outer.activation.scopes = dict(outer.activation.scopes)
            trip = outer.within(loop, walk.scope)
            trip.arrivals[loop.header] = arrivals
            self._trip(loop, trip)
            if not (ways := self.ways.pop(loop.header, None)):
                return trip
            arrivals = self._meet(ways)

    # Calls

    def _launch(self, step: Grid) -> None:
        walk, environment = self.walk, self.walk.environment
        outer, answers = walk.scope, environment.answers
        sizes = [*map(environment.number, step.sizes)]
        if step.call:
            if enter_grid(walk, step.op, sizes[:3], sizes[3:]):
                self._call(step.call)
            if walk.log:
                walk.log.told.add(step.op)
            walk.leave(outer)
            environment.answers = answers
        elif len(walk.entered) == 1:
            # What a user has stated goes first.
            blocks = () if Gives.BLOCK_ID in answers else sizes[:3]
            enter_grid(walk, step.op, blocks, () if Gives.THREAD_ID in answers else sizes[3:])
            environment.scope = walk.scope

    def _call(self, call: Call) -> bool:
        """Walks the callee with what this call gives it. Says whether it returns."""
        walk, caller, scope = self.walk, self.walk.environment, self.walk.scope
        if not (flow := walk.flow_to_enter(call)):
            recursion.skip(walk, call, run_function)
            return True
        arguments = [Option(1, caller, term) for term in call.args]
        walk.entered.append(call.callee)
        walk.entrances[call.callee] = Entrance(arguments)
        returned = run_function(walk, flow, walk.activate(call, arguments, call.extents))
        walk.entered.pop()
        walk.environment = caller
        if not returned:
            return False
        walk.scope, conditions = join([it.scope for it in returned], scope)
        for position, result in enumerate(call.results):
            ways = zip(conditions, returned, strict=True)
            options = [
                Option(it, where, term) for it, (_, where, step) in ways for term in step.terms[position:][:1]
            ]
            caller.of(result.home.loop).results[result] = options
            if result in caller.activation.escaped:
                for _, environment, term in options:
                    environment.escape([term])
        return True


def _left(inner: Scope, outer: Scope) -> Scope:
    """The same points, outside the loop."""
    for scope in reversed([*inner.outwards(outer)]):
        outer = outer.where(scope.counter.takes({}) if scope.counter else scope.guard) or outer
    return outer


def _deciding(edge: Edge) -> Edge:
    """The edge before it, if nothing happens in between."""
    node = edge.source
    return node.incoming[0] if len(node.incoming) == len(node.outgoing) == 1 and not node.steps else edge


def run_function(walk: Walk, flow: Flow, environment: Environment) -> list[Returned]:
    walk.environment, control = environment, CallWalk(walk)
    environment.activation.bytes = flow.bytes
    control.run(flow.schedule)
    return control.returned
