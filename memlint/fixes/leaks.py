"""Plans the frees that end leaks: one wherever the last holder of a buffer stops being needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf

from memlint.analysis.aliases import Site
from memlint.analysis.faults import Fault
from memlint.analysis.module import inspect
from memlint.analysis.ownership import Run
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Storage, select
from memlint.fixes.families import Family, families
from memlint.fixes.lifetimes import Lifetimes, Style
from memlint.fixes.names import Names
from memlint.fixes.owners import Owners, Question, Sites
from memlint.fixes.phrases import Phrases
from memlint.fixes.plans import Carried, Flag, Release, Slot, weight
from memlint.fixes.probes import Probes
from memlint.fixes.value_types import result_types, type_of
from memlint.fixes.widening import check_can_split
from memlint.fixes.wiring import NoFixError, Point, Wiring
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Region, Value, walk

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


def plan_frees(leaks: Iterable[Fault], phrases: Phrases, names: Names, budget: Budget) -> list[Plan]:
    return _Planner(phrases, names, budget).plan(leaks)


class _Planner:
    def __init__(self, phrases: Phrases, names: Names, budget: Budget) -> None:
        self.budget = budget
        self.program = phrases.program
        self.names = names
        self.phrases = phrases
        self.wirings: dict[Function, Wiring] = {}
        self.probes = Probes()
        self.runs: dict[Function, Run] = {}
        # For each function whose results matter: the holders of the new buffers that it may return.
        self.returned: dict[Function, Family] = {}
        self.callee_owners: dict[Function, Owners] = {}
        self.result_slots: dict[tuple[Function, int], Slot] = {}

    def wiring(self, function: Function) -> Wiring:
        if function not in self.wirings:
            self.wirings[function] = Wiring(self.program, function, self.names)
        return self.wirings[function]

    def plan(self, leaks: Iterable[Fault]) -> list[Plan]:
        by_function = defaultdict(list)
        for leak in leaks:
            by_function[leak.function].append(leak)
        plans = [plan for function, own in by_function.items() for plan in self.group(function, own)]
        undecided = {plan: options for plan in plans if (options := self.prepare(plan))}
        if undecided:
            probed = Program(self.program.module, self.program.text, self.program.tables)
            needed = _with_callees(plan.wiring.function for plan in undecided)
            probed.functions = [function for function in probed.functions if function.body in needed]
            probed.probes = self.probes.by_block()
            inspect(probed, partial(self.decide, undecided))
        return plans

    def group(self, function: Function, leaks: list[Fault]) -> Iterable[Plan]:
        wiring = self.wiring(function)
        sources = [self.made_by(wiring, leak.op, leak.buffer.name) for leak in leaks]
        family_of = {value: family for family in families(wiring, sources) for value in family.holders}
        plans: dict[tuple[Family, str], Plan] = {}
        for leak, values in zip(leaks, sources, strict=True):
            key = (family_of[values[0]] if values else Family(()), _deallocator(leak.buffer.freed_by))
            if key not in plans:
                plans[key] = Plan(wiring, *key)
            plans[key].faults.append(leak)
        return plans.values()

    def made_by(self, wiring: Wiring, op: Operation, name: str = "") -> list[Value]:
        """The results that may be a new buffer, or the one of that name."""
        effects = wiring.effects(op)
        if name and not wiring.callee(op):
            return [result for result in op.results if result.name == name]
        if effects.control is Control.CALL:
            expand = self.program.module.expand
            return [it for it in op.results if spelling.is_memref(expand(type_of(it, self.program)))]
        return list(select(op.results, effects.allocates)) if effects.storage is Storage.HEAP else []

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
            deaths = Lifetimes(wiring, family, Style.MOVING).deaths
            self.choose(
                plan, [lambda: [Release(at, value, plan.deallocator) for at, [value] in deaths.items()]]
            )
            return []
        self.budget.holders -= len(family.holders)
        if self.budget.is_overrun:
            return []
        styles = list(Style) if len(family.holders) <= _MOST_LENDERS else [Style.MOVING]
        options = [Lifetimes(wiring, family, style) for style in styles]
        for lifetimes in options:
            self.probes.add(lifetimes)
        self.probe_callees(wiring, family)
        return options

    def probe_callees(self, caller: Wiring, family: Family) -> None:
        pending = [(caller, family)]
        while pending:
            caller, family = pending.pop()
            for op in (value.owner for value in family.holders if isinstance(value.owner, Operation)):
                if (callee := caller.callee(op)) and callee not in self.returned:
                    pending.append((self.wiring(callee), self.probe_results(callee)))

    def probe_results(self, function: Function) -> Family:
        wiring = self.wiring(function)
        returns = {end.op: end for end in wiring.exits(function.body) if end.op}
        made = families(wiring, (self.made_by(wiring, op) for op in wiring.positions))
        leaving = [it for it in made if any(v in it.holder_of for op in returns for v in op.operands)]
        family = self.returned[function] = Family(h for it in leaving for h in it.holders.values())
        self.probes.add(Lifetimes(wiring, family, Style.MOVING))
        for op, end in returns.items():
            self.probes.add_memrefs(wiring, end, op)
        return family

    def decide(self, undecided: dict[Plan, list[Lifetimes]], runs: dict[Function, Run]) -> None:
        by_body = {function.body: run for function, run in runs.items()}
        self.runs = {f: by_body[f.body] for f in self.wirings if f.body in by_body}
        numbers: dict[Operation | None, list[int]] = defaultdict(list)
        for run in self.runs.values():
            for number, site in enumerate(run.aliases.sites):
                numbers[site.op].append(number)
        for plan, options in undecided.items():
            if leaking := self.runs.get(plan.wiring.function):
                sites = {
                    number: leak
                    for leak in plan.faults
                    for number in numbers[leak.op]
                    if _leaks(leaking.aliases.sites[number], plan)
                }
                owners = self.owners(plan.wiring, plan.family, sites, (n for n in sites if sites[n].keeper))
                ways = [(lifetimes, compares) for compares in (False, True) for lifetimes in options]
                self.choose(plan, [partial(_releases, plan, owners, *way) for way in ways])

    def owners(self, wiring: Wiring, family: Family, chosen: Iterable[int], lent: Iterable[int]) -> Owners:
        run = self.runs[wiring.function]
        sites = Sites(run.logic.any_site(frozenset(chosen)), run.logic.any_site(frozenset(lent)))
        return Owners(wiring, family, run, sites, self.phrases, self.is_fresh)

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

    # A private function can say whether its result is new.

    @cached_property
    def calls(self) -> dict[Function, list[Operation]]:
        calls = defaultdict(list)
        for op in walk([self.program.module.body]):
            if self.program.effects(op).control is Control.CALL and (callee := self.program.callee(op)):
                calls[callee].append(op)
        return calls

    def is_fresh(self, result: Value) -> Callable[[], Flag] | None:
        call = result.owner
        assert isinstance(call, Operation)
        callee = self.program.callee(call)
        if (
            not callee
            or callee not in self.runs
            or callee not in self.returned
            or not self.may_change(callee)
        ):
            return None
        key = (callee, call.results.index(result))
        if key not in self.result_slots:
            inputs = partial(self.returned_flags, *key)
            self.result_slots[key] = Slot(result, [*self.calls[callee]], inputs, callee)
        return lambda: Carried(self.result_slots[key], call)

    def may_change(self, function: Function) -> bool:
        """All its callers are here, and have plain results."""
        calls = self.calls[function]
        is_plain = all(len(c.results) == len(result_types(c)) == len(function.result_types) for c in calls)
        return is_plain and not function.is_public and function.name[1:] not in self.program.referenced

    def returned_flags(self, function: Function, index: int) -> dict[Point, Flag]:
        wiring, family = self.wiring(function), self.returned[function]
        if any(holder.outlived_by for holder in family.holders.values()):
            raise NoFixError(f"it is not known what {function.name} returns")
        if function not in self.callee_owners:
            sites = enumerate(self.runs[function].aliases.sites)
            heap = (number for number, site in sites if site.storage is Storage.HEAP)
            self.callee_owners[function] = self.owners(wiring, family, heap, ())
        flags: dict[Point, Flag] = {}
        for end in wiring.exits(function.body):
            holder = family.holder_of.get(end.op.operands[index]) if end.op else None
            flags[end] = self.callee_owners[function].owns(Question(end, holder)) if holder else False
        return flags


def _with_callees(functions: Iterable[Function]) -> set[Region]:
    """Their bodies, and those of all that they call in the end."""
    bodies, pending = set(), list(functions)
    while pending:
        if (function := pending.pop()).body not in bodies:
            bodies.add(function.body)
            pending += function.callees
    return bodies


def _leaks(site: Site, plan: Plan) -> bool:
    is_alike = site.storage is Storage.HEAP and _deallocator(site.freed_by) == plan.deallocator
    return is_alike and site.value in plan.family.holders


def _deallocator(freed_by: tuple[str, ...]) -> str:
    return next(iter(freed_by), "memref.dealloc")


def _releases(plan: Plan, owners: Owners, lifetimes: Lifetimes, compares: bool) -> list[Release]:
    return list(
        filter(None, (owners.release(it, plan.deallocator, compares) for it in _last_needs(lifetimes)))
    )


def _last_needs(lifetimes: Lifetimes) -> Iterator[Question]:
    """Of holders that die together, the oldest is left to free what they share."""
    for point, dying in lifetimes.deaths.items():
        live = dict.fromkeys(lifetimes.live_at(point))
        for value in sorted(dying, key=lambda value: value.owner.start if value.owner else 0, reverse=True):
            del live[value]
            yield Question(point, value, tuple(live))
