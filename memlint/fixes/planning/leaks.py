"""Plans the frees that end leaks: one wherever a holder of the buffer dies, if it is the owner."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from math import inf

from memlint.analysis.aliases import Site
from memlint.analysis.faults import Fault
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Storage
from memlint.findings import listed
from memlint.fixes.conventions import Conventions
from memlint.fixes.planning.callees import Callees
from memlint.fixes.planning.control_flow import ControlFlow, NoFixError, check_can_split
from memlint.fixes.planning.liveness import Liveness
from memlint.fixes.planning.ownership import Ownership, Question, Sites
from memlint.fixes.planning.webs import Web, Webs
from memlint.fixes.rewrites import InsertFree, Phi, Repair, defect_of, definitions, located
from memlint.graphs.functions import Function
from memlint.ir import Operation
from memlint.ir.types import MemRef, Pointer, is_same
from memlint.unit import Unit

# Lending makes every holder last as long as all later ones, which costs the square of their number.
_MOST_LENDERS = 40

_TOO_LARGE = "the analysis ran out of its budget"


@dataclass
class Budget:
    """For how many more holders the analysis may be asked. Plain leaks need none of it."""

    holders: float = inf

    @property
    def is_overrun(self) -> bool:
        return self.holders < 0


@dataclass(eq=False)
class _Plan:
    """For all leaks of one web that have one deallocator."""

    function: Function
    web: Web
    deallocator: str
    leaks: list[Fault] = field(default_factory=list)
    frees: list[InsertFree] = field(default_factory=list)
    # Why there are none.
    obstacle: str = _TOO_LARGE

    @property
    def deferrer(self) -> Operation | None:
        return next((it.deferrer for it in self.web.holders.values() if it.deferrer), None)

    def repair(self) -> Repair:
        if not self.frees:
            excuses = [
                f"{located(it.name, it.function)} is not freed, because {self.obstacle}" for it in self.leaks
            ]
            return Repair(self.function, [], "", [], excuses)
        names = list(dict.fromkeys(free.value.name or "the result" for free in self.frees))
        title = f"free {listed(names)} after {'their' if names[1:] else 'its'} last use"
        title += "" if all(free.guard is True for free in self.frees) else ", if owned"
        return Repair(
            self.function, [*map(defect_of, self.leaks)], title, self.frees, (), bool(self.deferrer)
        )


def free_leaks(unit: Unit, leaks: list[Fault], unsafe: bool, budget: Budget | None = None) -> list[Repair]:
    return [plan.repair() for plan in _Planner(unit, unsafe, budget or Budget()).plan(leaks)] if leaks else []


class _Planner:
    def __init__(self, unit: Unit, unsafe: bool, budget: Budget) -> None:
        self.unsafe = unsafe
        self.budget = budget
        self.flow = ControlFlow(unit.program)
        self.webs = Webs(self.flow)
        self.conventions = Conventions(unit.program)
        self.callees = Callees(self.webs, self.conventions, unit.analysis.freeing)
        self.sampler = self.callees.sampler

    def plan(self, leaks: list[Fault]) -> Iterable[_Plan]:
        sources = [self.webs.made_by(leak.op, leak.buffer.name) for leak in leaks]
        web_of = {value: web for web in self.webs.around(sources) for value in web.holders}
        plans: dict[tuple[Web, str], _Plan] = {}
        for leak, values in zip(leaks, sources, strict=True):
            key = (web_of[values[0]] if values else Web(()), _deallocator(leak.buffer.freed_by))
            if key not in plans:
                plans[key] = _Plan(leak.function, *key)
            plans[key].leaks.append(leak)
        if undecided := {plan: options for plan in plans.values() if (options := self.prepare(plan))}:
            self.sampler.run((plan.function for plan in undecided), then=partial(self.decide, undecided))
        return plans.values()

    def prepare(self, plan: _Plan) -> list[Liveness]:
        """Settles a plan that needs no analysis. For any other, gives the live ranges to choose among."""
        holders = plan.web.holders.values()
        if not holders:
            plan.obstacle = "no memref or pointer holds it where it is made"
        elif later := [it.outlived_by for it in holders if it.outlived_by]:
            plan.obstacle = f"{later[0]} may refer to it for longer than it can be named"
        elif not self.unsafe and (op := plan.deferrer):
            plan.obstacle = f"{op.name} may go on using it; --unsafe-fixes assumes that it does not"
        elif self.is_plain(plan):
            deaths = Liveness(self.flow, plan.web).deaths
            self.choose(
                plan, [lambda: [InsertFree(at, value, plan.deallocator) for at, [value] in deaths.items()]]
            )
        else:
            self.budget.holders -= len(holders)
            if not self.budget.is_overrun:
                styles = (False, True)[: 1 + (len(holders) <= _MOST_LENDERS)]
                options = [Liveness(self.flow, plan.web, lends) for lends in styles]
                for liveness in options:
                    self.sampler.add(liveness)
                self.callees.add(plan.web)
                return options
        return []

    def is_plain(self, plan: _Plan) -> bool:
        """One new buffer has one holder, and nothing takes it: it is owned wherever it is."""
        (holder, *others), leak = plan.web.holders.values(), plan.leaks[0]
        return not (others or holder.is_pinned or self.flow.callee(leak.op)) and all(
            self.flow.effects(op).control is Control.CALL and "@" + spelling.symbol(op) in leak.borrowers
            for op in holder.takers
        )

    def decide(self, undecided: dict[_Plan, list[Liveness]]) -> None:
        sites: dict[Operation | None, dict[int, Site]] = defaultdict(dict)
        for run in self.sampler.runs.values():
            for number, site in enumerate(run.aliases.sites):
                sites[site.calls[0] if site.calls else site.op][number] = site
        for plan, options in undecided.items():
            chosen = {
                n: leak for leak in plan.leaks for n, it in sites[leak.op].items() if self.is_for(plan, it)
            }
            if plan.function in self.sampler.runs:
                run = self.sampler.runs[plan.function]
                lent = frozenset(number for number, leak in chosen.items() if leak.doubts)
                bits = Sites(run.logic.any_site(frozenset(chosen)), run.logic.any_site(lent), run.logic.false)
                ownership = Ownership(plan.web, run, bits, self.callees)
                self.choose(plan, [partial(_frees, ownership, it, plan.deallocator) for it in options])

    def is_for(self, plan: _Plan, site: Site) -> bool:
        if site.storage is not Storage.HEAP or _deallocator(site.freed_by) != plan.deallocator:
            return False
        if site.doubt and not any(leak.doubts for leak in plan.leaks):
            return False
        if not (site.calls and site.op):
            return site.value in plan.web.holders
        # The callees must return it, and leave it nowhere else.
        made = [(value, None) for op in (*site.calls[1:], site.op) for value in self.webs.made_by(op)]
        return not any(holder.outlived_by for holder in self.webs.in_callees(made))

    def choose(self, plan: _Plan, candidates: list[Callable[[], Iterable[InsertFree]]]) -> None:
        """Takes the shortest that works."""
        working = []
        for candidate in candidates:
            try:
                frees = list(candidate())
                for free in frees:
                    self.check(free, plan.leaks[0].op)
                working.append((_length(frees), frees))
            except NoFixError as error:
                plan.obstacle = str(error)
            except (MemoryError, RecursionError):
                plan.obstacle = _TOO_LARGE
            if working and working[-1][0] <= len(plan.leaks):
                break
        if working:
            plan.frees = min(working, key=lambda option: option[0])[1]
            plan.obstacle = "no value is known to own it when it is last used"

    def check(self, free: InsertFree, allocation: Operation) -> None:
        point, value, deallocator, guard = free
        type_ = self.flow.program.type_of(value)
        check_can_split(point)
        if type(type_) not in (MemRef, Pointer):
            raise NoFixError(f"{value.name or 'the result'} is no memref and no pointer")
        if type(type_) is Pointer and guard is not True:
            raise NoFixError("its pointer is not owned on every path to its last use")
        if not deallocator.startswith("@"):
            if type(type_) is not MemRef:
                raise NoFixError(f"the type of {value.name} is no memref")
        elif function := self.conventions.lookup(deallocator, allocation):
            signature = spelling.function_type(function)
            if signature.results or [is_same(it, type_) for it in signature.inputs] != [True]:
                raise NoFixError(f"{deallocator} is declared with another type")
        elif allocation.name != "llvm.call":
            raise NoFixError(f"{deallocator} is not declared")


def _deallocator(freed_by: tuple[str, ...]) -> str:
    return next(iter(freed_by), "memref.dealloc")


def _frees(ownership: Ownership, liveness: Liveness, deallocator: str) -> Iterator[InsertFree]:
    """Of holders that die together, the oldest is left to free what they share."""
    for point, dying in liveness.deaths.items():
        live = dict.fromkeys(liveness.live_at(point))
        for value in sorted(dying, key=lambda value: value.owner.start if value.owner else 0, reverse=True):
            del live[value]
            if (guard := ownership.may_free(Question(point, value, tuple(live)))) is not False:
                yield InsertFree(point, value, deallocator, guard)


def _length(frees: list[InsertFree]) -> int:
    """Roughly the lines that a reviewer has to read."""
    guards = [free.guard for free in frees if free.guard is not True]
    flags = (
        len(it.inputs) + len(it.targets) if isinstance(it, Phi) else 1 for it in definitions(guards, set())
    )
    return len(frees) + 2 * len(guards) + sum(flags)
