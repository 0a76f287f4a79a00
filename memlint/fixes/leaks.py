"""Plans the frees that end leaks: one wherever the last holder of a buffer stops being needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from math import inf

from memlint.analysis.aliases import Site
from memlint.analysis.faults import Fault
from memlint.dialects.effects import Storage
from memlint.fixes.callees import Callees
from memlint.fixes.drafts import Draft
from memlint.fixes.families import Family, families, made_by
from memlint.fixes.lifetimes import Lifetimes, Style
from memlint.fixes.names import Names
from memlint.fixes.owners import Owners, Question, Sites
from memlint.fixes.plans import Release, weight
from memlint.fixes.survey import Survey
from memlint.fixes.widening import check_can_split
from memlint.fixes.wiring import NoFixError, Wiring
from memlint.graphs.functions import Function
from memlint.ir import Operation

# Lending makes every holder last as long as all later ones, which costs the square of their number.
_MOST_LENDERS = 40

_TOO_LARGE = "the analysis ran out of its budget"


@dataclass(eq=False)
class Plan:
    """The fix for all leaks of one family that have one deallocator."""

    wiring: Wiring
    family: Family
    deallocator: str
    faults: list[Fault] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    # Why there are no releases.
    obstacle: str = _TOO_LARGE


@dataclass
class Budget:
    """For how many more holders the analysis may be asked. Plain leaks need none of it."""

    holders: float = inf

    @property
    def is_overrun(self) -> bool:
        return self.holders < 0


def plan_frees(draft: Draft, leaks: Iterable[Fault], names: Names, budget: Budget) -> list[Plan]:
    return _Planner(draft, names, budget).plan(leaks)


class _Planner:
    def __init__(self, draft: Draft, names: Names, budget: Budget) -> None:
        self.budget = budget
        self.phrases = draft.phrases
        self.survey = Survey(draft.unit.program, names)
        self.callees = Callees(self.survey, draft.phrases, draft.unit.analysis.freeing)

    def plan(self, leaks: Iterable[Fault]) -> list[Plan]:
        by_function = defaultdict(list)
        for leak in leaks:
            by_function[leak.function].append(leak)
        plans = [plan for function, own in by_function.items() for plan in self.group(function, own)]
        undecided = {plan: options for plan in plans if (options := self.prepare(plan))}
        if undecided:
            functions = [plan.wiring.function for plan in undecided]
            self.survey.carry_out(functions, then=partial(self.decide, undecided))
        return plans

    def group(self, function: Function, leaks: list[Fault]) -> Iterable[Plan]:
        wiring = self.survey.wiring(function)
        sources = [made_by(wiring, leak.op, leak.buffer.name) for leak in leaks]
        family_of = {value: family for family in families(wiring, sources) for value in family.holders}
        plans: dict[tuple[Family, str], Plan] = {}
        for leak, values in zip(leaks, sources, strict=True):
            key = (family_of[values[0]] if values else Family(()), _deallocator(leak.buffer.freed_by))
            if key not in plans:
                plans[key] = Plan(wiring, *key)
            plans[key].faults.append(leak)
        return plans.values()

    def prepare(self, plan: Plan) -> list[Lifetimes]:
        """Settles a plan that needs no analysis. For any other, gives the lifetimes to choose among."""
        wiring, family = plan.wiring, plan.family
        if not family.holders:
            plan.obstacle = "the call returns it as something that is no memref"
            return []
        if later := next(filter(None, (holder.outlived_by for holder in family.holders.values())), None):
            plan.obstacle = f"{later.name} may refer to it for longer than it can be named"
            return []
        if family.is_plain and not wiring.callee(plan.faults[0].op):
            self.choose(plan, [partial(_plain_releases, plan)])
            return []
        self.budget.holders -= len(family.holders)
        if self.budget.is_overrun:
            return []
        styles = list(Style) if len(family.holders) <= _MOST_LENDERS else [Style.MOVING]
        options = [Lifetimes(wiring, family, style) for style in styles]
        for lifetimes in options:
            self.survey.probes.add(lifetimes)
        self.callees.probe(wiring, family)
        return options

    def decide(self, undecided: dict[Plan, list[Lifetimes]]) -> None:
        numbers: dict[Operation | None, list[int]] = defaultdict(list)
        for run in self.survey.runs.values():
            for number, site in enumerate(run.aliases.sites):
                numbers[site.op].append(number)
        for plan, options in undecided.items():
            if plan.wiring.function in self.survey.runs:
                owners = self.owners(plan, {n: leak for leak in plan.faults for n in numbers[leak.op]})
                ways = [(lifetimes, compares) for compares in (False, True) for lifetimes in options]
                self.choose(plan, [partial(_releases, plan, owners, *way) for way in ways])

    def owners(self, plan: Plan, leaks_by_site: dict[int, Fault]) -> Owners:
        run = self.survey.runs[plan.wiring.function]
        chosen = frozenset(number for number in leaks_by_site if _is_for(plan, run.aliases.sites[number]))
        lent = frozenset(number for number in chosen if leaks_by_site[number].keeper)
        sites = Sites(run.logic.any_site(chosen), run.logic.any_site(lent), run.logic.false)
        return Owners(plan.wiring, plan.family, run, sites, self.phrases, self.callees)

    def choose(self, plan: Plan, candidates: list[Callable[[], list[Release]]]) -> None:
        """Takes the lightest that works."""
        working = []
        for candidate in candidates:
            try:
                releases = candidate()
                for release in releases:
                    self.phrases.check_can_free(release.value, release.deallocator)
                    check_can_split(release.point)
                working.append((weight(releases) if len(candidates) > 1 else 0, releases))
            except NoFixError as error:
                plan.obstacle = str(error)
            except (MemoryError, RecursionError):
                plan.obstacle = _TOO_LARGE
            if working and working[-1][0] <= len(plan.faults):
                break
        if working:
            plan.releases = min(working, key=lambda option: option[0])[1]
            plan.obstacle = "" if plan.releases else "it is never out of reach of the function's values"


def _is_for(plan: Plan, site: Site) -> bool:
    is_alike = site.storage is Storage.HEAP and _deallocator(site.freed_by) == plan.deallocator
    return is_alike and site.value in plan.family.holders


def _deallocator(freed_by: tuple[str, ...]) -> str:
    return next(iter(freed_by), "memref.dealloc")


def _plain_releases(plan: Plan) -> list[Release]:
    deaths = Lifetimes(plan.wiring, plan.family, Style.MOVING).deaths
    return [Release(point, value, plan.deallocator) for point, [value] in deaths.items()]


def _releases(plan: Plan, owners: Owners, lifetimes: Lifetimes, compares: bool) -> list[Release]:
    releases = (owners.release(question, plan.deallocator, compares) for question in _last_needs(lifetimes))
    return list(filter(None, releases))


def _last_needs(lifetimes: Lifetimes) -> Iterator[Question]:
    """Of holders that die together, the oldest is left to free what they share."""
    for point, dying in lifetimes.deaths.items():
        live = dict.fromkeys(lifetimes.live_at(point))
        for value in sorted(dying, key=lambda value: value.owner.start if value.owner else 0, reverse=True):
            del live[value]
            yield Question(point, value, tuple(live))
