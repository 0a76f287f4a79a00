"""Turns the events of a run into faults, each with the story of one way that it happens."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import islice

from memlint.analysis.aliases import OUTSIDE, Site
from memlint.analysis.contexts import Activation, Contexts, Wanted, demands, supplies
from memlint.analysis.faults import Buffer, Fault, FaultKind
from memlint.analysis.logic import Bit
from memlint.analysis.ownership import Run
from memlint.analysis.state import Event, Happens
from memlint.analysis.summary import Asks
from memlint.analysis.witness import MAX_CLAUSES, witness
from memlint.dialects import spelling
from memlint.dialects.effects import Storage
from memlint.dialects.tables import Tables
from memlint.graphs.flow import Call, Free, LeaveScope, Return, Use
from memlint.graphs.functions import Function
from memlint.ir import Operation

_MAX_CALLS_SHOWN = 16


def _is_not_freeable(site: Site) -> bool:
    return site.storage in (Storage.STACK, Storage.GLOBAL)


@cache
def _not_freed_by(deallocator: str) -> Wanted:
    return lambda site: (
        site.storage is Storage.HEAP and bool(site.freed_by) and deallocator not in site.freed_by
    )


class Diagnosis:
    def __init__(
        self,
        runs: Mapping[Function, Run],
        roots: set[Function],
        tables: Tables,
        line_of: Callable[[int], int],
    ) -> None:
        self.runs = runs
        self.contexts = Contexts(runs.values(), roots)
        self.is_partner = cache(tables.is_partner)
        self.line_of = line_of
        self._by_site: dict[tuple[Run, Happens], dict[int, list[tuple[Event, Bit]]]] = {}

    def faults(self, run: Run) -> list[Fault]:
        """One for each kind and op."""
        unique: dict[tuple[FaultKind, Operation, str], Fault] = {}
        for fault in (*self._misuses(run), *self._bad_frees(run), *self._escapes(run), *self._leaks(run)):
            unique.setdefault(
                (fault.kind, fault.op, fault.name if fault.kind is FaultKind.LEAK else ""), fault
            )
        return list(unique.values())

    def _first_way(self, run: Run, event: Event, wanted: Wanted | None = None) -> Activation | None:
        for site, condition in run.logic.by_site(event.condition()):
            if found := self.contexts.find(run, event, site, condition, wanted):
                return found
        return None

    def _misuses(self, run: Run) -> Iterator[Fault]:
        stale_returns = run.events[Happens.STALE_RETURN] if run.function in self.contexts.roots else []
        for kind, events in (
            (FaultKind.DOUBLE_FREE, run.events[Happens.SECOND_FREE]),
            (FaultKind.USE_AFTER_FREE, run.events[Happens.STALE_USE] + stale_returns),
        ):
            for event in events:
                if way := self._first_way(run, event):
                    way, freed_at = self._earlier_free(way)
                    fault = self._fault(kind, way)._replace(freed_at=freed_at)
                    is_stack = fault.buffer.storage is Storage.STACK
                    if not (is_stack and kind is FaultKind.DOUBLE_FREE):
                        yield fault._replace(kind=FaultKind.STACK_ESCAPE) if is_stack else fault
        for event in run.events[Happens.RACE]:
            for site, condition in run.logic.by_site(event.condition()):
                way = self.contexts.find(run, event, site, condition)
                for use, _ in self._candidates(way, Happens.ASYNC_USE) if way else ():
                    assert way
                    fault = self._fault(FaultKind.RACE, way)
                    yield fault._replace(
                        op=use.step.op, freed_at=self._into_callees(run, event, site, condition)
                    )

    def _bad_frees(self, run: Run) -> Iterator[Fault]:
        function, aliases = run.function, run.aliases
        is_called = function in self.contexts.calls
        for event in run.events[Happens.FREE]:
            step = event.step
            if isinstance(step, Free):
                sites = aliases.of(step.term)
                checks = [(FaultKind.INVALID_FREE, _is_not_freeable)]
                if self.is_partner(step.deallocator):
                    checks.append((FaultKind.MISMATCHED_FREE, _not_freed_by(step.deallocator)))  # type: ignore[arg-type]
                for kind, wanted in checks:
                    is_suspect = any(wanted(aliases.sites[site]) if site else is_called for site in sites)
                    if is_suspect and (way := self._first_way(run, event, wanted)):
                        yield self._fault(kind, way)
            if function.is_public and function.op and isinstance(step, Free | Call):
                sites = aliases.of(step.term) if isinstance(step, Free) else run.sites_of_call(step)
                if OUTSIDE in sites and (way := self._on_argument(run, event)):
                    freed_at = self._into_callees(run, event, OUTSIDE, way.condition)
                    yield self._fault(FaultKind.FREES_ARGUMENT, way)._replace(freed_at=freed_at[1:])

    def _on_argument(self, run: Run, event: Event) -> Activation | None:
        """The event, as it happens to a memref argument under the calling convention."""
        types = run.function.parameter_types
        memrefs = run.logic.any(
            run.logic.variable(variable)
            for variable, fact in run.frames.inputs.items()
            if fact.asks is Asks.BUFFER and spelling.is_memref(types[fact.position])
        )
        condition = run.logic.at_site(event.condition(), OUTSIDE) & self.contexts.convention(run) & memrefs
        return Activation(run, OUTSIDE, condition, event) if condition.satisfiable() else None

    def _escapes(self, run: Run) -> Iterator[Fault]:
        function = run.function
        for event in run.events[Happens.STACK_GROWTH]:
            if way := self._first_way(run, event):
                yield self._fault(FaultKind.STACK_GROWTH, way)._replace(
                    lost_at=event.frame.loop and event.frame.loop.header.op
                )
        for event in run.events[Happens.ESCAPE]:
            step = event.step
            is_exported = (
                isinstance(step, Return) and function.is_public and self._returns_memref(function, step)
            )
            for number, condition in run.logic.by_site(event.condition()):
                site, way = run.aliases.sites[number], None
                if (
                    site.storage is Storage.STACK
                    and not site.origins
                    and (function.op or isinstance(step, LeaveScope))
                ):
                    kind, way = FaultKind.STACK_ESCAPE, self.contexts.find(run, event, number, condition)
                elif is_exported and site.storage is Storage.GLOBAL:
                    kind, way = FaultKind.RETURNS_BORROWED, Activation(run, number, condition, event)
                elif is_exported and number == OUTSIDE:
                    kind, way = FaultKind.RETURNS_BORROWED, self._on_argument(run, event)
                if way:
                    yield self._fault(kind, way)

    def _returns_memref(self, function: Function, step: Return) -> bool:
        known = self.runs[function].flow.terms
        types = zip(reversed(step.op.operands), reversed(function.result_types), strict=False)
        return any(known.get(value) is step.terms[0] and spelling.is_memref(type_) for value, type_ in types)

    def _leaks(self, run: Run) -> Iterator[Fault]:
        for event in run.events[Happens.LEAK] if not run.function.is_damaged else ():
            for number, condition in run.logic.by_site(event.condition()):
                site = run.aliases.sites[number]
                if site.storage is not Storage.HEAP or not site.op:
                    continue
                doubt = run.logic.at_site(event.doubtful or run.logic.false, number)
                certain = doubt.imp_strict(condition)
                way = self.contexts.find(run, event, number, certain) if certain.satisfiable() else None
                keeper = None
                if not way and (way := self.contexts.find(run, event, number, condition)):
                    keeper = self._keeper(way)
                if way:
                    way, lost_at = self._loss(way, site.op)
                    yield self._fault(FaultKind.LEAK, way)._replace(
                        op=site.op, lost_at=lost_at, keeper=keeper
                    )

    def _keeper(self, way: Activation) -> Operation | None:
        for event, _ in self._candidates(way, Happens.MAYBE_KEEP):
            summary = way.run.summaries.get(event.step.callee) if isinstance(event.step, Call) else None
            return (summary and summary.keeper) or event.step.op
        return None

    def _loss(self, way: Activation, allocation: Operation) -> tuple[Activation, Operation]:
        """The end of the innermost region that the buffer does not leave, or else a return."""
        run, site, op = way.run, way.site or 0, allocation
        while (parent := op.parent) and op.block.region is not run.function.body:
            results = [term for result in parent.results if (term := run.flow.terms.get(result))]
            holders = [term for term in results if site in run.aliases.of(term)]
            if not any(term.home.loop for term in holders):
                held = run.logic.at_site(run.logic.any(map(run.values.buffer, holders)), site)
                if (dropped := held.imp_strict(way.condition)).satisfiable():
                    last = op.block.region.blocks[-1].operations[-1]
                    return way._replace(
                        condition=dropped
                    ), last if parent.results and not last.results else parent
            op = parent
        for event in run.events[Happens.RETURN] if not way.event.frame.loop else ():
            if (here := way.condition & run.logic.at_site(event.when, site)).satisfiable():
                return way._replace(condition=here), event.step.op
        return way, way.event.step.op

    def _candidates(self, way: Activation, happens: Happens) -> list[tuple[Event, Bit]]:
        """The events that may have happened to the buffer on the way, each with the way narrowed to it."""
        run = way.run
        if (run, happens) not in self._by_site:
            index = self._by_site[run, happens] = defaultdict(list)
            for event in run.events[happens]:
                for site, condition in run.logic.by_site(event.condition()):
                    index[site].append((event, condition))
        events = self._by_site[run, happens].get(way.site, []) if way.site is not None else []
        now = way.event
        earlier = (
            (event, narrowed)
            for event, condition in events
            if (event.time < now.time or happens is Happens.MAYBE_KEEP)
            and (narrowed := condition & way.condition).satisfiable()
        )
        found = list(islice(earlier, 1 if happens is Happens.FREE else _MAX_CALLS_SHOWN))
        # What an earlier trip did is not told by the unknowns of this one.
        return found or [(event, way.condition) for event, _ in events if event.frame.loop]

    def _earlier_free(self, way: Activation) -> tuple[Activation, tuple[Operation, ...]]:
        run = way.run
        needs_caller = way.site == OUTSIDE and not run.freed_on_entry.imp_strict(way.condition).satisfiable()
        if way.caller and way.site == OUTSIDE:
            caller, freed_at = self._earlier_free(way.caller)
            if freed_at or needs_caller:
                return way._replace(caller=caller), freed_at
        for event, narrowed in self._candidates(way, Happens.FREE):
            return way._replace(condition=narrowed), self._into_callees(run, event, way.site or 0, narrowed)
        return way, ()

    def _into_callees(self, run: Run, event: Event, site: int, condition: Bit) -> tuple[Operation, ...]:
        """The op of an event that frees and, if that is a call, the ops within it down to the free itself."""
        ops = [event.step.op]
        while (
            isinstance(event.step, Call)
            and len(ops) < _MAX_CALLS_SHOWN
            and (callee := self.runs.get(event.step.callee))
        ):
            call = next(call for call in run.events[Happens.CALL] if call.time == event.time)
            frees = [
                (free, callee.logic.at_site(free.condition(), OUTSIDE))
                for free in callee.events[Happens.FREE]
            ]
            fitting = (
                (free, inner)
                for free, inner in frees
                if (
                    run.logic.at_site(supplies(run, call, demands(callee, inner, True)), site) & condition
                ).satisfiable()
            )
            if not (found := next(fitting, None)) or found[0].step.op in ops:
                break
            (event, condition), run, site = found, callee, OUTSIDE
            ops.append(event.step.op)
        return tuple(ops)

    def _fault(self, kind: FaultKind, way: Activation) -> Fault:
        chain = [way]
        # A caller is part of the story if it passes the buffer, or arguments that the fault depends on.
        while (caller := chain[-1].caller) and (
            chain[-1].site == OUTSIDE or self._depends_on_arguments(chain[-1])
        ):
            chain.append(caller)
        owner = next(link for link in reversed(chain) if link.site is not None)
        site = owner.run.aliases.sites[owner.site or 0]
        name = site.value.name if site.value else self._argument_name(owner)
        step = way.event.step
        operand = step.operand.name if isinstance(step, Use | Free) else name
        return Fault(
            kind,
            way.run.function,
            step.op,
            operand,
            Buffer(name, site.storage, site.op, site.origins, site.freed_by),
            self._witness(chain),
            calls=tuple(link.event.step.op for link in chain[:0:-1][-_MAX_CALLS_SHOWN:]),
        )

    def _depends_on_arguments(self, way: Activation) -> bool:
        return not way.condition.valid() and demands(way.run, way.condition, of_buffers=False) is not True

    def _argument_name(self, way: Activation) -> str:
        run = way.run
        for variable, fact in run.frames.inputs.items():
            if fact.asks is Asks.BUFFER and (way.condition & run.logic.variable(variable)).satisfiable():
                return run.function.body.blocks[0].arguments[fact.position].name
        return "the argument"

    def _witness(self, chain: list[Activation]) -> tuple[str, ...]:
        """The clauses of each function, outermost first, those of a callee agreeing with what it is passed."""
        clauses: list[str] = []
        caller: Activation | None = None
        for link in reversed(chain[:_MAX_CALLS_SHOWN]):
            logic, passed = link.run.logic, link.run.logic.true
            if caller and caller.event.inputs:
                path = caller.condition
                for variable, fact in link.run.frames.inputs.items():
                    answer = caller.run.logic.at_site(
                        caller.event.inputs.get(fact, logic.false), caller.site or 0
                    )
                    holds = (path & answer).satisfiable()
                    path &= answer if holds else ~answer
                    passed &= logic.variable(variable) if holds else ~logic.variable(variable)
            found = witness(link, self.line_of, passed)
            suffix = f" in {link.run.function.name}" if len(chain) > 1 else ""
            clauses += [clause + suffix if clause[0] == "%" else clause for clause in found]
            caller = link
        clauses = list(dict.fromkeys(clauses))
        if len(clauses) > MAX_CLAUSES:
            return (*clauses[: MAX_CLAUSES - 1], "further conditions hold")
        return tuple(clauses)
