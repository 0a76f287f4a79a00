"""Analyses a module: callees before their callers, and then each event in the light of those callers."""

import gc
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING

from memlint.checks.ownership.faults import Analysis, Buffer, Fault, FaultKind
from memlint.checks.ownership.guard import Stalled, deep_recursion, guarded, stop_if_left_behind
from memlint.checks.ownership.summary import NEVER_RETURNS, Summary
from memlint.core.flow import Flow
from memlint.core.graph import Doubt
from memlint.core.steps import Allocate, Call, Free, Keep
from memlint.driver import coverage
from memlint.errors import TOO_ENTANGLED, BudgetError, MemlintError
from memlint.findings import Assumes
from memlint.graphs.functions import C_INTERFACE, Program, offers_memref
from memlint.ir import Value
from memlint.ir.functions import Function
from memlint.lower.activity import active_functions
from memlint.lower.groups import build_flows

if TYPE_CHECKING:
    from memlint.checks.ownership.aliases import Aliases
    from memlint.checks.ownership.confirmation.trials import Trials
    from memlint.checks.ownership.contexts import Contexts
    from memlint.checks.ownership.run import Run

MAX_RECURSION_ROUNDS = 50
MAX_REFINEMENTS = 4
# Questions to the solver for all closer looks at a module, and one more for each eight nodes.
MAX_REFINING_WORK = 5_000
_VARIABLES_PER_NODE = 10
# The time that one function may take, and how much more for each character of its module.
MAX_SECONDS, SECONDS_PER_CHARACTER = 20.0, 1 / 50_000


def analyse(program: Program, line_of: Callable[[int], int]) -> Analysis:
    return _drive(program, line_of, _Driver.run).analysis


def inspect(program: Program, read: Callable[[dict[Function, "Run"]], None]) -> None:
    """Hands the runs, with a sample for each of the program's probes, to one who works on their diagrams."""

    def work(driver: _Driver) -> None:
        driver.solve_all()
        driver.working_on = None
        read(driver.runs)

    _drive(program, int, work)


def _drive(program: Program, line_of: Callable[[int], int], work: Callable[["_Driver"], None]) -> "_Driver":
    """Starts again without a function whenever that one takes too long, or without the closer looks."""
    seconds = MAX_SECONDS + (program.module.end - program.module.start) * SECONDS_PER_CHARACTER
    too_slow: set[Function] = set()
    refinements = MAX_REFINEMENTS
    while True:
        driver = _Driver(program, line_of, too_slow, refinements)
        if not driver.active:
            work(driver)
            return driver
        try:
            guarded(partial(work, driver), driver.progress, seconds)
            return driver
        except Stalled:
            if driver.is_refining:
                refinements = 0
            elif driver.working_on:
                too_slow.add(driver.working_on)
            else:
                raise MemlintError(f"gave up on a module after {seconds:.0f} seconds") from None
            program.invalid.clear()


def _referents(aliases: "Aliases", flow: Flow, value: Value) -> list[Buffer]:
    with deep_recursion():
        numbers = aliases.of(flow.term_of(value))
    sites = (aliases.sites[number] for number in sorted(numbers))
    return [Buffer(value.name, site.storage, site.op, site.origins, site.freed_by) for site in sites]


