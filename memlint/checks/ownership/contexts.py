"""Decides whether an event in a function can really happen, given how the function is called.

A function that code outside the module can call is taken with any flags and distinct, live buffers. A private
one is taken with the arguments that its callers can pass, and those callers likewise.
A way that is found is then confirmed: some integers must meet its conditions, in each function on it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memlint.checks.ownership.aliases import OUTSIDE, AllocationSite
from memlint.checks.ownership.logic import Bit, Formula, export
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Happens, Occurrence
from memlint.checks.ownership.summary import Asks
from memlint.core.graph import Doubt
from memlint.core.steps import Call
from memlint.findings import Assumes
from memlint.ir.functions import Function

if TYPE_CHECKING:
    from memlint.checks.ownership.confirmation.confirm import Confirmer

Wanted = Callable[[AllocationSite], bool]


class Scrutiny(Enum):
    UNCHECKED = auto()
    CONFIRMED = auto()
    NOT_REFUTED = auto()


class Route(NamedTuple):
    """One function on the way to an event."""

    run: Run
    # The followed buffer's site here; None if it is only made further in.
    site: int | None
    condition: Bit
    # The event itself, or the call that leads towards it.
    event: Occurrence
    caller: "Route | None" = None
    # Set on the innermost one, if it could not be settled whether some input meets the conditions.
    doubt: Doubt | None = None

    @property
    def coarseness(self) -> Doubt | None:
        return self.run.doubt or (self.caller.coarseness if self.caller else None)

    @property
    def guess(self) -> Doubt | None:
        return self.run.values.guesses.behind([self.condition]) or (self.caller and self.caller.guess)

    @property
    def is_cut_short(self) -> bool:
        return self.run.flow.is_cut_short or bool(self.caller and self.caller.is_cut_short)

    def coarsened(self, doubt: Doubt | None) -> "Route":
        """It is only a suspicion, unless the step is this fault whenever it meets a buffer of the site."""
        event, op = self.event, self.event.step.op
        harmless = event.when.imp_strict(event.among or event.when) & event.frame.invariant
        is_suspicion = doubt and self.run.logic.at_site(harmless, self.site or OUTSIDE).satisfiable()
        return self._replace(doubt=doubt if is_suspicion else Doubt(Assumes.CONDITIONS, op, op.name))


class _Goal(NamedTuple):
    wanted: Wanted | None
    demand: Scrutiny
    visited: set[Hashable]


class Contexts:
    def __init__(self, runs: Iterable[Run], roots: set[Function], confirms: bool) -> None:
        self.confirms = confirms
        self.roots = roots
        self.runs = list(runs)
        self.calls: dict[Function, list[tuple[Run, Occurrence]]] = defaultdict(list)
        for run in self.runs:
            for event in run.calls.values():
                if isinstance(event.step, Call):
                    self.calls[event.step.callee].append((run, event))
        self._callers: dict[Hashable, Route | None] = {}
        self._conventions: dict[Run, Bit] = {}

    @cached_property
    def confirmer(self) -> "Confirmer":
        from memlint.checks.ownership.confirmation.confirm import Confirmer

        return Confirmer(self.runs)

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

    def may_be_passed_freed(self, run: Run) -> bool:
        """Without that, most uses of its arguments need no look."""
        anywhere = Occurrence(run.events[Happens.STALE_USE][0].step, run.logic.true, run.frames.root, 0)
        return self.may_happen(Route(run, OUTSIDE, run.freed_on_entry, anywhere), None)

    def may_happen(self, way: Route, wanted: Wanted | None) -> bool:
        return self._search(way, _Goal(wanted, Scrutiny.UNCHECKED, set())) is not None

    def find(
        self, run: Run, event: Occurrence, site: int, condition: Bit, wanted: Wanted | None = None
    ) -> Route | None:
        """A way for the event to happen, to a buffer of a `wanted` kind."""
        here = Route(run, site, condition, event)
        return self._surest(lambda demand: self._search(here, _Goal(wanted, demand, set())))

    def confirmed(self, way: Route) -> Route | None:
        """The way, as code outside the module takes it."""
        return self._surest(lambda demand: self._narrowed(way, demand, is_called=False))

    def _surest(self, search: Callable[[Scrutiny], Route | None]) -> Route | None:
        if not ((found := search(Scrutiny.UNCHECKED)) and self.confirms):
            return found
        if not found.run.doubt:
            if (found := search(Scrutiny.CONFIRMED)) and not found.coarseness:
                return found
            if not (found := search(Scrutiny.NOT_REFUTED)):
                return None
        return found.coarsened(found.coarseness)

    def _narrowed(self, way: Route, demand: Scrutiny, is_called: bool) -> Route | None:
        run, site, condition, event, *_ = way
        if demand is not Scrutiny.UNCHECKED and condition.node_var() is not None and not run.doubt:
            condition = self.confirmer.narrowed(
                run, site, condition, event, demand is Scrutiny.CONFIRMED, is_called
            )
        return way._replace(condition=condition) if condition.satisfiable() else None

    def _search(self, here: Route, goal: _Goal) -> Route | None:
        found = self._find(here, goal)
        if not found:
            self._callers.update(dict.fromkeys(goal.visited))
        return found

    def _find(self, here: Route, goal: _Goal) -> Route | None:
        run, is_outside, wanted = here.run, here.site == OUTSIDE, goal.wanted
        run.logic.collect_garbage()
        if here.site and wanted:
            if not wanted(run.aliases.sites[here.site]):
                return None
            wanted = None
        if run.function in self.roots and (not wanted or wanted(run.aliases.sites[OUTSIDE])):
            condition = here.condition & self.convention(run) if is_outside else here.condition
            if found := self._narrowed(here._replace(condition=condition), goal.demand, is_called=False):
                return found
        if not (run.function in self.calls and (inner := self._narrowed(here, goal.demand, is_called=True))):
            return None
        formula = demands(run, inner.condition, is_outside)
        key = (run, is_outside, formula, wanted, goal.demand)
        if key not in self._callers and key not in goal.visited:
            goal.visited.add(key)
            if caller := self._find_caller(run.function, formula, is_outside, goal._replace(wanted=wanted)):
                self._callers[key] = caller
        caller = self._callers.get(key)
        return inner._replace(caller=caller) if caller else None

    def _find_caller(
        self, callee: Function, formula: Formula, passes_buffer: bool, goal: _Goal
    ) -> Route | None:
        for run, call in self.calls[callee]:
            logic, condition = run.logic, call.frame.absolute(supplies(run, call, formula) & call.when)
            options: list[tuple[int | None, Bit]] = []
            if passes_buffer:
                answers = (call.inputs or {}).items()
                options += logic.by_site(
                    condition & logic.any(bit for fact, bit in answers if fact.asks is Asks.BUFFER)
                )
            elif condition.satisfiable():
                options.append((None, condition.exists(logic.cube(logic.site_variables))))
            for site, remainder in options:
                if found := self._find(Route(run, site, remainder, call), goal):
                    return found
        return None


def demands(run: Run, condition: Bit, of_buffers: bool) -> Formula:
    """What the condition needs of the function's arguments."""
    inputs = run.frames.inputs
    ignored = () if of_buffers else (Asks.BUFFER, Asks.FREED)
    return export(run.logic.forget(condition, lambda v: v not in inputs or inputs[v].asks in ignored), inputs)


def supplies(run: Run, call: Occurrence, formula: Formula) -> Bit:
    """When a call's arguments meet a demand."""
    answers: dict[Hashable, Bit] = dict((call.inputs or {}).items())
    return run.logic.build(formula, lambda fact: answers.get(fact, run.logic.false))
