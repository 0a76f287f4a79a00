"""Sorts the paths through a condition into those that some integers take, and those that none do."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from memlint.checks.ownership.confirmation.facts import Fact, Group
from memlint.checks.ownership.confirmation.solver import Answer, Claims, ClaimSolver, Feasibility
from memlint.checks.ownership.logic import Bit, Logic, support

# For one condition.
MAX_PATHS = 400
# A witness is put into words best if it can choose among a few paths.
_FEW_PATHS = 8


class Sorted(NamedTuple):
    confirmed: Bit
    # All but what was refuted.
    possible: Bit


class Search:
    def __init__(self, logic: Logic, solver: ClaimSolver) -> None:
        self.logic = logic
        self.solver = solver

    def some(self, condition: Bit, groups: Sequence[Group], site: int, given: Collection[int]) -> Sorted:
        """Confirms a path for each value of the `given` variables if it can, and without isl if it can."""
        facts = [self._facts(group, site) for group in groups]
        others = self.logic.cube(support(condition).difference(given))
        found = self._sort(condition, facts, self.solver.tried, _FEW_PATHS)
        if found.confirmed.exists(others) == condition.exists(others):
            return found
        return self._sort(condition, facts, self.solver.decided, MAX_PATHS, others)

    def every(self, condition: Bit, group: Group, site: int | None = None) -> Sorted:
        return self._sort(condition, [self._facts(group, site)], self.solver.decided, MAX_PATHS)

    def _facts(self, group: Group, site: int | None) -> list[Fact]:
        facts = group.facts()
        return (
            facts if site is None else [Fact(self.logic.at_site(when, site), claim) for when, claim in facts]
        )

    def _sort(
        self,
        condition: Bit,
        groups: list[list[Fact]],
        decide: Callable[[Claims], Answer],
        paths: int,
        free: Bit | None = None,
    ) -> Sorted:
        """One confirmed path does for all that differ from it in the `free` variables only."""
        logic = self.logic
        confirmed, possible, remaining = logic.false, condition, condition
        for _ in range(paths):
            self.solver.work_left -= sum(map(len, groups))
            if self.solver.work_left < 0 or not remaining.satisfiable():
                break
            path, alike, is_met = remaining.pick_cube_dd(), logic.true, True
            for facts in groups:
                path, made, absent = _follow(path, facts)
                verdict, core = decide(tuple(fact.claim for fact in made))
                # Every path that makes no other claims fares as well.
                weaker = ~logic.any(fact.when for fact in absent)
                alike &= weaker
                is_met &= verdict is Feasibility.MET
                if verdict is Feasibility.REFUTED:
                    lemma = ~logic.all(fact.when for fact in made if fact.claim in core)
                    possible, remaining = possible & lemma, remaining & lemma
                elif verdict is Feasibility.OPEN:
                    remaining &= ~(weaker & logic.all(fact.when for fact in made))
            if is_met:
                confirmed |= alike & possible
                remaining &= ~(alike if free is None else confirmed.exists(free))
        return Sorted(confirmed & possible, possible)


def _follow(path: Bit, facts: list[Fact]) -> tuple[Bit, list[Fact], list[Fact]]:
    """Narrows a path until it settles each fact. Also gives the strongest that hold, and all that do not."""
    made: dict[object, Fact] = {}
    absent = []
    for fact in facts:
        if (without := fact.when.imp_strict(path)).satisfiable():
            path = without
            absent.append(fact)
            continue
        x, y, low, high = fact.claim
        rival = made.setdefault(key := (x, y, low is None, high is None), fact).claim
        if low == high:
            made[fact] = fact if rival != fact.claim else made.pop(key)
        elif (low or 0, -(high or 0)) > (rival.low or 0, -(rival.high or 0)):
            made[key] = fact
    return path, list(made.values()), absent
