"""Decides which events of a run are faults."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from operator import itemgetter

from memlint.checks.ownership.aliases import OUTSIDE, AllocationSite
from memlint.checks.ownership.contexts import Contexts, Route, Wanted
from memlint.checks.ownership.faults import Fault, FaultKind, Lookups
from memlint.checks.ownership.logic import Bit
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Happens, Occurrence
from memlint.checks.ownership.story import Storyteller, ops_of
from memlint.checks.ownership.summary import Asks
from memlint.core.steps import Call, Free, Keep, LeaveScope, Return, Storage
from memlint.findings import Assumes
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.layout import is_descriptor, is_memref
from memlint.ir.types import Type

_MAX_RACING_USES = 64


def _is_not_freeable(site: AllocationSite) -> bool:
    return site.storage in (Storage.STACK, Storage.GLOBAL, Storage.POISON)


def _is_freeable(site: AllocationSite) -> bool:
    return not _is_not_freeable(site)


def _is_on_heap(site: AllocationSite) -> bool:
    return site.storage is Storage.HEAP


def _is_mortal(site: AllocationSite) -> bool:
    return site.storage not in (Storage.GLOBAL, Storage.LASTING)


@cache
def _not_freed_by(deallocator: str) -> Wanted:
    return lambda site: (
        site.storage is Storage.HEAP and bool(site.freed_by) and deallocator not in site.freed_by
    )


def _ops(events: list[Occurrence]) -> tuple[Operation, ...]:
    return tuple(op for event in events for op in ops_of(event))


class Diagnosis:
    def __init__(
        self,
        runs: Mapping[Function, Run],
        roots: set[Function],
        lookups: Lookups,
        confirms: bool,
    ) -> None:
        self.contexts = Contexts(runs.values(), roots, confirms)
        self.story = Storyteller(lookups, runs)
        self.is_partner = cache(lookups.is_partner)
        self.function_of = lookups.function_of
        self.runs = runs

    def suspects(self, run: Run) -> bool:
        """Its run does not rule out all faults."""
        try:
            return any(self.faults(run))
        except MemoryError:
            return True

    def faults(self, run: Run) -> Iterator[Fault]:
        """An op that is inlined or unrolled may come up several times."""
        readings = (
            self._second_frees,
            self._stale_uses,
            self._races,
            self._wrong_frees,
            self._argument_frees,
        )
        for reading in (*readings, self._stack_growth, self._escapes, self._leaks):
            yield from reading(run)

    def _ways(self, run: Run, event: Occurrence, wanted: Wanted | None = None) -> Iterator[Route]:
        """A way for the event to happen to each site that it can happen to, the certain ones first."""
        in_doubt = []
        for site, condition in sorted(run.logic.by_site(event.condition()), key=itemgetter(0)):
            if found := self._find(run, event, site, condition, wanted):
                if found.doubt:
                    in_doubt.append(found)
                else:
                    yield found
        yield from in_doubt

    def _find(
        self, run: Run, event: Occurrence, site: int, condition: Bit, wanted: Wanted | None = None
    ) -> Route | None:
        """A way that needs no guess, if there is one."""
        way = self.contexts.find(run, event, site, condition, wanted)
        if not (way and way.doubt) or way.coarseness:
            return way
        doubt = way.guess or way.doubt
        if doubt.kind is Assumes.COARSE or way.is_cut_short:
            return way.coarsened(doubt._replace(kind=Assumes.COARSE))
        return way._replace(doubt=doubt)

    def _second_frees(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.SECOND_FREE]:
            if way := next(self._ways(run, event, _is_freeable), None):
                way, frees = self.story.earlier_free(way)
                yield self.story.fault(FaultKind.DOUBLE_FREE, way)._replace(freed_at=_ops(frees))

    def _stale_uses(self, run: Run) -> Iterator[Fault]:
        # A private function's result is judged where its callers use it.
        returns = run.events[Happens.STALE_RETURN] if run.function in self.contexts.roots else []
        uses = run.events[Happens.STALE_USE]
        if uses and not self.contexts.may_be_passed_freed(run):
            uses = [use for use in uses if run.freed_on_entry.imp_strict(use.when).satisfiable()]
        for event in uses + returns:
            for way in self._ways(run, event, _is_mortal):
                way, frees = self.story.earlier_free(way)
                fault = self.story.fault(FaultKind.USE_AFTER_FREE, way)._replace(freed_at=_ops(frees))
                if fault.buffer.storage is not Storage.STACK:
                    yield fault
                    break
                if frees and isinstance(frees[-1].step, LeaveScope):
                    yield fault._replace(kind=FaultKind.STACK_ESCAPE)
                    break

    def _races(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.RACE]:
            for way in self._ways(run, event):
                fault = self.story.fault(FaultKind.RACE, way)
                for use, _ in self.story.earlier(way, Happens.ASYNC_USE, _MAX_RACING_USES):
                    yield fault._replace(op=use.step.op, freed_at=_ops(self.story.within_callees(way)))

    def _wrong_frees(self, run: Run) -> Iterator[Fault]:
        is_called, sites = run.function in self.contexts.calls, run.aliases.sites
        suspects: dict[Wanted, set[int]] = {}
        for event in run.events[Happens.FREE]:
            if not isinstance(step := event.step, Free):
                continue
            checks: list[tuple[FaultKind, Wanted]] = [(FaultKind.INVALID_FREE, _is_not_freeable)]
            if self.is_partner(step.deallocator):
                checks.append((FaultKind.MISMATCHED_FREE, _not_freed_by(step.deallocator)))
            for kind, wanted in checks:
                if wanted not in suspects:
                    suspects[wanted] = {
                        n for n, site in enumerate(sites) if (is_called if n == OUTSIDE else wanted(site))
                    }
                is_suspect = not suspects[wanted].isdisjoint(run.aliases.of(step.term))
                if is_suspect and (way := next(self._ways(run, event, wanted), None)):
                    yield self.story.fault(kind, way)
        for event in run.events[Happens.INTERIOR_FREE]:
            if way := next(self._ways(run, event, _is_on_heap), None):
                yield self.story.fault(FaultKind.INVALID_FREE, way)._replace(is_interior=True)

    def _argument_frees(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.FREE] if run.function.is_public and run.function.op else ():
            if isinstance(step := event.step, Free | Call):
                sites = run.aliases.of(step.term) if isinstance(step, Free) else run.sites_of_call(step)
                if OUTSIDE in sites and (way := self._to_argument(run, event)):
                    inside = self.story.within_callees(way)[1:]
                    yield self.story.fault(FaultKind.FREES_ARGUMENT, way)._replace(freed_at=_ops(inside))

    def _to_argument(self, run: Run, event: Occurrence) -> Route | None:
        """The event, as it happens to a memref argument under the calling convention."""
        logic, types = run.logic, run.flow.interface.parameter_types
        own = len(types) - len(run.flow.interface.inputs)
        is_argument = logic.any(
            logic.variable(variable)
            for variable, fact in run.frames.inputs.items()
            if fact.asks is Asks.BUFFER and _is_memref(types[fact.position]) and fact.position < own
        )
        condition = logic.at_site(event.condition(), OUTSIDE) & self.contexts.convention(run) & is_argument
        return self.contexts.confirmed(Route(run, OUTSIDE, condition, event))

    def _stack_growth(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.STACK_GROWTH]:
            if (way := next(self._ways(run, event), None)) and event.frame.loop:
                fault = self.story.fault(FaultKind.STACK_GROWTH, way)
                yield fault._replace(lost_at=event.frame.loop.header.op)

    def _escapes(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.ESCAPE]:
            step = event.step
            is_exported = isinstance(step, Return) and _is_exported(run, step)
            for number, condition in run.logic.by_site(event.condition()):
                site = run.aliases.sites[number]
                if site.storage is Storage.STACK and isinstance(step, Return | Keep) and site.calls:
                    continue  # The inlined function that made it is told.
                if site.storage is Storage.STACK and not site.origins:
                    if way := self._find(run, event, number, condition):
                        doubt = step.doubt if isinstance(step, Keep) else way.doubt
                        yield self.story.fault(FaultKind.STACK_ESCAPE, way._replace(doubt=doubt))
                elif is_exported and site.storage is Storage.GLOBAL:
                    if way := self.contexts.confirmed(Route(run, number, condition, event)):
                        yield self.story.fault(FaultKind.RETURNS_BORROWED, way)
                elif is_exported and number == OUTSIDE and (way := self._to_argument(run, event)):
                    yield self.story.fault(FaultKind.RETURNS_BORROWED, way)

    def _leaks(self, run: Run) -> Iterator[Fault]:
        """Of the buffers that one variable holds in turn, only two are warned of without proof."""
        warned_of = Counter[int]()
        for event in run.events[Happens.LEAK] if not run.function.is_damaged else ():
            for number, condition in sorted(run.logic.by_site(event.condition()), key=itemgetter(0)):
                site = run.aliases.sites[number]
                if site.storage is not Storage.HEAP or not site.op:
                    continue
                certain = run.logic.at_site(event.given or run.logic.false, number).imp_strict(condition)
                way = self._find(run, event, number, certain) if certain.satisfiable() else None
                keeper = None
                if not way and (way := self._find(run, event, number, condition)):
                    keeper = self.story.keeper(way)
                    if keeper and way.is_cut_short:
                        keeper = keeper._replace(kind=Assumes.COARSE)
                if way and site.origins and way.run.doubt and way.is_cut_short:
                    # Whether the callee made it, and who holds it then, may both have been left out.
                    way = way._replace(doubt=way.run.doubt)
                if way:
                    fault = self._leak(way, site, site.op)
                    doubts = (*filter(None, (site.doubt, keeper)), *fault.doubts)
                    if fault.is_unconfirmed and not fault.is_suspicion and doubts == fault.doubts:
                        doubts += (doubts[0]._replace(kind=Assumes.COARSE),) * (warned_of[number] > 1)
                        warned_of.update(
                            {it for sites in run.carried_sites if number in sites for it in sites}
                        )
                    yield fault._replace(
                        doubts=doubts, borrowers=tuple(sorted(run.borrowers.get(number, ())))
                    )

    def _leak(self, way: Route, site: AllocationSite, allocation: Operation) -> Fault:
        """It is told in the innermost function that loses the buffer: at the op by which that one got it."""
        chain = (*site.calls, allocation)
        depth = next((at for at in range(len(site.calls), 0, -1) if self._loses(chain[at:])), 0)
        op, lost_at = chain[depth], None
        if not depth:
            way, lost_at = self.story.loss(way, op)
        fault = self.story.fault(FaultKind.LEAK, way)._replace(op=op, lost_at=lost_at)
        if op is not allocation:
            names = [
                result.name
                for result in op.results
                if way.site in way.run.aliases.of(way.run.flow.terms.get(result, way.run.flow.nothing))
            ]
            buffer = fault.buffer._replace(op=op, origins=site.origins or (allocation,))
            name = next(iter(names), fault.name)
            fault = fault._replace(name=name, buffer=buffer._replace(name=name))
        return fault._replace(function=self.function_of(op), calls=(*fault.calls, *chain[:depth]))

    def _loses(self, chain: tuple[Operation, ...]) -> bool:
        """The function with the first op may leak, by itself, what the last one allocates."""
        if not (run := self.runs.get(self.function_of(chain[0]))):
            return True
        leaked = (
            run.aliases.sites[n]
            for event in run.events[Happens.LEAK]
            for n, _ in run.logic.by_site(event.when)
        )
        return any((*site.calls, site.op) == chain for site in leaked)


def _is_memref(type_: Type | None) -> bool:
    return is_memref(type_) and not is_descriptor(type_)


def _is_exported(run: Run, step: Return) -> bool:
    """The step hands its one term to code outside the module, as a memref that this code will free."""
    results = zip(reversed(step.op.operands), reversed(run.function.type.results), strict=False)
    return run.function.is_public and any(
        run.flow.terms.get(value) is step.terms[0] and _is_memref(type_) for value, type_ in results
    )
