"""Narrows the condition of a fault in one function to what some integers meet."""

from collections.abc import Hashable, Iterable

from memlint.checks.ownership.confirmation import Scrutiny
from memlint.checks.ownership.confirmation.facts import are_entangled, groups
from memlint.checks.ownership.confirmation.provenance import Origins, Provenance
from memlint.checks.ownership.confirmation.search import Search
from memlint.checks.ownership.logic import Bit, both, support
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Occurrence


class Confirmer:
    def __init__(self, runs: Iterable[Run]) -> None:
        self.origins = Origins({run.function: run for run in runs})
        self._narrowed: dict[Hashable, Bit] = {}

    def narrowed(
        self, run: Run, site: int | None, condition: Bit, event: Occurrence, demand: Scrutiny, is_called: bool
    ) -> Bit:
        """If the function `is_called`, its callers have yet to meet what the result asks of the arguments."""
        key = run, site, condition, event.frame, run.stopped_before(event, site), demand, is_called
        if key not in self._narrowed:
            if demand is Scrutiny.CONFIRMED:
                condition = self._regardless_of_suspects(run, site, condition, event, is_called)
            self._narrowed[key] = self._searched(run, site or 0, condition, demand, is_called)
        return self._narrowed[key]

    def _regardless_of_suspects(
        self, run: Run, site: int | None, condition: Bit, event: Occurrence, is_called: bool
    ) -> Bit:
        logic, suspects = run.logic, Provenance(self.origins, run, [condition], site, is_called).suspects
        if suspects.isdisjoint(support(condition)):
            return condition
        stopped = run.stopped_before(event, site)
        certain = logic.at_site(event.frame.certainties(), site or 0) & ~stopped
        regardless = condition & ~both(certain, ~condition, logic.cube(suspects))
        return regardless.exists(logic.cube(suspects & support(stopped)))

    def _searched(self, run: Run, site: int, condition: Bit, demand: Scrutiny, is_called: bool) -> Bit:
        search, inputs = Search(run.logic, run.values.integers.solver), run.frames.inputs
        own = []
        for group in groups(run.values.integers.atoms, support(condition)):
            if not are_entangled(group.atoms.values()):
                continue
            if not is_called or inputs.keys().isdisjoint(group.atoms):
                own.append(group)
            elif not inputs.keys() >= group.atoms.keys():
                # No path will do for another, since each may suit other arguments.
                confirmed, possible = search.every(condition, group, site)
                condition = confirmed if demand is Scrutiny.CONFIRMED else possible
        if not own:
            return condition
        found = search.some(condition, own, site, inputs.keys() if is_called else ())
        return found.confirmed if demand is Scrutiny.CONFIRMED else found.possible
