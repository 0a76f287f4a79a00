"""Says which allocations the runs have proved, and what stands in the way for the others."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.core.graph import Doubt, Kind
from memlint.core.steps import Call, Compare, Storage
from memlint.dialects import spelling
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import is_scalar

if TYPE_CHECKING:
    from memlint.checks.ownership.run import Run

# These break a convention or waste memory, but leave the buffer whole.
_HARMLESS = (FaultKind.FREES_ARGUMENT, FaultKind.RETURNS_BORROWED, FaultKind.STACK_GROWTH)
_JUMPS = re.compile(r"(set|long)jmp|__cxa_(re)?throw")


class Proofs:
    def __init__(self, program: Program, runs: Mapping[Function, Run], faults: list[Fault]) -> None:
        self.program = program
        self.runs = runs
        self.faulty: set[Operation] = set()
        self.doubts: dict[Operation, Doubt] = {}
        # The functions in which a buffer of the caller's is in doubt.
        self._doubting: set[Function] = set()
        self._calls: dict[Function, list[tuple[Run, Call]]] = defaultdict(list)
        for run in runs.values():
            for call in run.calls:
                self._calls[call.callee].append((run, call))
        faults = [fault for fault in faults if fault.kind not in _HARMLESS]
        for fault in faults:
            ops = list(filter(None, fault.buffer.origins or (fault.buffer.op,)))
            if fault.doubts:
                self.doubts |= {op: fault.doubts[0] for op in ops if op not in self.doubts}
            else:
                self.faulty.update(ops)
        places = {fault.freed_at[-1] if fault.kind is FaultKind.RACE else fault.op for fault in faults}
        for run in runs.values():
            self._doubt_escapes(run)
            self._doubt_reuse(run)
            self._doubt_faults(run, places)
        self._doubt_calls()

    def proves(self, allocation: Operation, function: Function) -> bool:
        """One that no path reaches has no faults. A result without a name is not followed."""
        is_unnamed = not (allocation.results or self.program.behaviour(allocation).is_indirect)
        return function in self.runs and allocation not in self.doubts and not is_unnamed

    @property
    def allocations(self) -> list[Operation]:
        """Also those that only the runs know, such as a call through a value."""
        steps = (step for run in self.runs.values() for step in run.flow.allocations.values())
        return [*(step.op for step in steps if step.storage is Storage.HEAP), *self.doubts]

    def _doubt(self, run: Run, numbers: Iterable[int], doubt: Doubt, *storages: Storage) -> None:
        pending = [(run, number) for number in numbers]
        for run, number in pending:
            site = run.aliases.sites[number]
            for op in site.origins or (site.op,) if site.storage in storages else ():
                if op:
                    self.doubts.setdefault(op, doubt)
            if number == OUTSIDE and run.function not in self._doubting:
                self._doubting.add(run.function)
                calls = self._calls[run.function]
                pending += [(caller, it) for caller, call in calls for it in caller.sites_of_call(call)]

    def _doubt_escapes(self, run: Run) -> None:
        from memlint.checks.ownership.state import Happens

        for site in run.aliases.sites:
            if site.doubt:
                self.doubts.setdefault(site.doubt.op, site.doubt)
        for happens in (Happens.UNFOLLOWED, Happens.MAYBE_KEEP):
            for event in run.events[happens]:
                doubt = run.doubt_of(event, happens)
                # Whoever gets stack memory has nothing to free, but memory may hold it past its scope.
                may_dangle = doubt.kind is Assumes.MEMORY and not run.function.starts_process
                # A summary tells callers of theirs.
                sites = (number for number, _ in run.logic.by_site(event.when) if number != OUTSIDE)
                self._doubt(run, sites, doubt, Storage.HEAP, *[Storage.STACK] * may_dangle)
        # Only a program that tests for null goes on with the buffer that a `realloc` has left.
        made = run.flow.allocations.values() if run.flow.unfollowed else ()
        untested = {it.op for it in made if it.succeeds and it.succeeds.kind is Kind.CONSTANT}
        for step in (it for it in run.flow.unfollowed if it.op not in untested):
            assert step.doubt
            self._doubt(run, run.aliases.of(step.term), step.doubt, Storage.HEAP, Storage.STACK)

    def _doubt_reuse(self, run: Run) -> None:
        """The run takes no two buffers to have one address, but a freed one's may be given out again."""
        from memlint.checks.ownership.state import Happens

        sites = run.aliases.sites
        for event in run.events[Happens.STALE_ADDRESS]:
            step, stale = event.step, frozenset(it for it, _ in run.logic.by_site(event.condition()))
            assert isinstance(step, Compare)
            others = (sites[it] for it in run.aliases.of(step.other) if sites[it].storage is Storage.HEAP)
            made_at = max(((*it.calls, it.op)[0].start for it in others if it.op), default=-1)
            for free in run.events[Happens.FREE] if made_at >= 0 else ():
                is_earlier = free.frame.loop or (*free.calls, free.step.op)[0].start <= made_at
                if is_earlier and (free.when & run.logic.any_site(stale)).satisfiable():
                    doubt = Doubt(Assumes.CONDITIONS, step.op, step.op.name)
                    self._doubt(run, range(len(sites)), doubt, Storage.HEAP)

    def _doubt_faults(self, run: Run, places: set[Operation]) -> None:
        """A fault is told of one buffer, and its op may do the same to others."""
        from memlint.checks.ownership.state import Happens

        mistakes = (
            Happens.SECOND_FREE,
            Happens.STALE_USE,
            Happens.STALE_RETURN,
            Happens.INTERIOR_FREE,
            Happens.RACE,
        )
        for happens in (*mistakes, Happens.FREE, Happens.ESCAPE) if places else ():
            for event in run.events[happens]:
                if (op := event.step.op) in places:
                    sites = (number for number, _ in run.logic.by_site(event.condition()))
                    storages = [Storage.STACK, *[Storage.HEAP] * (happens in mistakes)]
                    self._doubt(run, sites, Doubt(Assumes.CONDITIONS, op, op.name), *storages)
        for event in run.events[Happens.LEAK] if places else ():
            for number, _ in run.logic.by_site(event.condition()):
                site = run.aliases.sites[number]
                for op in places.intersection((*site.calls, site.op)):
                    self._doubt(run, [number], Doubt(Assumes.CONDITIONS, op, op.name), Storage.HEAP)

    def _doubt_calls(self) -> None:
        """Of those that leave by another way than a return, and of those that may be an allocator's."""
        program = self.program
        for function in program.functions:
            for op in program.calls_in(function):
                name = spelling.symbol(op)
                if _JUMPS.search(name) and not program.callee(op):
                    for caller in program.calls.with_callers([function]) & self.runs.keys():
                        run = self.runs[caller]
                        doubt = Doubt(Assumes.JUMP, op, "@" + name)
                        self._doubt(run, range(1, len(run.aliases.sites)), doubt, Storage.HEAP)
                        self.doubts |= dict.fromkeys(run.flow.temporaries, doubt)
                elif not name and not all(map(is_scalar, map(program.type_of, op.results))):
                    self._doubt_hooks(function, program.ops_of(function)[op.head])

    def _doubt_hooks(self, function: Function, calls: list[Operation]) -> None:
        program, run = self.program, self.runs.get(function)
        if any(program.tables.effects("@" + name, False).allocates for name in program.referenced):
            known = {step.op for step in run.flow.allocations.values()} if run else ()
            self.doubts |= {op: Doubt(Assumes.INDIRECT_CALL, op, op.name) for op in calls if op not in known}
