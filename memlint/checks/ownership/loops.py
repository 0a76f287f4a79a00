"""Solves a loop: runs an arbitrary trip, then finds the states that a trip can begin and leave in."""

from collections.abc import Callable
from itertools import pairwise

from memlint.checks.ownership.frames import Ancestry, Decision, Frame, Transitions
from memlint.checks.ownership.logic import Bit, support
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Happens, Heap, TripStart
from memlint.checks.ownership.values import Sort
from memlint.core import steps
from memlint.core.graph import Edge, Loop, Says, Term, Wording
from memlint.passes.constants import possible_constants

_RARE = (Happens.SECOND_FREE, Happens.STALE_USE)


class LoopRun:
    def __init__(self, run: Run, loop: Loop) -> None:
        self.outer = run
        self.loop = loop
        self.logic = run.logic
        self.values = run.values
        self.frames = run.frames
        self.frame = Frame(loop, run.frames.current, run.reach)
        # The sites for which each slot can change. For all others, the loop costs nothing.
        self.domains: dict[Heap, Bit] = {}
        self.before: dict[Heap, Bit] = {}
        self.own_sites: set[int] = set()
        # The variable that stood for each next value. Once the loop is solved, it is free for other use.
        self.spare: dict[Bit, int] = {}

    def run(self, walk_body: Callable[[], None]) -> None:
        run, frames, loop = self.outer, self.frames, self.loop
        run.check_uses()
        frames.current = frames.open[loop] = self.frame
        since = len(self.logic.made)
        repeats = frames.carry(
            self.frame, lambda edge: self.logic.true if loop.contains(edge.source) else self.logic.false
        )
        if op := loop.header.op:
            frames.explain(since, repeats, Wording(op, Says.LATER_TRIP, Says.FIRST_TRIP))
        self._carry_state()
        recorded = {happens: len(run.events[happens]) for happens in _RARE}
        for pair in pairwise(run.param_bits(loop.header)):
            if pair[0][1] is not Sort.FLAG and pair[1][1] is Sort.FLAG:
                self.values.companions |= {pair[0][0]: pair[1], pair[1][0]: pair[0]}
        allocated, freed, kept = (run.state[slot] for slot in (Heap.ALLOCATED, Heap.FREED, Heap.KEPT))
        trip = run.trips[loop] = TripStart(self.frame, allocated, freed, kept, {})
        walk_body()
        if allocated != run.state[Heap.ALLOCATED]:
            holders = (term for term, sort in run.param_bits(loop.header) if sort is Sort.BASE)
            trip.holders.update({term: self.values.buffer(term) for term in holders})
        run.check_uses()
        exits = [edge for edge in loop.exits() if edge in self.values.taken]
        leaving = self.logic.any(self.values.taken[edge] for edge in exits)
        if not (leaving.satisfiable() or loop.carries_memory):
            self._check_endless_leaks()
        needed = run.bits_of(list(run.liveness.after[loop]))
        # Integers that serve as flags outlast the loop as one bit for each number that they can be.
        tags = [
            (term, possible_constants(term))
            for term, is_flag in run.liveness.after[loop]
            if not (is_flag or run.aliases.of(term))
        ]
        integers = self.values.integers
        outputs = [
            repeats,
            *(self.values.taken[edge] for edge in exits),
            *(run.state[slot] & domain for slot, domain in self.domains.items()),
            *(integers.equals(term, number) for term, numbers in tags for number in numbers),
            *(self.values.bit(term, sort) for term, sort in needed),
        ]
        self.frame.invariant = self._reachable_states()
        # Most suspicions in a loop are cleared by its invariant, which is cheapest while that is fresh.
        for happens, count in recorded.items():
            events = run.events[happens]
            events[count:] = [
                event
                for event in events[count:]
                if event.frame is not self.frame or (event.when & self.frame.invariant).satisfiable()
            ]
        self._leave(leaving, outputs, exits, tags, needed)

    def _carry_state(self) -> None:
        run, aliases = self.outer, self.outer.aliases
        changed: dict[Heap, set[int]] = {}

        def change(sites: frozenset[int], *slots: Heap) -> None:
            for slot in slots:
                changed.setdefault(slot, set()).update(sites)

        for step in (step for node in self.loop.nodes for step in node.steps):
            match step:
                case steps.Allocate():
                    change(aliases.of(step.term), Heap.ALLOCATED)
                case steps.Free():
                    change(aliases.of(step.term), Heap.FREED)
                case steps.Keep():
                    change(aliases.of(step.term), Heap.KEPT if step.surely else Heap.MAYBE_KEPT)
                case steps.LeaveScope():
                    change(frozenset().union(*map(aliases.of, step.allocations)), Heap.FREED, Heap.KEPT)
                case steps.LeaveUnknown():
                    change(frozenset(changed.get(Heap.FREED, ())), Heap.KEPT)
                case steps.Call():
                    change(frozenset(aliases.new_sites.get(step, ())), Heap.ALLOCATED)
                    change(run.sites_of_call(step), *self._changed_by(step))
                case steps.AsyncUse():
                    change(aliases.of(step.term), Heap.IN_USE)
        self.own_sites = changed.get(Heap.ALLOCATED, set())
        run.maybe_freed |= changed.get(Heap.FREED, set())
        for slot, sites in changed.items():
            if sites:
                self._carry(slot, self.logic.any_site(frozenset(sites)))

    def _changed_by(self, call: steps.Call) -> list[Heap]:
        if not (summary := self.outer.summaries.get(call.callee)):
            return [Heap.MAYBE_KEPT]
        outcomes = [summary.outcome, *(new.outcome for new in summary.new_buffers)]
        effects = ((Heap.FREED, "frees"), (Heap.KEPT, "keeps"), (Heap.MAYBE_KEPT, "may_keep"))
        return [slot for slot, effect in effects if any(getattr(outcome, effect) for outcome in outcomes)]

    def _carry(self, slot: Heap, domain: Bit) -> None:
        state = self.outer.state
        before = self.before[slot] = state[slot]
        self.domains[slot] = domain
        now = self.frames.carry(
            self.frame, lambda edge: state[slot] if self.loop.contains(edge.source) else before, domain
        )
        state[slot] = domain.ite(now, before)

    def _reachable_states(self) -> Bit:
        logic, frame, taken = self.logic, self.frame, self.values.taken
        edges = [edge for edge in self.loop.header.incoming if edge in taken and taken[edge].satisfiable()]
        entries = [edge for edge in edges if not self.loop.contains(edge.source)]
        back_edges = [edge for edge in edges if self.loop.contains(edge.source)]
        goes_back = frame.goes_back = logic.any(taken[edge] for edge in back_edges)
        starts, moves, next_values = [], [], {}
        # Asking for a bit's next value may add to the bits that are carried.
        for now, following, value_after, domain, logic.band in frame.carried:
            first = logic.first_of([(taken[e], domain & value_after(e)) for e in entries])
            starts.append(domain.imp(logic.variable(now).equiv(first)))
            value = (
                logic.first_of([(taken[e], value_after(e)) for e in back_edges])
                if back_edges
                else logic.false
            )
            next_values[now] = domain & value
            moves.append(domain.imp(logic.variable(following).equiv(next_values[now])))
            self.spare[value] = self.spare[next_values[now]] = following
            self.frames.origins[now] = Ancestry(frame, (first, next_values[now], goes_back))
        logic.band = None
        self._spread_guesses(next_values)
        transitions = frame.transitions = Transitions(
            logic.all_from_below(starts),
            logic.all_hiding([goes_back, *moves], frame.unknowns),
            logic.all_from_below(
                [logic.variable(it.now).equiv(logic.variable(it.next)) for it in frame.carried]
            ),
            logic.cube(bit.now for bit in frame.carried),
            logic.cube(bit.next for bit in frame.carried),
        )

        unions: dict[frozenset[Bit], Bit] = {}

        def fixpoint(start: Bit, trip: Bit) -> Bit:
            # Buffers that take turns pass through the same states, whose union is then made once.
            seen: dict[Bit, None] = {}
            for states in transitions._replace(start=start, trip=trip).by_trip():
                if states in seen:
                    break
                seen[states] = None
                logic.spend(1)
            first = list(seen)[: list(seen).index(states)]
            if (cycle := frozenset(seen).difference(first)) not in unions:
                unions[cycle] = logic.any(list(seen)[len(first) :])
            return logic.any([*first, unions[cycle]])

        return logic.site_by_site(fixpoint, transitions.start, transitions.trip)

    def _spread_guesses(self, next_values: dict[int, Bit]) -> None:
        """What a guess decides for the next trip is a guess too."""
        guesses, count = self.values.guesses, 0
        while count < len(guesses.doubts):
            count = len(guesses.doubts)
            for now in next_values.keys() - guesses.doubts.keys():
                guesses.note(now, guesses.behind([next_values[now]]))

    def _check_endless_leaks(self) -> None:
        """A loop that never ends has no return to be checked at: what a trip does not pass on is lost."""
        run, logic = self.outer, self.logic
        for edge in self.loop.header.incoming:
            if self.loop.contains(edge.source) and edge in self.values.taken and (op := self.loop.header.op):
                passed_on = logic.any(map(self.values.buffer, edge.args))
                run.reach = self.values.taken[edge]
                run.check_leaks(
                    steps.Return(op, []), passed_on.imp_strict(logic.any_site(frozenset(self.own_sites)))
                )

    def _leave(
        self,
        leaving: Bit,
        outputs: list[Bit],
        exits: list[Edge],
        tags: list[tuple[Term, list[int]]],
        needed: list[tuple[Term, Sort]],
    ) -> None:
        run, frames, frame, values = self.outer, self.frames, self.frame, self.values
        assert frame.parent
        parent = frames.current = frame.parent
        frames.solved[self.loop] = frames.open.pop(self.loop)
        values.leave(frame)
        choices: dict[int, int] = {}
        beside = {bit.now: bit.next for bit in frame.carried}

        def choice(index: int) -> Bit:
            # An output is best decided by a variable that lies next to those that it depends on.
            output = outputs[index]
            variable = self.spare.get(output) or beside.get(self.logic.top_variable(output), 0)
            if not variable or variable in choices.values():
                variable = self.logic.new_variable()
            choices[index] = variable
            frames.decisions.pop(variable, None)
            values.guesses.note(variable, values.guesses.behind([output]))
            frames.origins[variable] = Ancestry(frame, (output, leaving, frame.goes_back))
            parent.unknowns.append(variable)
            return self.logic.variable(variable)

        hidden = {*frame.unknowns, *(bit.now for bit in frame.carried)}
        frame.own_variables = self.logic.cube(hidden)
        ends, solved = self.logic.solve(frame.invariant & leaving, outputs, hidden, choice)
        results, goes_on = iter(solved), self.logic.false
        self._explain_repetition(next(results))
        for edge in exits:
            values.taken[edge] = frame.entered & ends & next(results)
            goes_on |= self.logic.false if edge.target.is_dead_end else values.taken[edge]
        run.note_stop(frame.entered & ~goes_on)
        for slot, domain in self.domains.items():
            run.state[slot] = (domain & frame.entered).ite(next(results), self.before[slot])
        for term, numbers in tags:
            values.integers.assume(term, {number: next(results) for number in numbers})
        for index, (term, sort) in enumerate(needed, len(outputs) - len(needed)):
            bit = values.known[sort][term] = next(results)
            if sort is Sort.FLAG and term.value and index in choices:
                frames.decisions[choices[index]] = Decision(bit, term.value.name)

    def _explain_repetition(self, repeats: Bit) -> None:
        if op := self.loop.header.op:
            wording = Wording(op, Says.REPEATS, Says.NO_REPEAT)
            for variable in support(repeats):
                if variable not in self.logic.site_variables and variable not in self.frames.decisions:
                    self.frames.decisions[variable] = Decision(repeats, wording)
