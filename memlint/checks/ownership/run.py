"""Runs a function's steps symbolically, for one arbitrary buffer: the followed one.

Its allocation site is a number in the topmost variables, so one run covers every site. Within a loop an
allocation may or may not make the followed buffer; `loops` then finds the states that a trip can begin in,
with no bound on the number of trips.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import Any

from memlint.checks.ownership.aliases import OUTSIDE, Aliases
from memlint.checks.ownership.classes import AliasClasses
from memlint.checks.ownership.frames import Frames
from memlint.checks.ownership.liveness import LiveOut, Need
from memlint.checks.ownership.logic import Bit, Logic
from memlint.checks.ownership.samples import Sample
from memlint.checks.ownership.state import Happens, Heap, Occurrence, TripStart
from memlint.checks.ownership.summary import Asks, Fate, Query, Rung, Summary
from memlint.checks.ownership.values import Sort, Values
from memlint.core import steps
from memlint.core.flow import Flow
from memlint.core.graph import Doubt, Kind, Loop, Node, Step, Term, Wording, unfollowed
from memlint.core.steps import Storage
from memlint.findings import Assumes
from memlint.ir import Block, Operation
from memlint.ir.functions import Function
from memlint.ir.types import is_flag

# A function with no more nodes and buffers than this is not worth sorting into classes.
_FEW = 8
_FREEABLE = (Storage.HEAP, Storage.BORROWED, Storage.LASTING)


def _is_straight(flow: Flow) -> bool:
    """It branches only to repeat loops that carry nothing but a counter, and make and free nothing."""
    return all(
        not node.outgoing[1:]
        if not node.loop
        else len(node.params) <= node.is_header
        and all(type(it) not in _HANDLERS or type(it) is steps.Use for it in node.steps)
        for node in flow.nodes
    )


class Run:
    def __init__(
        self,
        function: Function,
        flow: Flow,
        summaries: Mapping[Function, Summary],
        is_called: bool,
        rung: Rung,
        size: int,
        variables: int,
    ) -> None:
        self.function = function
        self.flow = flow
        self.summaries = summaries
        self.aliases = Aliases(flow, summaries)
        self.logic = logic = Logic(
            len(self.aliases.sites), len(flow.parameters), variables, size, rung >= Rung.BARE
        )
        self.frames = Frames(logic)
        is_small = len(flow.nodes) <= _FEW and len(flow.parameters) + logic.sites <= _FEW
        classes = (
            None
            if (is_small or _is_straight(flow)) and rung < Rung.BARE
            else AliasClasses(flow, self.aliases, summaries, rung, logic.spend)
        )
        self.values = Values(flow, self.aliases, self.frames, function.is_recursive, rung, classes)
        self.state: dict[Heap, Bit] = defaultdict(lambda: logic.false)
        self.events: dict[Happens, list[Occurrence]] = defaultdict(list)
        self.calls: dict[steps.Call, Occurrence] = {}
        self.samples: dict[tuple[Block, int], Sample] = {}
        self.reach = logic.true
        self.time = 0
        self.node = flow.entry
        # The sites that may have been freed by now. A use of any other needs no look.
        self.maybe_freed: set[int] = set()
        # Outside all loops: each time at which the process may end, and when it does.
        self.stops: list[tuple[int, Bit]] = []
        self._uses: list[Occurrence] = []
        self._before_unknown: dict[Operation, Bit] = {}
        self._freed_in_unknown: dict[Operation, Bit] = defaultdict(lambda: logic.false)
        self.trips: dict[Loop, TripStart] = {}
        self._returned = logic.false
        self._invalid_sites = frozenset(
            n for n, site in enumerate(self.aliases.sites) if site.storage not in _FREEABLE
        )
        self.freed_on_entry = logic.false
        if is_called:
            self.freed_on_entry = self.frames.input(Query(Asks.FREED))
            self.state[Heap.FREED] = logic.site(OUTSIDE) & self.freed_on_entry
            self.maybe_freed.add(OUTSIDE)

    @cached_property
    def liveness(self) -> LiveOut:
        return LiveOut(self.flow, self.values.slice.terms if self.values.slice else None)

    @property
    def doubt(self) -> Doubt | None:
        """That of all its faults and unknowns, if the rung has made it leave something out."""
        return self.as_coarse if self.values.is_coarse or self.flow.may_mislead else None

    @property
    def as_coarse(self) -> Doubt:
        op = self.function.op or self.function.body.blocks[0].operations[0]
        return Doubt(Assumes.COARSE, op, self.function.name)

    def begin(self) -> None:
        if self.function.is_recursive:
            # Each round of the fixpoint must ask the same questions in the same order.
            for term, type_ in zip(self.flow.parameters, self.flow.interface.parameter_types, strict=True):
                self.values.bit(term, Sort.FLAG if is_flag(type_) else Sort.BASE)
            for fact in self.summaries[self.function].inputs:
                if fact.asks is Asks.AT_MOST:
                    self.values.integers.answer(fact, None)

    def end(self) -> None:
        self.check_uses()
        if returns := self.events[Happens.RETURN]:
            self.reach = self.logic.any(event.when for event in returns)
            self.check_leaks(returns[0].step, ~self._returned)

    def perform(self, node: Node) -> None:
        self.node = node
        for step in node.steps:
            self.time += 1
            if handler := _HANDLERS.get(type(step)):
                handler(self, step)

    def is_affected_by(self, step: Step) -> bool:
        if type(step) is steps.Use or type(step) is steps.Compare:
            return bool(self.maybe_freed) and not self.maybe_freed.isdisjoint(self.aliases.of(step.term))
        return type(step) in _HANDLERS

    def is_dropped_by(self, loop: Loop, site: int) -> bool:
        """A trip can begin with a buffer of the site that is not freed, and that nothing refers to."""
        if not (trip := self.trips.get(loop)):
            return False
        is_accounted_for = self.logic.any([trip.freed, trip.kept, *trip.holders.values()])
        dropped = is_accounted_for.imp_strict(trip.allocated) & trip.frame.invariant
        repeats = self.logic.variable(trip.frame.carried[0].now)
        return self.logic.at_site(dropped & repeats, site).satisfiable()

    def record(self, happens: Happens, step: Step, when: Bit, among: Bit | None = None) -> None:
        self.logic.spend()
        if when.satisfiable():
            self.events[happens].append(self._event(step, when)._replace(among=among))

    def note_stop(self, when: Bit) -> None:
        if not self.frames.current.loop and when.satisfiable():
            self.stops.append((self.time, when))

    def stopped_before(self, event: Occurrence, site: int | None) -> Bit:
        """A run that the program itself ends early does not count as one that avoids the event."""
        stops = (when for time, when in self.stops if time <= event.time)
        return self.logic.at_site(self.logic.any(stops), site or OUTSIDE)

    def _event(self, step: Step, when: Bit, given: Bit | None = None) -> Occurrence:
        return Occurrence(step, when, self.frames.current, self.time, self.node.calls, None, given)

    def doubt_of(self, event: Occurrence, happens: Happens) -> Doubt:
        """Why the buffer may be kept, or is not followed."""
        step = event.step
        if isinstance(step, steps.Call) and (summary := self.summaries.get(step.callee)):
            doubt = summary.keeper if happens is Happens.MAYBE_KEEP else summary.unfollowed
        else:
            doubt = step.doubt if isinstance(step, steps.Keep) else None
        return doubt or Doubt(Assumes.UNKNOWN_OP, step.op, step.op.name)

    @cached_property
    def borrowers(self) -> dict[int, set[str]]:
        """The functions without a body that may get the buffers of each site."""
        lent = [({name}, terms) for name, terms in self.flow.lent.items()]
        lent += [
            (set(self.summaries[call.callee].borrowers), call.args)
            for call in self.calls
            if call.callee in self.summaries
        ]
        found: dict[int, set[str]] = defaultdict(set)
        for names, terms in lent:
            for site in {site for term in terms for site in self.aliases.of(term)} if names else ():
                found[site] |= names
        return found

    @cached_property
    def carried_sites(self) -> set[frozenset[int]]:
        """Those of each variable that a loop carries."""
        return {self.aliases.of(it) for node in self.flow.nodes if node.is_header for it in node.params}

    @cached_property
    def returned_by_calls(self) -> set[Term]:
        return {term for step in self.flow.steps() if type(step) is steps.Call for term in step.results}

    def is_busy(self, waited: Term | None) -> Bit:
        """The asynchronous use that is followed is not among those waited for."""
        return self.state[Heap.IN_USE] & ~self.values.bit(waited, Sort.TOKEN) if waited else self.logic.false

    def param_bits(self, node: Node) -> list[tuple[Term, Sort]]:
        return self.bits_of([need for param in node.params for need in self.liveness.needs_of(param)])

    def bits_of(self, needs: list[Need]) -> list[tuple[Term, Sort]]:
        buffers = [term for term, as_flag in needs if not as_flag and self.aliases.of(term)]
        flags = [term for term, as_flag in needs if as_flag]
        bits: list[tuple[Term, Sort]] = []
        # Buffers and their ownership flags come in the same order, and each pair is best kept together.
        for buffer, flag in zip_longest(buffers, flags):
            bits += [(buffer, sort) for sort in self.values.buffer_sorts if buffer]
            bits += [(flag, Sort.FLAG)] if flag else []
        if self.flow.has_threads:
            bits += [(term, Sort.TOKEN) for term, as_flag in needs if not as_flag]
        return bits

    def here(self, term: Term) -> Bit:
        """Control is here, and the term is the followed buffer."""
        return self.reach & self.values.buffer(term) if self.aliases.of(term) else self.logic.false

    def _if_here(self, change: Bit) -> Bit:
        """Outside the slice, `reach` only says that control may be here."""
        slice_ = self.values.slice
        is_unsure = slice_ and self.node not in slice_.nodes and change.satisfiable()
        return change & self.values.unknown(self.node) if is_unsure else change

    def check_uses(self) -> None:
        """Uses wait until now so as not to set the order of variables, on which they have no bearing."""
        uses, self._uses = self._uses, []
        for use in uses:
            step = use.step
            assert isinstance(step, steps.Use | steps.Compare) and use.given is not None
            stale = (used := use.when & self.values.buffer(step.term)) & use.given
            if isinstance(step, steps.Use) and step.guard and stale.satisfiable():
                stale &= self.values.flag(step.guard)
            if stale.satisfiable():
                happens = Happens.STALE_USE if isinstance(step, steps.Use) else Happens.STALE_ADDRESS
                self.events[happens].append(use._replace(when=stale, among=used))
            self.logic.spend()

    def check_leaks(self, step: Step, unreachable: Bit) -> None:
        state = self.state
        live = (state[Heap.FREED] | state[Heap.KEPT]).imp_strict(state[Heap.ALLOCATED])
        if (lost := live & unreachable & self.reach).satisfiable():
            self.events[Happens.LEAK].append(
                self._event(step, lost, state[Heap.MAYBE_KEPT])._replace(
                    calls=(), among=state[Heap.ALLOCATED] & self.reach
                )
            )

    def _new_instance(self, site: int, term: Term) -> Bit:
        is_new = self.logic.site(site)
        if self.frames.current.loop:
            is_new = (is_new & self.state[Heap.ALLOCATED]).imp_strict(is_new) & self.values.unknown(term)
        return is_new

    def _allocate(self, step: steps.Allocate) -> None:
        [site] = self.aliases.of(step.term)
        is_new = self._new_instance(site, step.term)
        if step.succeeds:
            is_new &= self.values.flag(step.succeeds)
        self.values.known[Sort.BASE][step.term] = is_new
        self.state[Heap.ALLOCATED] |= self.reach & is_new
        loop = self.frames.current.loop
        if (
            step.storage is Storage.STACK
            and loop
            and step.released_with
            and step.term not in self.flow.restored
            and not loop.contains(step.released_with)
        ):
            self.record(Happens.STACK_GROWTH, step, self.reach & is_new)

    def _free(self, step: steps.Free) -> None:
        if (sites := self.aliases.of(step.term)) and (guard := self.values.flag(step.guard)).satisfiable():
            freed = self.reach & self.values.buffer(step.term) & guard
            if step.is_interior and (inside := self.values.flag(step.is_interior)).satisfiable():
                self.record(Happens.INTERIOR_FREE, step, freed & inside, freed)
            if not self.maybe_freed.isdisjoint(sites):
                self.record(Happens.SECOND_FREE, step, freed & self.state[Heap.FREED], freed)
            self._release(step, freed, sites)

    def _release(self, step: steps.Free | steps.Call, freed: Bit, sites: frozenset[int]) -> None:
        self.record(Happens.FREE, step, freed, self.reach)
        if step.waited:
            self.record(Happens.RACE, step, freed & self.is_busy(step.waited))
        if invalid := sites & self._invalid_sites:
            freed &= ~self.logic.any_site(invalid)
        self.state[Heap.FREED] |= freed
        self.maybe_freed |= sites

    def _use(self, step: steps.Use | steps.Compare) -> None:
        if self.is_affected_by(step):
            self._uses.append(self._event(step, self.reach, self.state[Heap.FREED]))

    def _async_use(self, step: steps.AsyncUse) -> None:
        if (used := self.here(step.term)).satisfiable():
            followed = (used & self.state[Heap.IN_USE]).imp_strict(used) & self.frames.unknown(
                self.frames.current
            )
            self.state[Heap.IN_USE] |= followed
            self.values.known[Sort.TOKEN][step.token] = followed
            self.record(Happens.ASYNC_USE, step, followed)

    def _keep(self, step: steps.Keep) -> None:
        kept = self._if_here(self.here(step.term))
        self.state[Heap.KEPT if step.surely else Heap.MAYBE_KEPT] |= kept
        if step.doubt or not step.surely:
            self.record(Happens.UNFOLLOWED if step.surely else Happens.MAYBE_KEEP, step, kept)

    def _assume(self, step: steps.Assume) -> None:
        self.note_stop(self.reach & ~self.values.flag(step.term))
        self.reach &= self.values.flag(step.term)

    def _return(self, step: steps.Return) -> None:
        self.record(Happens.RETURN, step, self.reach)
        self._doubt_busy_stack(step, range(len(self.aliases.sites)))
        interface = self.flow.interface
        own = len(interface.result_types) - len(interface.outputs)
        for position, term in enumerate(step.terms):
            if not self.aliases.of(term):
                continue
            if term.kind is Kind.ADDRESS:
                # Callers in the module inline the function, and are judged for what they do with it.
                is_judged = self.freed_on_entry.satisfiable() and not self.function.is_public
                self._keep(
                    steps.Keep(step.op, term, is_judged, Doubt(Assumes.RAW_POINTER, step.op, step.op.name))
                )
                continue
            returned, result = self.here(term), steps.Return(step.op, [term])
            self._returned |= returned
            # What is left in memory is only a fault where it is used, but for a variable's address.
            if position in self.flow.bare_pointers:
                doubt = Doubt(Assumes.DANGLING, step.op, step.op.name)
                self.record(Happens.ESCAPE, steps.Keep(step.op, term, False, doubt), returned, self.reach)
            if position < own:
                self.record(Happens.ESCAPE, result, returned, self.reach)
                self.record(Happens.STALE_RETURN, result, returned & self.state[Heap.FREED], returned)

    def _leave_scope(self, step: steps.LeaveScope) -> None:
        sites = frozenset().union(*map(self.aliases.of, step.allocations))
        self._doubt_busy_stack(step, sites)
        dying = self.reach & self.logic.any_site(sites) & self.state[Heap.ALLOCATED]
        leaving = self.logic.any(
            [self.values.buffer(term) for term in step.yielded if term.kind is not Kind.ADDRESS]
        )
        self.record(Happens.ESCAPE, step, dying & leaving, dying)
        # What leaves is reported here, and not again at each use.
        self.state[Heap.KEPT] |= dying & leaving
        self.record(Happens.FREE, step, dead := dying & ~self.state[Heap.KEPT])
        self.state[Heap.FREED] |= dead
        self.maybe_freed |= sites

    def _doubt_busy_stack(self, step: steps.Return | steps.LeaveScope, sites: Iterable[int]) -> None:
        """No fault, since a launch may have copied its arguments, and a team may yet wait for its tasks."""
        if (busy := self.reach & self.is_busy(step.waited)).satisfiable():
            slots = frozenset(it for it in sites if self.aliases.sites[it].storage is Storage.STACK)
            lost = steps.Keep(step.op, self.flow.nothing, True, unfollowed(step.op))
            self.record(Happens.UNFOLLOWED, lost, busy & self.logic.any_site(slots))

    def _enter_unknown(self, step: steps.EnterUnknown) -> None:
        self._before_unknown[step.op] = self.state[Heap.FREED]

    def _leave_unknown(self, step: steps.LeaveUnknown) -> None:
        before, state, op = self._before_unknown.get(step.op, self.logic.false), self.state, step.op
        changed = (number for number, _ in self.logic.by_site(before ^ state[Heap.FREED]))
        older = frozenset(
            number
            for number in changed
            if not ((made := self.aliases.sites[number].op) and op.start <= made.start < op.end)
        )
        is_older = self.logic.any_site(older)
        self._freed_in_unknown[op] |= is_older & state[Heap.FREED]
        state[Heap.FREED] = is_older.ite(before, state[Heap.FREED])
        state[Heap.KEPT] |= self.reach & is_older
        if step.is_last and (freed := self._freed_in_unknown.pop(op)).satisfiable():
            state[Heap.FREED] |= freed & self.frames.unknown(self.frames.current)
            self.values.guesses.note(self.logic.made[-1], doubt := Doubt(Assumes.UNKNOWN_REGION, op, op.name))
            self.record(Happens.UNFOLLOWED, steps.Keep(op, self.flow.nothing, True, doubt), freed)

    def _call(self, step: steps.Call) -> None:
        if not (summary := self.summaries.get(step.callee)):
            for term in step.args:
                if term.value:
                    self._use(steps.Use(step.op, term, term.value))
                self._keep(
                    steps.Keep(step.op, term, False, Doubt(Assumes.UNANALYSED, step.op, step.callee.name))
                )
            return
        logic, values, frames = self.logic, self.values, self.frames
        inputs = {fact: self._answer(fact, step) for fact in summary.inputs}
        self.calls[step] = self._event(step, self.reach)._replace(inputs=inputs)
        values.integers.note_results(step, summary.integers)
        since = len(logic.made)
        meanings: dict[Hashable, Bit] = dict(inputs.items())

        def meaning(key: Hashable) -> Bit:
            if key not in meanings:
                meanings[key] = frames.unknown(frames.current)
                frames.callees[logic.made[-1]] = step.callee
                values.guesses.note(logic.made[-1], summary.guess)
            return meanings[key]

        def instantiate(outcome: Fate) -> list[Bit]:
            padding = [False] * len(step.results)
            results = zip(
                [*outcome.buffers, *padding], [*outcome.flags, *padding], step.results, strict=False
            )
            formulas = [*outcome[:4], *(formula for buffer, flag, _ in results for formula in (buffer, flag))]
            return [logic.build(formula, meaning) for formula in formulas]

        bits = instantiate(summary.outcome)
        for site, new in zip(self.aliases.new_sites[step], summary.new_buffers, strict=True):
            if_new = instantiate(new.outcome)
            is_new = self._new_instance(site, step.results[0]) & if_new[0]
            self.state[Heap.ALLOCATED] |= self.reach & is_new
            bits = [is_new.ite(*pair) for pair in zip(if_new, bits, strict=True)]
        returns, frees, keeps, may_keep, *results = bits
        self.note_stop(self.reach & ~returns)
        self.reach &= returns
        flags = map(is_flag, step.result_types)
        for term, buffer, flag, as_flag in zip(step.results, results[::2], results[1::2], flags, strict=True):
            values.known[Sort.BASE][term] = buffer
            if as_flag:
                values.known[Sort.FLAG][term] = flag
                values.explain(since, term)
        if frees.satisfiable():
            words = "the call at line {} frees it", "the call at line {} does not free it"
            frames.explain(since, frees, Wording(step.op, *words))
            self._release(step, self.reach & frees, self.sites_of_call(step))
        if keeps.satisfiable():
            words = "the call at line {} takes it over", "the call at line {} does not take it over"
            frames.explain(since, keeps, Wording(step.op, *words))
        keeps, may_keep = self._if_here(keeps), self._if_here(may_keep)
        self.state[Heap.KEPT] |= self.reach & keeps
        self.state[Heap.MAYBE_KEPT] |= self.reach & may_keep
        self.record(Happens.MAYBE_KEEP, step, self.reach & may_keep)
        if summary.unfollowed:
            self.record(Happens.UNFOLLOWED, step, self.reach & keeps)

    def _observe(self, step: steps.Observe) -> None:
        values, state = self.values, self.state
        self.samples[step.block, step.position] = Sample(
            self.frames.current,
            self.reach,
            state[Heap.FREED] | state[Heap.KEPT],
            state[Heap.MAYBE_KEPT],
            self.is_busy(step.waited),
            {value: values.buffer(term) for value, term in step.buffers.items()},
            {value: values.flag(term) for value, term in step.flags.items()},
            self.flow.has_shifts
            and any(values.bit(term, Sort.INNER).satisfiable() for term in step.buffers.values()),
            [values.flag(condition) for condition in step.ways],
        )

    def sites_of_call(self, step: steps.Call) -> frozenset[int]:
        return frozenset(self.aliases.new_sites.get(step, ())).union(*map(self.aliases.of, step.args))

    def _answer(self, fact: Query, call: steps.Call) -> Bit:
        values, args = self.values, call.args
        if fact.asks is Asks.AT_MOST:
            return values.integers.answer(fact, call)
        if fact.asks is Asks.FREED:
            stale = [arg for arg in args if not self.maybe_freed.isdisjoint(self.aliases.of(arg))]
            return self.logic.any(map(values.buffer, stale)) & self.state[Heap.FREED]
        if fact.position >= len(args):
            return self.logic.false
        return (
            values.flag(args[fact.position]) if fact.asks is Asks.FLAG else values.buffer(args[fact.position])
        )


_HANDLERS: dict[type, Callable[[Run, Any], None]] = {
    steps.Allocate: Run._allocate,
    steps.Free: Run._free,
    steps.Use: Run._use,
    steps.Compare: Run._use,
    steps.AsyncUse: Run._async_use,
    steps.Keep: Run._keep,
    steps.Assume: Run._assume,
    steps.Call: Run._call,
    steps.Return: Run._return,
    steps.LeaveScope: Run._leave_scope,
    steps.EnterUnknown: Run._enter_unknown,
    steps.LeaveUnknown: Run._leave_unknown,
    steps.Observe: Run._observe,
}
