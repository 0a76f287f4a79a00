"""Analyses a module: callees before their callers, and then each event in the light of those callers.

Most code is correct, so each function is first run on its slice alone, or even without its conditions. Only
where that leaves a fault possible is it run more closely. A run that outgrows its budget is made again on
the next rung down.
"""

import gc
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from memlint.checks.ownership.faults import Analysis, Fault, FaultKind, Lookups, Referent
from memlint.checks.ownership.stack import deep_recursion, on_deep_stack, stop_if_interrupted
from memlint.checks.ownership.summary import NEVER_RETURNS, Rung, Summary
from memlint.core.accesses import ELEMENT_STEPS
from memlint.core.flow import Flow
from memlint.core.graph import origins
from memlint.core.steps import Allocate, Call, Free, Keep, Storage
from memlint.dialects import spelling
from memlint.driver import coverage
from memlint.errors import TOO_ENTANGLED, BudgetError
from memlint.graphs.blocks import passed_to
from memlint.graphs.functions import Program, offers_memref
from memlint.graphs.names import buffer_name, display_name
from memlint.ir import Value
from memlint.ir.functions import Function
from memlint.lower.activity import active_functions
from memlint.lower.groups import build_flows

if TYPE_CHECKING:
    from memlint.checks.ownership.aliases import Aliases
    from memlint.checks.ownership.diagnosis import Diagnosis
    from memlint.checks.ownership.run import Run

MAX_RECURSION_ROUNDS = 20
_VARIABLES_PER_STEP = 8
_FEW_WARNINGS = 4


def analyse(program: Program, line_of: Callable[[int], int]) -> Analysis:
    return _drive(program, line_of, _Driver.run).analysis


def inspect(program: Program, read: Callable[[dict[Function, "Run"]], None]) -> None:
    """Hands the runs, with a sample for each of the program's probes, to one who works on their diagrams."""

    def work(driver: _Driver) -> None:
        driver.solve_all(Rung.EXACT)
        read({function: run for function, run in driver.runs.items() if not run.doubt})

    _drive(program, int, work)


def _drive(program: Program, line_of: Callable[[int], int], work: Callable[["_Driver"], None]) -> "_Driver":
    driver = _Driver(program, line_of)
    on_deep_stack(partial(work, driver))
    return driver


def _referents(aliases: "Aliases", flow: Flow, value: Value) -> list[Referent]:
    with deep_recursion():
        numbers = aliases.of(term := flow.term_of(value))
    sites = (aliases.sites[number] for number in sorted(numbers))
    found = [Referent(value.name, site.storage, site.op, site.origins, site.freed_by) for site in sites]
    makers = {it.value.owner for it in origins([term]) if it.value}
    return found + [Referent(value.name, Storage.HEAP, op) for op in flow.temporaries & makers]


