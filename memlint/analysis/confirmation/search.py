"""Sorts the paths through a condition into those that some integers take, and those that none do."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from memlint.analysis.confirmation import solver
from memlint.analysis.confirmation.facts import Claim, Fact, Group
from memlint.analysis.confirmation.solver import Verdict
from memlint.analysis.logic import Bit, Logic, support

# For one function.
MAX_QUESTIONS = 4_000
# For one condition.
MAX_PATHS = 400
MAX_FACTS = 400
# A witness is put into words best if it can choose among a few paths.
_FEW_PATHS = 8

Claims = tuple[Claim, ...]


class Sorted(NamedTuple):
    confirmed: Bit
    # All but what was refuted.
    possible: Bit


class Search:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.questions_left = MAX_QUESTIONS
        self._verdicts: dict[Claims, Verdict] = {}
        self._trials: dict[Claims, bool] = {}

    def some(self, condition: Bit, groups: Sequence[Group], site: int, given: Collection[int]) -> Sorted:
        """Confirms a path for each value of the `given` variables if it can, and without isl if it can."""
        facts = [self._facts(group, site) for group in groups]
        others = self.logic.cube(support(condition).difference(given))
        found = self._sort(condition, facts, self._tried, _FEW_PATHS)
        if found.confirmed.exists(others) == condition.exists(others):
            return found
        return self._sort(condition, facts, self._decided, MAX_PATHS, others)

    def every(self, condition: Bit, group: Group, site: int | None = None) -> Sorted:
        return self._sort(condition, [self._facts(group, site)], self._decided, MAX_PATHS)

    def _facts(self, group: Group, site: int | None) -> list[Fact]:
        facts = group.facts()
        return (
            facts if site is None else [Fact(self.logic.at_site(when, site), claim) for when, claim in facts]
        )

    def _sort(
        self,
        condition: Bit,
        groups: list[list[Fact]],
        decide: Callable[[Claims], Verdict],
        paths: int,
        free: Bit | None = None,
    ) -> Sorted:
        """One confirmed path does for all that differ from it in the `free` variables only."""
        logic = self.logic
        confirmed, possible, remaining = logic.false, condition, condition
        for _ in range(paths if all(len(facts) <= MAX_FACTS for facts in groups) else 0):
            if not remaining.satisfiable() or self.questions_left <= 0:
                break
            path, alike, is_met = remaining.pick_cube_dd(), logic.true, True
            for facts in groups:
                path, made, absent = _follow(path, facts)
                verdict = decide(_claims(made))
                # Every path that makes no other claims fares as well.
                weaker = ~logic.any(fact.when for fact in absent)
                alike &= weaker
                is_met &= verdict is Verdict.MET
                if verdict is Verdict.REFUTED:
                    lemma = ~logic.all(fact.when for fact in self._core(made))
                    possible, remaining = possible & lemma, remaining & lemma
                elif verdict is Verdict.OPEN:
                    remaining &= ~(weaker & logic.all(fact.when for fact in made))
            if is_met:
                confirmed |= alike & possible
                remaining &= ~(alike if free is None else confirmed.exists(free))
        return Sorted(confirmed & possible, possible)

    def _tried(self, claims: Claims) -> Verdict:
        if claims not in self._trials:
            self._trials[claims] = solver.by_trial(claims) and not solver.rests_on_unknown_op(claims)
        return Verdict.MET if self._trials[claims] else Verdict.OPEN

    def _decided(self, claims: Claims) -> Verdict:
        if self._trials.get(claims) or not claims:
            return Verdict.MET
        if claims not in self._verdicts and self.questions_left > 0:
            self.questions_left -= 1
            verdict = solver.by_isl(claims)
            if verdict is Verdict.OPEN and solver.by_trial(claims):
                verdict = Verdict.MET
            is_guessed = verdict is Verdict.MET and solver.rests_on_unknown_op(claims)
            self._verdicts[claims] = Verdict.OPEN if is_guessed else verdict
        return self._verdicts.get(claims, Verdict.OPEN)

    def _core(self, facts: list[Fact]) -> list[Fact]:
        """A few of the facts that contradict each other too. The fewer, the more paths they rule out."""
        for fact in list(facts):
            others = [other for other in facts if other is not fact]
            if self._decided(_claims(others)) is Verdict.REFUTED:
                facts = others
        return facts


def _claims(facts: Iterable[Fact]) -> Claims:
    return tuple(fact.claim for fact in facts)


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
