"""Decides whether an event in a function can really happen, given how the function is called.

A function that code outside the module can call is taken with any flags and distinct, live buffers. A private
one is taken with the arguments that its callers can pass, and those callers likewise.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from memlint.analysis.aliases import OUTSIDE, Site
from memlint.analysis.logic import Bit, Formula, export
from memlint.analysis.ownership import Run
from memlint.analysis.state import Event
from memlint.analysis.summary import Asks
from memlint.flow.steps import Call, Doubt
from memlint.graphs.functions import Function

Wanted = Callable[[Site], bool]


class Activation(NamedTuple):
    """One function on the way to an event."""

    run: Run
    # The followed buffer's site here; None if it is only made further in.
    site: int | None
    condition: Bit
    # The event itself, or the call that leads towards it.
    event: Event
    caller: "Activation | None" = None
    # Set on the innermost one, if it could not be settled whether some input meets the conditions.
    doubt: Doubt | None = None


class Contexts:
    def __init__(self, runs: Iterable[Run], roots: set[Function]) -> None:
        self.roots = roots
        self.calls: dict[Function, list[tuple[Run, Event]]] = defaultdict(list)
        for run in runs:
            for event in run.calls.values():
                if isinstance(event.step, Call):
                    self.calls[event.step.callee].append((run, event))
        self._callers: dict[Hashable, Activation | None] = {}
        self._conventions: dict[Run, Bit] = {}

    def convention(self, run: Run) -> Bit:
        """The caller's buffer is live, and is just one of the arguments."""
        if run not in self._conventions:
            none, one = ~run.freed_on_entry, run.logic.false
            for variable, fact in run.frames.inputs.items():
                if fact.asks is Asks.BUFFER:
                    is_it = run.logic.variable(variable)
                    none, one = is_it.imp_strict(none), is_it.ite(none, one)
            self._conventions[run] = one
        return self._conventions[run]

    def find(
        self, run: Run, event: Event, site: int, condition: Bit, wanted: Wanted | None = None
    ) -> Activation | None:
        """A way for the event to happen, to a buffer of a `wanted` kind."""
        visited: set[Hashable] = set()
        found = self._find(Activation(run, site, condition, event), wanted, visited)
        if not found:
            self._callers.update(dict.fromkeys(visited))
        return found

    def _find(self, here: Activation, wanted: Wanted | None, visited: set[Hashable]) -> Activation | None:
        run, is_outside = here.run, here.site == OUTSIDE
        if here.site and wanted:
            if not wanted(run.aliases.sites[here.site]):
                return None
            wanted = None
        if run.function in self.roots and (not wanted or wanted(run.aliases.sites[OUTSIDE])):
            condition = here.condition & self.convention(run) if is_outside else here.condition
            if condition.satisfiable():
                return here._replace(condition=condition)
        if run.function not in self.calls:
            return None
        formula = demands(run, here.condition, is_outside)
        key = (run, is_outside, formula, wanted)
        if key not in self._callers and key not in visited:
            visited.add(key)
            if caller := self._find_caller(run.function, formula, is_outside, wanted, visited):
                self._callers[key] = caller
        caller = self._callers.get(key)
        return here._replace(caller=caller) if caller else None

    def _find_caller(
        self,
        callee: Function,
        formula: Formula,
        passes_buffer: bool,
        wanted: Wanted | None,
        visited: set[Hashable],
    ) -> Activation | None:
        for run, call in self.calls[callee]:
            logic, condition = run.logic, call.frame.absolute(supplies(run, call, formula) & call.when)
            options: list[tuple[int | None, Bit]] = []
            if passes_buffer:
                answers = (call.inputs or {}).items()
                options += logic.by_site(
                    condition & logic.any(bit for fact, bit in answers if fact.asks is Asks.BUFFER)
                )
            elif condition.satisfiable():
                options.append((None, condition.exists(logic.cube(range(logic.site_bits)))))
            for site, remainder in options:
                if found := self._find(Activation(run, site, remainder, call), wanted, visited):
                    return found
        return None


def demands(run: Run, condition: Bit, of_buffers: bool) -> Formula:
    """What the condition needs of the function's arguments."""
    inputs = run.frames.inputs
    ignored = () if of_buffers else (Asks.BUFFER, Asks.FREED)
    return export(run.logic.forget(condition, lambda v: v not in inputs or inputs[v].asks in ignored), inputs)


def supplies(run: Run, call: Event, formula: Formula) -> Bit:
    """When a call's arguments meet a demand."""
    answers: dict[Hashable, Bit] = dict((call.inputs or {}).items())
    return run.logic.build(formula, lambda fact: answers.get(fact, run.logic.false))