class _Driver:
    def __init__(self, program: Program, line_of: Callable[[int], int]) -> None:
        self.program = program
        self.lookups = Lookups(
            line_of,
            program.function_of,
            program.type_of,
            partial(display_name, program),
            partial(buffer_name, program),
            spelling.symbol,
            program.tables.is_partner,
            passed_to,
        )
        self.analysis = Analysis(invalid=program.invalid, functions=[f for f in program.functions if f.op])
        self.flows: dict[Function, Flow] = {}
        self.runs: dict[Function, Run] = {}
        # Of the calls that are not inlined: by caller, and all.
        self.callees: dict[Function, set[Function]] = {}
        self.summarised: set[Function] = set()
        self.summaries: dict[Function, Summary] = {}
        # The rung that each was last run on, and the last that has proved too costly for it.
        self.rungs: dict[Function, Rung] = {}
        self.failed: dict[Function, Rung] = {}
        self.blind: set[Function] = set()
        self.active = active_functions(program)
        # Only those that are analysed now, which may be fewer than the module has.
        listed = set(self.active)
        self.callers = {
            it: [caller for caller in program.calls.callers[it] if caller in listed] for it in listed
        }

    def run(self) -> None:
        self.solve_all(Rung.BARE)
        if bare := [it for it in self.runs if self.rungs[it] is Rung.BARE and it not in self.failed]:
            suspects = self.diagnosis(confirms=False).suspects
            self.solve({it for it in bare if suspects(self.runs[it])}, Rung.SLICED)
        if self.runs:
            self.diagnose()
        coverage.account(self.program, self.runs, self.analysis)

    def solve_all(self, rung: Rung) -> None:
        self.lower(self.active)
        self.solve(self.callers, rung)

    def lower(self, functions: Collection[Function]) -> None:
        flows = build_flows(self.program, functions, self.or_given_up, self.flows, self.blind)
        self.flows = self.analysis.flows = flows
        self.callees = {function: flow.callees() for function, flow in flows.items()}
        self.summarised = set().union(*self.callees.values())

    @contextmanager
    def or_given_up(self, function: Function) -> Iterator[None]:
        stop_if_interrupted()
        try:
            yield
        except BudgetError as error:
            self.give_up(function, str(error))
        except RecursionError:
            self.give_up(function, "its values are defined through too long a chain")
        except MemoryError:
            self.give_up(function, TOO_ENTANGLED)

    def give_up(self, function: Function, reason: str) -> None:
        self.analysis.incomplete.append((function, reason))
        self.forget(function)

    def forget(self, function: Function) -> None:
        for results in (self.flows, self.runs, self.summaries, self.failed):
            results.pop(function, None)

    def solve(self, functions: Collection[Function], rung: Rung) -> None:
        """One that no rung can finish is lowered again without its memory, and its callers with it."""
        for group in self.program.calls.groups if functions else ():
            if members := [
                function for function in group if function in functions and function in self.callers
            ]:
                self.solve_group(members, rung)
        if stuck := {it for it, _ in self.analysis.incomplete if self.uses_memory(it)} - self.blind:
            self.blind |= stuck
            again = self.program.calls.with_callers(stuck) & self.callers.keys()
            self.analysis.incomplete = [it for it in self.analysis.incomplete if it[0] not in again]
            for function in again:
                self.forget(function)
            self.lower(again)
            # What they had inlined needs a summary now.
            self.solve(again | self.summarised.difference(self.summaries, self.blind), rung)

    def uses_memory(self, function: Function) -> bool:
        effects = (self.program.behaviour(ops[0]) for ops in self.program.notable_ops(function))
        return bool(self.program.calls.callees[function]) or any(
            it.loads or it.stores or it.is_indirect for it in effects
        )

    def solve_group(self, group: list[Function], rung: Rung) -> None:
        """Run each function, and within a recursion run its callers again until no summary changes."""
        members = set(group)
        for function in members & self.flows.keys():
            if function.is_recursive:
                self.summaries[function] = NEVER_RETURNS
        pending, queued, rounds = deque(group), set(group), dict.fromkeys(group, 0)
        while pending:
            function = pending.popleft()
            queued.discard(function)
            rounds[function] += 1
            before = self.summaries.get(function)
            if function in self.flows and self.matters(function):
                if not rounds[function] % MAX_RECURSION_ROUNDS:
                    self.failed[function] = self.rungs[function]
                with self.or_given_up(function):
                    self.descend(function, rung if self.may_start_bare(function) else min(rung, Rung.SLICED))
            if function.is_recursive and _essence(self.summaries.get(function)) != _essence(before):
                again = [
                    caller for caller in self.callers[function] if caller in members and caller not in queued
                ]
                pending += again
                queued.update(again)

    def matters(self, function: Function) -> bool:
        steps = self.flows[function].steps()
        if any(
            type(step) is Free or (type(step) is Call and step.callee in self.analysis.freeing)
            for step in steps
        ):
            self.analysis.freeing.add(function)
            return True
        if self.callers[function] or any(type(step) in (Allocate, Call, Keep) for step in steps):
            return True
        return bool(self.flows[function].temporaries) or offers_memref(function)

    def may_start_bare(self, function: Function) -> bool:
        """Its conditions are costly, since it frees in loops, and no caller has to do with less."""
        in_loops = (step for node in self.flows[function].nodes if node.loop for step in node.steps)
        return function not in self.summarised and any(type(step) is Free for step in in_loops)

    def descend(self, function: Function, first: Rung) -> None:
        """Goes down the ladder until a run stays within its budget."""
        reason = TOO_ENTANGLED
        for rung in Rung:
            if rung >= first and rung > self.failed.get(function, -1):
                if self.rungs.get(function) is rung and self.is_current(function):
                    return None
                self.rungs[function] = rung
                try:
                    return self.run_on(function, rung)
                except (BudgetError, MemoryError) as error:
                    reason = str(error) if isinstance(error, BudgetError) else reason
                    self.failed[function] = rung
        raise BudgetError(reason)

    def is_current(self, function: Function) -> bool:
        """Its callees have the summaries that it was run with."""
        lacks_summary = function in self.summarised and function not in self.summaries
        run = None if lacks_summary else self.runs.get(function)
        return run is not None and not function.is_recursive and run.summaries == self.summaries_for(function)

    def summaries_for(self, function: Function) -> dict[Function, Summary]:
        callees = (function, *self.callees[function]) if function.is_recursive else self.callees[function]
        return {callee: self.summaries[callee] for callee in callees if callee in self.summaries}

    def run_on(self, function: Function, rung: Rung, scale: int = 1) -> None:
        from memlint.checks.ownership.control import run_through
        from memlint.checks.ownership.logic import MAX_VARIABLES, OutOfVariables
        from memlint.checks.ownership.run import Run

        flow = self.flows[function]
        size = len(flow.parameters) + sum(
            1 + len(it.steps) + it.is_header * len(it.params) for it in flow.nodes
        )
        # Most steps of a model are only about elements.
        own = size - sum(isinstance(it, ELEMENT_STEPS) for node in flow.nodes for it in node.steps)
        variables = min((own + 4) * _VARIABLES_PER_STEP * scale, MAX_VARIABLES)
        # What is inlined adds little to the budget.
        size -= sum(len(it.steps) for it in flow.nodes if it.calls) * 4 // 5
        summaries, is_called = self.summaries_for(function), bool(self.callers[function])
        try:
            run = Run(function, flow, summaries, is_called, rung, size, variables)
            run_through(run)
            summary = None
            if function in self.summarised:
                from memlint.checks.ownership.summarize import summarize

                summary = summarize(run)
        except OutOfVariables:
            if variables == MAX_VARIABLES:
                raise
            self.run_on(function, rung, 8 * scale)
            return
        run.logic.finish()
        if summary:
            self.summaries[function] = summary
        self.runs[function] = run
        self.analysis.referents[function] = partial(_referents, run.aliases, run.flow)

    def diagnose(self) -> None:
        """What a coarse run proves is proved. Only a function that it leaves under suspicion is run again."""
        suspects, faults = list(self.runs), dict[object, Fault]()
        if coarse := {function for function, run in self.runs.items() if run.doubt}:
            calls, diagnosis = self.program.calls, self.diagnosis(confirms=False)
            affected = calls.with_callees(calls.with_callers(coarse))
            suspects = [it for it in suspects if it not in affected or diagnosis.suspects(self.runs[it])]
            involved = calls.with_callees(calls.with_callers(affected.intersection(suspects)))
            if involved and self.failed:
                gc.collect()  # The runs that failed lie in cycles, and hold their diagrams.
            self.solve(involved & calls.with_callers(involved & coarse), Rung.EXACT)
        for fault in self.faults_of(suspects):
            # One for each kind and op, but for each buffer that a call leaks.
            key = fault.kind, fault.op, fault.kind is FaultKind.LEAK and fault.name
            faults[key] = min(
                faults.get(key, fault), fault, key=lambda it: (it.is_suspicion, bool(it.doubts))
            )
        echoes = _echoes(faults)
        for place, fault in faults.items():
            is_suspicion = place in echoes or fault.is_suspicion
            (self.analysis.suspicions if is_suspicion else self.analysis.faults).append(fault)
        self.analysis.coarse = [
            it for it, run in self.runs.items() if (run.doubt and it in self.failed) or run.flow.is_cut_short
        ]

    def faults_of(self, functions: list[Function]) -> Iterator[Fault]:
        diagnosis = self.diagnosis(confirms=True)
        for function in functions:
            while run := self.runs.get(function):
                with self.or_given_up(function):
                    try:
                        yield from self.replayed(function, list(diagnosis.faults(run)))
                        break
                    except MemoryError:
                        self.failed[function] = self.rungs[function]
                        self.solve(self.program.calls.with_callers([function]), Rung.EXACT)
                diagnosis = self.diagnosis(confirms=True)

    def replayed(self, function: Function, faults: list[Fault]) -> list[Fault]:
        """A fault that waits for nothing but its conditions may be shown by an execution, or ruled out."""
        if not (doubted := [it for it in faults if it.is_unconfirmed]):
            return faults
        from memlint.checks.ownership.confirmation.trials import Trials

        calls = self.program.calls
        callers = calls.with_callers([function]) & self.runs.keys()
        roots = sorted(filter(self.is_root, callers), key=lambda it: it.body.start)
        near = [self.flows[it] for it in calls.with_callees(callers) & self.flows.keys()]
        if any(flow.may_mislead for flow in near):
            return faults
        doubted = Trials(self.lookups, self.flows).confirm(doubted, roots, near)
        return [*(it for it in faults if not it.is_unconfirmed), *doubted]

    def diagnosis(self, confirms: bool) -> "Diagnosis":
        from memlint.checks.ownership.diagnosis import Diagnosis

        roots = set(filter(self.is_root, self.runs))
        return Diagnosis(dict(self.runs), roots, self.lookups, confirms)

    def is_root(self, function: Function) -> bool:
        """Code that is not analysed may call it."""
        callers, name = self.callers[function], function.name[1:]
        if function.is_public or name in self.program.referenced:
            return True
        if not callers and self.program.is_left_over(function):
            return False
        is_uncalled = not callers or function in self.program.calls.uncalled
        return is_uncalled or any(caller not in self.runs or caller.is_damaged for caller in callers)


def _echoes(faults: dict[object, Fault]) -> set[object]:
    """Of the many warnings that one free in doubt can give, all but the first."""
    after = defaultdict(list)
    for key, fault in faults.items():
        if fault.freed_at and fault.is_unconfirmed and not fault.is_suspicion:
            after[fault.kind, fault.freed_at[-1]].append(key)
    return {key for keys in after.values() if len(keys) > _FEW_WARNINGS for key in keys[1:]}


def _essence(summary: Summary | None) -> object:
    """A summary without the ops that only explain it."""
    return summary and (
        summary.inputs,
        summary.outcome,
        [new._replace(origins=(), doubt=None) for new in summary.new_buffers],
    )
