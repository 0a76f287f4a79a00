"""Analyses a module: callees before their callers, and then each event in the light of those callers."""

import gc
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from memlint.analysis.faults import Analysis, Buffer
from memlint.analysis.guard import Stalled, deep_recursion, guarded, stop_if_left_behind
from memlint.analysis.summary import NEVER_RETURNS, Summary
from memlint.dialects import spelling
from memlint.errors import TOO_ENTANGLED, BudgetError, MemlintError
from memlint.flow.activity import survey
from memlint.flow.lowering import build_flow
from memlint.flow.steps import Allocate, Call, Flow, Free
from memlint.graphs.functions import Function, Program, callees_first, uncalled
from memlint.ir import Operation, Value

if TYPE_CHECKING:
    from memlint.analysis.aliases import Aliases
    from memlint.analysis.ownership import Run

MAX_RECURSION_ROUNDS = 50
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
    """Starts again without a function whenever that one takes too long."""
    seconds = MAX_SECONDS + (program.module.end - program.module.start) * SECONDS_PER_CHARACTER
    too_slow: set[Function] = set()
    while True:
        driver = _Driver(program, line_of, too_slow)
        if not driver.active:
            work(driver)
            return driver
        try:
            guarded(partial(work, driver), driver.progress, seconds)
            return driver
        except Stalled:
            if not driver.working_on:
                raise MemlintError(f"gave up on a module after {seconds:.0f} seconds") from None
            too_slow.add(driver.working_on)
            program.invalid.clear()


def _referents(aliases: "Aliases", flow: Flow, value: Value) -> list[Buffer]:
    with deep_recursion():
        numbers = aliases.of(flow.terms[value]) if value in flow.terms else ()
    sites = (aliases.sites[number] for number in sorted(numbers))
    return [Buffer(value.name, site.storage, site.op, site.origins, site.freed_by) for site in sites]


class _Driver:
    def __init__(self, program: Program, line_of: Callable[[int], int], too_slow: set[Function]) -> None:
        self.program = program
        self.too_slow = too_slow
        self.working_on: Function | None = None
        self.line_of = line_of
        self.analysis = Analysis(invalid=program.invalid, functions=[f for f in program.functions if f.op])
        self.analysis.timed_out = bool(too_slow)
        self.flows: dict[Function, Flow] = {}
        self.runs: dict[Function, Run] = {}
        self.summaries: dict[Function, Summary] = {}
        self.callers: dict[Function, list[Function]] = {function: [] for function in program.functions}
        self.active, self.unknown_ops = survey(program)

    def progress(self) -> object:
        return self.working_on

    def run(self) -> None:
        groups = self.solve_all() if self.active else []
        for function, op in self.unknown_ops:
            if self.touches_buffer(function, op):
                self.analysis.unknown_ops[op.name] += 1
        if self.runs:
            self.diagnose(uncalled(groups))

    def solve_all(self) -> list[list[Function]]:
        functions = list(self.active)
        listed = set(functions)
        for function in functions:
            with self.within_budget(function):
                if function in self.too_slow:
                    raise BudgetError("it takes too long")
                self.flows[function] = build_flow(self.program, function)
            for callee in function.callees:
                self.callers[callee].append(function)
                if callee not in listed:
                    listed.add(callee)
                    functions.append(callee)
        groups = callees_first(sorted(functions, key=lambda function: function.body.start))
        for group in groups:
            self.solve(group)
        return groups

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
        self.analysis.incomplete.append((function, reason))
        for results in (self.flows, self.runs, self.summaries):
            results.pop(function, None)

    def solve(self, group: list[Function]) -> None:
        """Run each function, and within a recursion run its callers again until no summary changes."""
        members = set(group)
        if len(group) > 1 or group[0] in group[0].callees:
            for function in members & self.flows.keys():
                function.is_recursive, self.summaries[function] = True, NEVER_RETURNS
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
        if self.callers[function] or function.callees or any(type(step) is Allocate for step in steps):
            return True
        return function.is_public and any(map(spelling.is_memref, function.result_types))

    def run_once(self, function: Function) -> None:
        from memlint.analysis.logic import MANAGER_SIZES, OutOfVariables
        from memlint.analysis.ownership import Run
        from memlint.analysis.summarize import summarize

        is_called = bool(self.callers[function])
        flow = self.flows[function]

        sizes = [size for size in MANAGER_SIZES if size >= _VARIABLES_PER_NODE * len(flow.nodes)]
        for variables in sizes or MANAGER_SIZES[-1:]:
            try:
                run = Run(function, flow, self.summaries, variables, is_called)
                run.run()
                if is_called:
                    self.summaries[function] = summarize(run)
                break
            except OutOfVariables:
                if variables == MANAGER_SIZES[-1]:
                    raise
        self.runs[function] = run
        self.analysis.referents[function] = partial(_referents, run.aliases, run.flow)

    def diagnose(self, never_called: set[Function]) -> None:
        from memlint.analysis.diagnosis import Diagnosis

        roots = {
            function
            for function in self.runs
            if function.is_public
            or function in never_called
            or function.name[1:] in self.program.referenced
            or any(caller not in self.runs or caller.is_damaged for caller in self.callers[function])
        }
        diagnosis = Diagnosis(dict(self.runs), roots, self.program.tables, self.line_of)
        if self.analysis.incomplete:
            gc.collect()  # The runs that were given up still hold their diagrams.
        for function, run in list(self.runs.items()):
            with self.within_budget(function):
                run.logic.collect_garbage()
                self.analysis.faults += diagnosis.faults(run)

    def touches_buffer(self, function: Function, op: Operation) -> bool:
        expand, run = self.program.module.expand, self.runs.get(function)
        if any(
            spelling.is_memref(expand(type_))
            for type_ in (*op.types[0], *(value.type for value in op.operands))
        ):
            return True
        if not run:
            return False
        return any(any(run.aliases.of(term)) for value in op.operands if (term := run.flow.terms.get(value)))


def _essence(summary: Summary | None) -> object:
    """A summary without the ops that only explain it."""
    return summary and (
        summary.inputs,
        summary.outcome,
        [new._replace(origins=()) for new in summary.new_buffers],
    )
