"""Narrows the condition of a fault in one function to the paths that some integers take."""

from collections.abc import Hashable, Iterable

from memlint.checks.ownership.confirmation.facts import Fact, are_entangled, groups
from memlint.checks.ownership.confirmation.provenance import Origins, Provenance
from memlint.checks.ownership.confirmation.solver import Feasibility
from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.logic import Bit, Logic, support
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Occurrence

# For one condition.
_MAX_PATHS = 400


class Confirmer:
    def __init__(self, runs: Iterable[Run]) -> None:
        self.origins = Origins({run.function: run for run in runs})
        self._narrowed: dict[Hashable, Bit] = {}

    def narrowed(
        self, run: Run, site: int | None, condition: Bit, event: Occurrence, is_strict: bool, is_called: bool
    ) -> Bit:
        """What is confirmed if it `is_strict`, or else all that is not refuted.

        If the function `is_called`, its callers have yet to meet what the result asks of the arguments.
        """
        stopped = run.stopped_before(event, site)
        if (key := (run, site, condition, event.frame, stopped, is_strict, is_called)) not in self._narrowed:
            if is_strict:
                suspects = Provenance(self.origins, run, [condition], site, is_called).suspects
                certain = run.logic.at_site(event.frame.certainties(), site or 0)
                condition = _regardless(run.logic, condition, suspects, event.frame, certain, stopped)
            self._narrowed[key] = _search(run, site or 0, condition, is_called)[not is_strict]
        return self._narrowed[key]


def _regardless(
    logic: Logic, condition: Bit, suspects: set[int], frame: Frame, certain: Bit, stopped: Bit
) -> Bit:
    """The part of the condition that holds however the suspects go, unless the process has `stopped`."""
    if suspects.isdisjoint(named := support(condition)):
        return condition
    avoids = certain & ~stopped & ~condition
    # What the condition leaves open cannot be chosen to suit it.
    free = suspects | support(avoids) - named
    surely = ~avoids.exists(logic.cube(free))
    for repeats, *_ in frame.carried[:1]:
        # Whatever the loop goes on to guess, it has a first trip.
        surely |= ~logic.variable(repeats) & ~avoids.exists(logic.cube(free - {repeats}))
    return (condition & surely).exists(logic.cube(suspects & support(stopped)))


def _search(run: Run, site: int, condition: Bit, is_called: bool) -> tuple[Bit, Bit]:
    """The paths that are confirmed, one for each answer that callers may give, and those not refuted."""
    logic, integers, given = run.logic, run.values.integers, set(run.frames.inputs if is_called else ())
    entangled = [
        group.facts(logic, site)
        for group in groups(integers.atoms, support(condition))
        if are_entangled(group.atoms.values()) and not given >= group.atoms.keys()
    ]
    if not entangled:
        return condition, condition
    solver, free = integers.solver, logic.cube(support(condition) - given)
    confirmed, possible, remaining = logic.false, condition, condition
    for _ in range(_MAX_PATHS):
        solver.work_left -= sum(map(len, entangled))
        if solver.work_left < 0 or not remaining.satisfiable():
            break
        path, alike, is_met = remaining.pick_cube_dd(), logic.true, True
        for facts in entangled:
            path, made, absent = _follow(path, facts)
            verdict, core = solver.decided(tuple(fact.claim for fact in made))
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
            remaining &= ~confirmed.exists(free)
    return confirmed & possible, possible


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
