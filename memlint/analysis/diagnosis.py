"""Decides which events of a run are faults."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from memlint.analysis.aliases import OUTSIDE, Site
from memlint.analysis.contexts import Activation, Contexts, Wanted
from memlint.analysis.faults import Fault, FaultKind
from memlint.analysis.ownership import Run
from memlint.analysis.state import Event, Happens
from memlint.analysis.story import Storyteller
from memlint.analysis.summary import Asks
from memlint.dialects import spelling
from memlint.dialects.effects import Storage
from memlint.dialects.tables import Tables
from memlint.flow.steps import Call, Free, LeaveScope, Return
from memlint.graphs.functions import Function
from memlint.ir import Operation

_MAX_RACING_USES = 64


def _is_not_freeable(site: Site) -> bool:
    return site.storage in (Storage.STACK, Storage.GLOBAL)


def _is_freeable(site: Site) -> bool:
    return not _is_not_freeable(site)


def _is_mortal(site: Site) -> bool:
    return site.storage is not Storage.GLOBAL


@cache
def _not_freed_by(deallocator: str) -> Wanted:
    return lambda site: (
        site.storage is Storage.HEAP and bool(site.freed_by) and deallocator not in site.freed_by
    )


def _ops(events: list[Event]) -> tuple[Operation, ...]:
    return tuple(event.step.op for event in events)


class Diagnosis:
    def __init__(
        self,
        runs: Mapping[Function, Run],
        roots: set[Function],
        tables: Tables,
        line_of: Callable[[int], int],
    ) -> None:
        self.contexts = Contexts(runs.values(), roots)
        self.story = Storyteller(runs, line_of)
        self.is_partner = cache(tables.is_partner)

    def faults(self, run: Run) -> list[Fault]:
        """One for each kind and op, but for each buffer that a call leaks."""
        readings = (
            self._second_frees,
            self._stale_uses,
            self._races,
            self._wrong_frees,
            self._argument_frees,
        )
        unique: dict[tuple[FaultKind, Operation, str], Fault] = {}
        for reading in (*readings, self._stack_growth, self._escapes, self._leaks):
            for fault in reading(run):
                name = fault.name if fault.kind is FaultKind.LEAK else ""
                unique.setdefault((fault.kind, fault.op, name), fault)
        return list(unique.values())

    def _ways(self, run: Run, event: Event, wanted: Wanted | None = None) -> Iterator[Activation]:
        """A way for the event to happen to each site that it can happen to, oldest first."""
        for site, condition in sorted(run.logic.by_site(event.condition()), key=lambda pair: pair[0]):
            if found := self.contexts.find(run, event, site, condition, wanted):
                yield found

    def _second_frees(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.SECOND_FREE]:
            if way := next(self._ways(run, event, _is_freeable), None):
                way, frees = self.story.earlier_free(way)
                yield self.story.fault(FaultKind.DOUBLE_FREE, way)._replace(freed_at=_ops(frees))

    def _stale_uses(self, run: Run) -> Iterator[Fault]:
        # A private function's result is judged where its callers use it.
        returns = run.events[Happens.STALE_RETURN] if run.function in self.contexts.roots else []
        for event in run.events[Happens.STALE_USE] + returns:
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
        for event in run.events[Happens.FREE]:
            if not isinstance(step := event.step, Free):
                continue
            checks: dict[FaultKind, Wanted] = {FaultKind.INVALID_FREE: _is_not_freeable}
            if self.is_partner(step.deallocator):
                checks[FaultKind.MISMATCHED_FREE] = _not_freed_by(step.deallocator)
            for kind, wanted in checks.items():
                is_suspect = any(
                    is_called if n == OUTSIDE else wanted(sites[n]) for n in run.aliases.of(step.term)
                )
                if is_suspect and (way := next(self._ways(run, event, wanted), None)):
                    yield self.story.fault(kind, way)

    def _argument_frees(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.FREE] if run.function.is_public and run.function.op else ():
            if isinstance(step := event.step, Free | Call):
                sites = run.aliases.of(step.term) if isinstance(step, Free) else run.sites_of_call(step)
                if OUTSIDE in sites and (way := self._to_argument(run, event)):
                    inside = self.story.within_callees(way)[1:]
                    yield self.story.fault(FaultKind.FREES_ARGUMENT, way)._replace(freed_at=_ops(inside))

    def _to_argument(self, run: Run, event: Event) -> Activation | None:
        """The event, as it happens to a memref argument under the calling convention."""
        logic, types = run.logic, run.function.parameter_types
        is_memref = logic.any(
            logic.variable(variable)
            for variable, fact in run.frames.inputs.items()
            if fact.asks is Asks.BUFFER and spelling.is_memref(types[fact.position])
        )
        condition = logic.at_site(event.condition(), OUTSIDE) & self.contexts.convention(run) & is_memref
        return Activation(run, OUTSIDE, condition, event) if condition.satisfiable() else None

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
                if site.storage is Storage.STACK and not site.origins:
                    if way := self.contexts.find(run, event, number, condition):
                        yield self.story.fault(FaultKind.STACK_ESCAPE, way)
                elif is_exported and site.storage is Storage.GLOBAL:
                    yield self.story.fault(
                        FaultKind.RETURNS_BORROWED, Activation(run, number, condition, event)
                    )
                elif is_exported and number == OUTSIDE and (way := self._to_argument(run, event)):
                    yield self.story.fault(FaultKind.RETURNS_BORROWED, way)

    def _leaks(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.LEAK] if not run.function.is_damaged else ():
            for number, condition in run.logic.by_site(event.condition()):
                site = run.aliases.sites[number]
                if site.storage is not Storage.HEAP or not site.op:
                    continue
                certain = run.logic.at_site(event.given or run.logic.false, number).imp_strict(condition)
                way = self.contexts.find(run, event, number, certain) if certain.satisfiable() else None
                keeper = None
                if not way and (way := self.contexts.find(run, event, number, condition)):
                    keeper = self.story.keeper(way)
                if way:
                    way, lost_at = self.story.loss(way, site.op)
                    fault = self.story.fault(FaultKind.LEAK, way)
                    yield fault._replace(op=site.op, lost_at=lost_at, keeper=keeper)


def _is_exported(run: Run, step: Return) -> bool:
    """The step hands its one term to code outside the module, as a memref that this code will free."""
    results = zip(reversed(step.op.operands), reversed(run.function.result_types), strict=False)
    return run.function.is_public and any(
        run.flow.terms.get(value) is step.terms[0] and spelling.is_memref(type_) for value, type_ in results
    )
