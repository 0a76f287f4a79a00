"""Tells one way in which a fault happens: where the buffer came from, what freed it, and where it is lost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.contexts import Route, demands, supplies
from memlint.checks.ownership.faults import Fault, FaultKind, Lookups, Referent
from memlint.checks.ownership.logic import Bit, support
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Happens, Occurrence
from memlint.checks.ownership.summary import Asks
from memlint.checks.ownership.witness import decisions, witness
from memlint.core.graph import Doubt, Loop, Term
from memlint.core.steps import Call, Free, Use
from memlint.findings import Assumes
from memlint.ir import Block, Operation, Value
from memlint.ir.functions import Function

_MAX_STEPS_SHOWN = 16
# What these do with a buffer may differ from one time to the next.
_MAY_DEPEND = (Assumes.MEMORY, Assumes.UNKNOWN_REGION, Assumes.INDIRECT_CALL, Assumes.UNANALYSED)


def ops_of(event: Occurrence) -> tuple[Operation, ...]:
    return (*event.calls, event.step.op)


class Storyteller:
    def __init__(self, lookups: Lookups, runs: Mapping[Function, Run]) -> None:
        self.lookups = lookups
        self.runs = runs
        self._by_site: dict[tuple[Run, Happens], dict[int | None, list[tuple[Occurrence, Bit]]]] = {}

    def fault(self, kind: FaultKind, way: Route) -> Fault:
        chain = [way]
        # A caller is part of the story if it passes the buffer, or arguments that the fault depends on.
        while (caller := chain[-1].caller) and (chain[-1].site == OUTSIDE or _needs_arguments(chain[-1])):
            chain.append(caller)
        owner = next(link for link in reversed(chain) if link.site is not None)
        site = owner.run.aliases.sites[owner.site or OUTSIDE]
        name = self.lookups.buffer_name(site.value) if site.value else _argument_name(owner)
        step, is_vague = way.event.step, bool(way.coarseness)
        calls = [op for link in chain[:0:-1] for op in ops_of(link.event)]
        return Fault(
            kind,
            self.lookups.function_of(step.op) if way.event.calls else way.run.function,
            step.op,
            self.lookups.display_name(step.operand) if isinstance(step, Use | Free) else name,
            Referent(name, site.storage, site.op, site.origins, site.freed_by),
            () if is_vague else witness(chain[:_MAX_STEPS_SHOWN], self.lookups.line_of),
            calls=(*calls, *way.event.calls)[-_MAX_STEPS_SHOWN:],
            doubts=(way.doubt,) if way.doubt else (),
            passed_at=_branches(way, step.operand, self.lookups) if isinstance(step, Use | Free) else (),
            decisions=() if is_vague else decisions(chain),
        )

    def earlier(self, way: Route, happens: Happens, most: int = 1) -> list[tuple[Occurrence, Bit]]:
        """Events that may have happened to the buffer on the way, each with the way narrowed to it."""
        run = way.run
        if (run, happens) not in self._by_site:
            index = self._by_site[run, happens] = defaultdict(list)
            for event in run.events[happens]:
                for site, condition in run.logic.by_site(event.condition()):
                    index[site].append((event, condition))
        events = self._by_site[run, happens].get(way.site, [])
        fitting = (
            (event, narrowed)
            for event, condition in events
            if event.time <= way.event.time
            and not (happens is Happens.FREE and event.time == way.event.time)
            and (narrowed := condition & way.condition).satisfiable()
        )
        # What an earlier trip did is not told by the unknowns of this one.
        in_loops = ((event, way.condition) for event, _ in events if event.frame.loop)
        return list(islice(fitting, most)) or list(islice(in_loops, most))

    def earlier_free(self, way: Route) -> tuple[Route, list[Occurrence]]:
        """The free that came first, after the calls that lead to it."""
        run = way.run
        if way.caller and way.site == OUTSIDE:
            caller, frees = self.earlier_free(way.caller)
            if frees or not run.freed_on_entry.imp_strict(way.condition).satisfiable():
                return way._replace(caller=caller), frees
        for event, narrowed in self.earlier(way, Happens.FREE):
            frees = self.within_callees(way._replace(event=event, condition=narrowed))
            if event.frame.loop:
                told = support(way.condition)
                narrowed = run.logic.forget(narrowed, lambda variable: variable not in told)  # noqa: B023
            return way._replace(condition=narrowed), frees
        return way, []

    def within_callees(self, way: Route) -> list[Occurrence]:
        """An event that frees and, if it is a call, the events within it down to the free itself."""
        run, site, condition, event, *_ = way
        events = [event]
        while isinstance(event.step, Call) and len(events) < _MAX_STEPS_SHOWN:
            callee, call = self.runs.get(event.step.callee), run.calls[event.step]
            is_new = site in run.aliases.new_sites.get(event.step, ())
            for inner_site, inner, free in _frees(callee, is_new) if callee else ():
                assert callee
                demand = demands(callee, inner, of_buffers=not is_new)
                passed = run.logic.at_site(supplies(run, call, demand), site or OUTSIDE)
                if (passed & condition).satisfiable() and all(free.step is not e.step for e in events):
                    run, site, condition, event = callee, inner_site, inner, free
                    events.append(free)
                    break
            else:
                break
        return events

    def keeper(self, way: Route) -> Doubt | None:
        """What may have taken the buffer over. No op has, if the function goes on to free what it got."""
        run = way.run
        at_the_end = way._replace(event=way.event._replace(time=run.time))
        for event, _ in self.earlier(at_the_end, Happens.MAYBE_KEEP, _MAX_STEPS_SHOWN):
            doubt, kept = (
                run.doubt_of(event, Happens.MAYBE_KEEP),
                run.logic.at_site(event.condition(), way.site or 0),
            )
            frees = self.earlier(at_the_end._replace(condition=kept), Happens.FREE, _MAX_STEPS_SHOWN)
            is_freed_later = any(free.time > event.time and narrowed is not kept for free, narrowed in frees)
            # A call may say by its result whether it has taken the buffer.
            has_status = doubt.kind is Assumes.RAW_POINTER and any(it.users for it in doubt.op.results)
            if has_status or not is_freed_later or doubt.kind in _MAY_DEPEND:
                return doubt
        return None

    def loss(self, way: Route, allocation: Operation) -> tuple[Route, Operation]:
        """The end of the innermost trip or region that the buffer does not leave, or else a return."""
        run, op, site = way.run, allocation, way.site or OUTSIDE
        term = run.flow.terms.get(allocation.results[0]) if allocation.results else None
        innermost = term.home.loop if term else None
        loops = {loop.header.op: loop for loop in reversed(innermost.and_outer() if innermost else [])}
        while True:
            if branch := _back_edge(way, op, loops.values()):
                return way, branch
            if not (parent := op.parent) or op.block.region is run.function.body:
                break
            last = (op.block.region.blocks[-1].operations or [parent])[-1]
            end = last if parent.results and not last.results else parent
            results = [term for result in parent.results if (term := run.flow.terms.get(result))]
            if parent in loops:
                if run.is_dropped_by(loops[parent], site):
                    return _unless_held(way, results) or way, end
            elif dropped := _unless_held(way, results):
                return dropped, end
            op = parent
        for event in run.events[Happens.RETURN] if not way.event.frame.loop else ():
            if (here := way.condition & run.logic.at_site(event.when, way.site or OUTSIDE)).satisfiable():
                return way._replace(condition=here), event.step.op
        return way, way.event.step.op


def _branches(way: Route, operand: Value, lookups: Lookups) -> tuple[Operation, ...]:
    run, block = way.run, operand.owner
    if not isinstance(block, Block) or block is block.region.blocks[0]:
        return ()
    passed, terms = lookups.passed_to(operand, block, block.region.blocks), run.flow.terms
    branches = tuple(
        last for last, it in passed if way.site in run.aliases.of(terms.get(it, run.flow.nothing))
    )
    return branches[:_MAX_STEPS_SHOWN] if len(branches) < len(passed) else ()


def _back_edge(way: Route, op: Operation, loops: Iterable[Loop]) -> Operation | None:
    """In a loop of the blocks around the op, the branch that begins a trip without passing the buffer on."""
    region = op.block.region
    for loop in reversed(list(loops)) if len(region.blocks) > 1 else ():
        header = loop.key[0]
        if (
            header.region is region
            and header is not region.blocks[0]
            and way.run.is_dropped_by(loop, way.site or OUTSIDE)
        ):
            branches = [
                last for block in region.blocks for last in block.operations[-1:] if header in last.successors
            ]
            return max(branches, key=lambda branch: branch.start)
    return None


def _frees(run: Run, of_results: bool) -> Iterator[tuple[int, Bit, Occurrence]]:
    """How a function frees its arguments, or else the buffers that it makes and returns."""
    returned = run.logic.any(event.when for event in run.events[Happens.STALE_RETURN])
    for free in run.events[Happens.FREE]:
        for site, condition in run.logic.by_site(
            free.condition() & returned if of_results else free.condition()
        ):
            if (site != OUTSIDE) == of_results:
                yield site, condition, free


def _unless_held(way: Route, terms: list[Term]) -> Route | None:
    """The way, narrowed to where none of the terms is the buffer. Inner loops cannot be asked."""
    run = way.run
    holders = [term for term in terms if way.site in run.aliases.of(term)]
    if any(term.home.loop for term in holders):
        return None
    held = run.logic.at_site(run.logic.any(map(run.values.buffer, holders)), way.site or OUTSIDE)
    dropped = held.imp_strict(way.condition)
    return way._replace(condition=dropped) if dropped.satisfiable() else None


def _needs_arguments(way: Route) -> bool:
    return not way.condition.valid() and demands(way.run, way.condition, of_buffers=False) is not True


def _argument_name(way: Route) -> str:
    run = way.run
    for variable, fact in run.frames.inputs.items():
        if fact.asks is Asks.BUFFER and (way.condition & run.logic.variable(variable)).satisfiable():
            value = run.flow.parameters[fact.position].value
            return value.name if value else "the caller's buffer"
    return "the argument"
