"""Runs a function's steps symbolically, for one arbitrary buffer: the followed one.

Its allocation site is a number in the topmost variables, so one run covers every site. Each node is visited
once, with the condition under which it is reached. Within a loop an allocation may or may not make the
followed buffer; `loops` then finds the states that a trip can begin in, with no bound on the number of
trips.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import Any

from memlint.analysis.aliases import OUTSIDE, Aliases
from memlint.analysis.frames import Frames
from memlint.analysis.integers import lowest_case_first
from memlint.analysis.liveness import Liveness, Need
from memlint.analysis.logic import Bit, Logic
from memlint.analysis.loops import LoopRun
from memlint.analysis.samples import Sample, take_sample
from memlint.analysis.state import Event, Happens, Heap, Slot
from memlint.analysis.summary import Asks, Input, Outcome, Summary
from memlint.analysis.values import Sort, Values
from memlint.dialects.effects import Storage
from memlint.flow import steps
from memlint.flow.steps import Cell, Flow, Holds, Loop, Node, Schedule, Step, Term
from memlint.graphs.functions import Function
from memlint.ir import Block, Operation

_FREEABLE = (Storage.HEAP, Storage.BORROWED)


class Run:
    def __init__(
        self,
        function: Function,
        flow: Flow,
        summaries: Mapping[Function, Summary],
        variables: int,
        is_called: bool,
    ) -> None:
        self.function = function
        self.flow = flow
        self.summaries = summaries
        self.aliases = Aliases(function, flow, summaries)
        self.logic = logic = Logic(len(self.aliases.sites), variables, self.aliases.widest)
        self.frames = Frames(logic)
        self.values = Values(flow, self.aliases, self.frames, function.is_recursive)
        self.state: dict[Slot, Bit] = defaultdict(lambda: logic.false)
        self.events: dict[Happens, list[Event]] = defaultdict(list)
        self.calls: dict[Operation, Event] = {}
        self.samples: dict[tuple[Block, int], Sample] = {}
        self.reach = logic.true
        self.time = 0
        # The sites that may have been freed by now. A use of any other needs no look.
        self.maybe_freed: set[int] = set()
        self._uses: list[Event] = []
        self._before_unknown: dict[Operation, Bit] = {}
        self._returned = logic.false
        self._invalid_sites = frozenset(
            n for n, site in enumerate(self.aliases.sites) if site.storage not in _FREEABLE
        )
        self.freed_on_entry = logic.false
        if is_called:
            self.freed_on_entry = self.frames.input(Input(Asks.FREED))
            self.state[Heap.FREED] = logic.site(OUTSIDE) & self.freed_on_entry
            self.maybe_freed.add(OUTSIDE)

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.function, self.flow)

    def run(self) -> None:
        if self.function.is_recursive:
            # Each round of the fixpoint must ask the same questions in the same order.
            for term, type_ in zip(self.flow.parameters, self.function.parameter_types, strict=True):
                self.values.bit(term, Sort.FLAG if type_ == "i1" else Sort.BASE)
            for fact in self.summaries[self.function].inputs:
                if fact.asks is Asks.AT_MOST:
                    self._answer(fact, self.flow.parameters)
        self.run_schedule(self.flow.schedule, self.flow.entry)
        self.check_uses()
        if returns := self.events[Happens.RETURN]:
            self.reach = self.logic.any(event.when for event in returns)
            self.check_leaks(returns[0].step, ~self._returned)

    def run_schedule(self, schedule: Schedule, start: Node) -> None:
        logic, taken = self.logic, self.values.taken
        for item in schedule:
            node = item.header if isinstance(item, Loop) else item
            self.reach = (
                logic.true if item is start else logic.any([taken[e] for e in node.incoming if e in taken])
            )
            if not self.reach.satisfiable():
                continue
            if isinstance(item, Loop):
                LoopRun(self, item).run()
                continue
            if node.loop and node.params and node is not start:
                # Now rather than on demand, so that what is chosen lies beside the condition that chooses.
                for term, sort in self.param_bits(node):
                    self.values.bit(term, sort)
            for step in node.steps:
                self.time += 1
                _HANDLERS[type(step)](self, step)
            for edge in (
                sorted(node.outgoing, key=lowest_case_first) if len(node.outgoing) > 2 else node.outgoing
            ):
                taken[edge] = self.reach & self.values.flag(edge.condition)
            logic.collect_garbage()

    def record(self, happens: Happens, step: Step, when: Bit) -> None:
        if when.satisfiable():
            self.events[happens].append(Event(step, when, self.frames.current, self.time))

    def sorts(self, cell: Cell) -> tuple[Sort, ...]:
        if not cell.is_loaded:
            return ()
        if cell.holds is Holds.BUFFER:
            return self.values.buffer_sorts if self.aliases.of(cell) else ()
        return (Sort.FLAG if cell.holds is Holds.FLAG else Sort.TOKEN,)

    def param_bits(self, node: Node) -> list[tuple[Term, Sort]]:
        return self.bits_of([need for param in node.params for need in self.liveness.needs_of(param)])

    def bits_of(self, needs: list[Need]) -> list[tuple[Term, Sort]]:
        buffers = [term for term, is_flag in needs if not is_flag and self.aliases.of(term)]
        flags = [term for term, is_flag in needs if is_flag]
        bits: list[tuple[Term, Sort]] = []
        # Buffers and their ownership flags come in the same order, and each pair is best kept together.
        for buffer, flag in zip_longest(buffers, flags):
            bits += [(buffer, sort) for sort in self.values.buffer_sorts if buffer]
            bits += [(flag, Sort.FLAG)] if flag else []
        if self.flow.has_threads:
            bits += [(term, Sort.TOKEN) for term, is_flag in needs if not is_flag]
        return bits

    def here(self, term: Term) -> Bit:
        """Control is here, and the term is the followed buffer."""
        return self.reach & self.values.buffer(term) if self.aliases.of(term) else self.logic.false

    def check_uses(self) -> None:
        """Uses wait until now so as not to set the order of variables, on which they have no bearing."""
        uses, self._uses = self._uses, []
        for use in uses:
            assert isinstance(use.step, steps.Use) and use.given is not None
            if (stale := use.when & self.values.buffer(use.step.term) & use.given).satisfiable():
                self.events[Happens.STALE_USE].append(use._replace(when=stale))

    def check_leaks(self, step: Step, unreachable: Bit) -> None:
        state = self.state
        live = (state[Heap.FREED] | state[Heap.KEPT]).imp_strict(state[Heap.ALLOCATED])
        if (lost := live & unreachable & self.reach).satisfiable():
            leak = Event(step, lost, self.frames.current, self.time, given=state[Heap.MAYBE_KEPT])
            self.events[Happens.LEAK].append(leak)

    def _new_instance(self, site: int) -> Bit:
        is_new = self.logic.site(site)
        if self.frames.current.loop:
            is_new = (is_new & self.state[Heap.ALLOCATED]).imp_strict(is_new) & self.frames.unknown(
                self.frames.current
            )
        return is_new

    def _allocate(self, step: steps.Allocate) -> None:
        [site] = self.aliases.of(step.term)
        is_new = self.values.known[Sort.BASE][step.term] = self._new_instance(site)
        self.state[Heap.ALLOCATED] |= self.reach & is_new
        loop = self.frames.current.loop
        if (
            step.storage is Storage.STACK
            and loop
            and step.released_with
            and not loop.contains(step.released_with)
        ):
            self.record(Happens.STACK_GROWTH, step, self.reach & is_new)

    def _free(self, step: steps.Free) -> None:
        if self.aliases.of(step.term) and (guard := self.values.flag(step.guard)).satisfiable():
            freed = self.here(step.term) & guard
            if not self.maybe_freed.isdisjoint(self.aliases.of(step.term)):
                self.record(Happens.SECOND_FREE, step, freed & self.state[Heap.FREED])
            self._release(step, freed, self.aliases.of(step.term))

    def _release(self, step: steps.Free | steps.Call, freed: Bit, sites: frozenset[int]) -> None:
        self.record(Happens.FREE, step, freed)
        if step.thread:
            self.record(
                Happens.RACE, step, freed & self.state[Heap.IN_USE] & ~self.state[step.thread, Sort.TOKEN]
            )
        if invalid := sites & self._invalid_sites:
            freed &= ~self.logic.any_site(invalid)
        self.state[Heap.FREED] |= freed
        self.maybe_freed |= sites

    def _use(self, step: steps.Use) -> None:
        if self.maybe_freed and not self.maybe_freed.isdisjoint(self.aliases.of(step.term)):
            self._uses.append(
                Event(step, self.reach, self.frames.current, self.time, given=self.state[Heap.FREED])
            )

    def _async_use(self, step: steps.AsyncUse) -> None:
        if (used := self.here(step.term)).satisfiable():
            followed = (used & self.state[Heap.IN_USE]).imp_strict(used) & self.frames.unknown(
                self.frames.current
            )
            self.state[Heap.IN_USE] |= followed
            self.state[step.thread, Sort.TOKEN] |= followed
            self.record(Happens.ASYNC_USE, step, followed)

    def _keep(self, step: steps.Keep) -> None:
        kept = self.here(step.term)
        self.state[Heap.KEPT if step.surely else Heap.MAYBE_KEPT] |= kept
        if not step.surely:
            self.record(Happens.MAYBE_KEEP, step, kept)

    def _store(self, step: steps.Store) -> None:
        for sort in self.sorts(step.cell):
            self.state[step.cell, sort] = self.reach.ite(
                self.values.bit(step.term, sort), self.state[step.cell, sort]
            )

    def _load(self, step: steps.Load) -> None:
        for sort in self.sorts(step.cell):
            self.values.known[sort][step.term] = self.state[step.cell, sort]

    def _return(self, step: steps.Return) -> None:
        self.record(Happens.RETURN, step, self.reach)
        for term in step.terms:
            if self.aliases.of(term) and term.kind is steps.Kind.ADDRESS:
                self._keep(steps.Keep(step.op, term, surely=False))
            elif self.aliases.of(term):
                returned = self.here(term)
                self._returned |= returned
                self.record(Happens.ESCAPE, steps.Return(step.op, [term]), returned)
                self.record(
                    Happens.STALE_RETURN, steps.Return(step.op, [term]), returned & self.state[Heap.FREED]
                )

    def _leave_scope(self, step: steps.LeaveScope) -> None:
        sites = frozenset().union(*map(self.aliases.of, step.allocations))
        dying = self.reach & self.logic.any_site(sites) & self.state[Heap.ALLOCATED]
        leaving = self.logic.any(
            [self.values.buffer(term) for term in step.yielded if term.kind is not steps.Kind.ADDRESS]
        )
        self.record(Happens.ESCAPE, step, dying & leaving)
        # What leaves is reported here, and not again at each use.
        self.state[Heap.KEPT] |= dying & leaving
        self.record(Happens.FREE, step, dead := dying & ~self.state[Heap.KEPT])
        self.state[Heap.FREED] |= dead
        self.maybe_freed |= sites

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
        state[Heap.FREED] = self.logic.any_site(older).ite(before, state[Heap.FREED])
        state[Heap.KEPT] |= self.reach & self.logic.any_site(older)

    def _call(self, step: steps.Call) -> None:
        if not (summary := self.summaries.get(step.callee)):
            for term, operand in zip(step.args, step.op.operands, strict=True):
                self._use(steps.Use(step.op, term, operand))
                self._keep(steps.Keep(step.op, term, surely=False))
            return
        logic, values, frames = self.logic, self.values, self.frames
        inputs = {fact: self._answer(fact, step.args) for fact in summary.inputs}
        self.calls[step.op] = Event(step, self.reach, frames.current, self.time, inputs)
        since = logic.newest
        meanings: dict[Hashable, Bit] = dict(inputs.items())

        def meaning(key: Hashable) -> Bit:
            if key not in meanings:
                meanings[key] = frames.unknown(frames.current)
            return meanings[key]

        def instantiate(outcome: Outcome) -> list[Bit]:
            padding = [False] * len(step.results)
            results = zip(
                [*outcome.buffers, *padding], [*outcome.flags, *padding], step.results, strict=False
            )
            formulas = [*outcome[:4], *(formula for buffer, flag, _ in results for formula in (buffer, flag))]
            return [logic.build(formula, meaning) for formula in formulas]

        bits = instantiate(summary.outcome)
        for site, new in zip(self.aliases.call_sites[step.op], summary.new_buffers, strict=True):
            if_new = instantiate(new.outcome)
            is_new = self._new_instance(site) & if_new[0]
            self.state[Heap.ALLOCATED] |= self.reach & is_new
            bits = [is_new.ite(*pair) for pair in zip(if_new, bits, strict=True)]
        returns, frees, keeps, may_keep, *results = bits
        self.reach &= returns
        flags = step.callee.returned_flags(len(step.results))
        for term, buffer, flag, is_flag in zip(step.results, results[::2], results[1::2], flags, strict=True):
            values.known[Sort.BASE][term] = buffer
            if is_flag:
                values.known[Sort.FLAG][term] = flag
                values.explain(since, term)
        if frees.satisfiable():
            self._release(step, self.reach & frees, self.sites_of_call(step))
        self.state[Heap.KEPT] |= self.reach & keeps
        self.state[Heap.MAYBE_KEPT] |= self.reach & may_keep
        self.record(Happens.MAYBE_KEEP, step, self.reach & may_keep)

    def sites_of_call(self, step: steps.Call) -> frozenset[int]:
        return frozenset(self.aliases.call_sites.get(step.op, ())).union(*map(self.aliases.of, step.args))

    def _answer(self, fact: Input, args: list[Term]) -> Bit:
        values = self.values
        if fact.asks is Asks.FREED:
            stale = [arg for arg in args if not self.maybe_freed.isdisjoint(self.aliases.of(arg))]
            return self.logic.any(map(values.buffer, stale)) & self.state[Heap.FREED]
        if max(fact.position, fact.other or 0) >= len(args):
            return self.logic.false
        if fact.asks is Asks.AT_MOST:
            other = self.flow.false if fact.other is None else args[fact.other]
            return values.integers.at_most(
                values.integers.of(args[fact.position]), values.integers.of(other), fact.limit
            )
        return (
            values.flag(args[fact.position]) if fact.asks is Asks.FLAG else values.buffer(args[fact.position])
        )


_HANDLERS: dict[type, Callable[[Run, Any], None]] = {
    steps.Allocate: Run._allocate,
    steps.Free: Run._free,
    steps.Use: Run._use,
    steps.AsyncUse: Run._async_use,
    steps.Keep: Run._keep,
    steps.Store: Run._store,
    steps.Load: Run._load,
    steps.Call: Run._call,
    steps.Return: Run._return,
    steps.LeaveScope: Run._leave_scope,
    steps.EnterUnknown: Run._enter_unknown,
    steps.LeaveUnknown: Run._leave_unknown,
    steps.Observe: take_sample,
}
