"""The functions that fixes concern, and one more run of the analysis that samples them on request."""

from collections.abc import Callable

from memlint.analysis.module import inspect
from memlint.analysis.ownership import Run
from memlint.fixes.names import Names
from memlint.fixes.probes import Probes
from memlint.fixes.wiring import Wiring
from memlint.graphs.functions import Function, Program
from memlint.ir import Region


class Survey:
    def __init__(self, program: Program, names: Names) -> None:
        self.program = program
        self.names = names
        self.probes = Probes()
        # Only of functions that could be analysed within the budget.
        self.runs: dict[Function, Run] = {}
        self._wirings: dict[Function, Wiring] = {}

    def wiring(self, function: Function) -> Wiring:
        if function not in self._wirings:
            self._wirings[function] = Wiring(self.program, function, self.names)
        return self._wirings[function]

    def carry_out(self, functions: list[Function], then: Callable[[], None]) -> None:
        needed = _with_callees(functions)
        probed = Program(self.program.module, self.program.text, self.program.tables)
        probed.functions = [function for function in probed.functions if function.body in needed]
        probed.probes = self.probes.by_block()

        def read(runs: dict[Function, Run]) -> None:
            self.runs = {needed[function.body]: run for function, run in runs.items()}
            then()

        inspect(probed, read)


def _with_callees(functions: list[Function]) -> dict[Region, Function]:
    found, pending = {}, list(functions)
    while pending:
        if (function := pending.pop()).body not in found:
            found[function.body] = function
            pending += function.callees
    return found