class _Driver:
    def __init__(
        self, program: Program, line_of: Callable[[int], int], too_slow: set[Function], refinements: int
    ) -> None:
        self.program = program
        self.refinements = refinements
        self.is_refining = False
        self.too_slow = too_slow
        self.working_on: Function | None = None
        self.line_of = line_of
        self.analysis = Analysis(invalid=program.invalid, functions=[f for f in program.functions if f.op])
        self.analysis.timed_out = bool(too_slow) or not refinements
        self.flows: dict[Function, Flow] = {}
        self.runs: dict[Function, Run] = {}
        # Some call of each is not inlined.
        self.summarised: set[Function] = set()
        self.summaries: dict[Function, Summary] = {}
        self.active = active_functions(program)
        # Only those that are analysed now, which may be fewer than the module has.
        listed = set(self.active)
        self.callers = {
            it: [caller for caller in program.calls.callers[it] if caller in listed] for it in listed
        }

    def progress(self) -> object:
        return self.working_on

    def run(self) -> None:
        self.solve_all()
        if self.runs:
            self.diagnose()
        self.working_on = None
        coverage.account(self.program, self.runs, self.analysis)

    def solve_all(self) -> None:
        for function in self.too_slow:
            self.give_up(function, "it takes too long")
        in_time = [function for function in self.active if function not in self.too_slow]
        self.flows = self.analysis.flows = build_flows(self.program, in_time, self.within_budget)
        flows = (flow for function, flow in self.flows.items() if self.program.calls.callees[function])
        self.summarised = {step.callee for flow in flows for step in flow.steps() if type(step) is Call}
        for group in self.program.calls.groups if self.active else ():
            if members := [function for function in group if function in self.callers]:
                self.solve(members)

    @contextmanager
    def within_budget(self, function: Function) -> Iterator[None]:
        stop_if_left_behind()
        self.working_on = function
        try:
            yield
        except BudgetError as error:
            self.give_up(function, str(error))
        except RecursionError:
            self.give_up(function, "its values are defined through too long a chain")
        except MemoryError:
            self.give_up(function, TOO_ENTANGLED)

    def give_up(self, function: Function, reason: str) -> None:
        if self.is_refining:
            # What the first look found is better than nothing.
            raise Stalled
        self.analysis.incomplete.append((function, reason))
        for results in (self.flows, self.runs, self.summaries):
            results.pop(function, None)

    def solve(self, group: list[Function]) -> None:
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
                with self.within_budget(function):
                    if rounds[function] > MAX_RECURSION_ROUNDS:
                        raise BudgetError(
                            f"its recursion has not settled after {MAX_RECURSION_ROUNDS} rounds"
                        )
                    self.run_once(function)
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
        return offers_memref(function)

    def run_once(self, function: Function) -> None:
        """Coarse integers allow more runs than there are, so a fault that hangs on them must be confirmed."""
        from memlint.checks.ownership.logic import Swelling

        try:
            self._run_in_some_manager(function)
        except Swelling:
            self.flows[function].is_coarse = True
            self._run_in_some_manager(function)
        self.runs[function].logic.most_nodes = None

    def _run_in_some_manager(self, function: Function) -> None:
        from memlint.checks.ownership.logic import MANAGER_SIZES, OutOfVariables
        from memlint.checks.ownership.run import Run

        is_called = bool(self.callers[function])
        flow = self.flows[function]

        sizes = [size for size in MANAGER_SIZES if size >= _VARIABLES_PER_NODE * len(flow.nodes)]
        for variables in sizes or MANAGER_SIZES[-1:]:
            try:
                run = Run(function, flow, self.summaries, variables, is_called)
                run.run()
                if function in self.summarised:
                    from memlint.checks.ownership.summarize import summarize

                    self.summaries[function] = summarize(run)
                break
            except OutOfVariables:
                if variables == MANAGER_SIZES[-1]:
                    raise
        self.runs[function] = run
        self.analysis.referents[function] = partial(_referents, run.aliases, run.flow)

    def diagnose(self) -> None:
        """A fault in doubt may be shown by an execution, or be gone after a closer look at its arithmetic."""
        work_left = MAX_REFINING_WORK + sum(len(flow.nodes) for flow in self.flows.values()) // 8
        for refinements_left in reversed(range(self.refinements + 1)):
            contexts = self.find_faults()
            if not (doubts := self.confirm(is_thorough=False)):
                return
            if not (refinements_left and work_left > 0 and (stale := contexts.refine(doubts))):
                break
            self.is_refining, again = True, set(self.program.calls.with_callers(stale))
            for group in self.program.calls.groups:
                members = [function for function in group if function in again and function in self.runs]
                for function in members if work_left <= 0 else ():
                    self.flows[function].refinements.clear()
                if members:
                    self.solve(members)
                    work_left -= sum(self.runs[it].values.integers.solver.work for it in members)
        self.confirm(is_thorough=True)

    def confirm(self, is_thorough: bool) -> list[Doubt]:
        """Gives the doubts of the faults that are left to wait for nothing but their conditions."""
        faults = self.analysis.faults
        if doubted := [at for at, fault in enumerate(faults) if _is_unconfirmed(fault)]:
            for at, fault in zip(
                doubted, self.trials.confirm([faults[at] for at in doubted], is_thorough), strict=True
            ):
                faults[at] = fault
        return [doubt for fault in faults if _is_unconfirmed(fault) for doubt in fault.doubts]

    def find_faults(self) -> "Contexts":
        from memlint.checks.ownership.diagnosis import Diagnosis

        diagnosis = Diagnosis(
            dict(self.runs), set(filter(self.is_root, self.runs)), self.program, self.line_of
        )
        faults: dict[object, Fault] = {}
        if self.analysis.incomplete:
            gc.collect()  # The runs that were given up still hold their diagrams.
        for function, run in list(self.runs.items()):
            with self.within_budget(function):
                run.logic.collect_garbage()
                for fault in diagnosis.faults(run):
                    # One for each kind and op, but for each buffer that a call leaks.
                    key = fault.kind, fault.op, fault.kind is FaultKind.LEAK and fault.name
                    if faults.setdefault(key, fault).doubts and not fault.doubts:
                        faults[key] = fault
        self.analysis.faults = list(faults.values())
        return diagnosis.contexts

    @cached_property
    def trials(self) -> "Trials":
        from memlint.checks.ownership.confirmation.trials import Trials

        return Trials(self.program, self.flows, filter(self.is_root, self.runs))

    def is_root(self, function: Function) -> bool:
        """Code that is not analysed may call it."""
        callers, name = self.callers[function], function.name[1:]
        if function.is_public or name in self.program.referenced:
            return True
        # Lowering gives even a private function a wrapper, which is no more public than the function.
        wrapped = (it for it in self.program.calls.callees[function] if name == C_INTERFACE + it.name[1:])
        if any(len(self.callers[callee]) > 1 for callee in wrapped):
            return False
        is_uncalled = not callers or function in self.program.calls.uncalled
        return is_uncalled or any(caller not in self.runs or caller.is_damaged for caller in callers)


def _is_unconfirmed(fault: Fault) -> bool:
    return {doubt.kind for doubt in fault.doubts} == {Assumes.CONDITIONS}


def _essence(summary: Summary | None) -> object:
    """A summary without the ops that only explain it."""
    return summary and (
        summary.inputs,
        summary.outcome,
        [new._replace(origins=(), doubt=None) for new in summary.new_buffers],
    )
