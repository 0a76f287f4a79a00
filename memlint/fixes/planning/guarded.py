"""Plans the frees of buffers that are not plainly owned: the analysis says when each base is the owner."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from memlint.checks.ownership.aliases import AllocationSite
from memlint.core.steps import Storage
from memlint.fixes.planning.callees import Callees
from memlint.fixes.planning.liveness import Liveness
from memlint.fixes.planning.ownership import Ownership, OwnershipQuestion, Sites
from memlint.fixes.planning.plans import Plan, deallocator_of
from memlint.fixes.planning.sampling import Sampler
from memlint.fixes.rewrites import InsertFree
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import Pointer

# Lending makes every base last as long as all later ones, which costs the square of their number.
_MOST_LENDERS = 40


def plan_guarded_frees(plans: list[Plan], freeing: set[Function]) -> None:
    escapes = plans[0].escapes
    callees = Callees(escapes, sampler := Sampler(escapes.flow), freeing)
    options = defaultdict(list)
    for plan in plans:
        # No pointer is freed under a flag.
        is_pointer = type(escapes.flow.program.type_of(next(iter(plan.aliases.bases)))) is Pointer
        if not is_pointer and (stranger := sampler.follow(plan.aliases.bases)):
            plan.obstacle = f"it is mixed with {stranger.name}, which may be anybody's"
            continue
        for lends in (False, True)[: 1 + (len(plan.aliases.bases) <= _MOST_LENDERS and not is_pointer)]:
            liveness = Liveness(escapes.flow, plan.aliases, lends)
            options[plan].append(liveness)
            sampler.add(liveness)
        callees.add(plan.aliases)

    def decide() -> None:
        sites: dict[Operation | None, dict[int, AllocationSite]] = defaultdict(dict)
        for number, site in (it for run in sampler.runs.values() for it in enumerate(run.aliases.sites)):
            sites[site.calls[0] if site.calls else site.op][number] = site
        for plan in options:
            if plan.is_blocked() or not (run := sampler.runs.get(plan.leaks[0].function)):
                continue
            logic = run.logic
            chosen = {n: leak for leak in plan.leaks for n, it in sites[leak.op].items() if _is_for(plan, it)}
            lent = frozenset(number for number, leak in chosen.items() if leak.doubts)
            bits = Sites(logic.any_site(frozenset(chosen)), logic.any_site(lent), logic.false)
            ownership = Ownership(escapes.flow, plan.aliases, run, bits, callees.flag)
            plan.choose(
                *(partial(_frees, ownership, liveness, plan.deallocator) for liveness in options[plan])
            )

    sampler.run((plan.leaks[0].function for plan in options), then=decide)


def _is_for(plan: Plan, site: AllocationSite) -> bool:
    if site.storage is not Storage.HEAP or deallocator_of(site.freed_by) != plan.deallocator:
        return False
    if site.doubt and not any(leak.doubts for leak in plan.leaks):
        return False
    if not (site.calls and site.op):
        return site.value in plan.aliases.bases
    # The callees must return it, and leave it nowhere else.
    made = [(value, None) for op in (*site.calls[1:], site.op) for value in plan.escapes.made_by(op)]
    return not any(base.escapes_through for base in plan.escapes.in_callees(made))


def _frees(ownership: Ownership, liveness: Liveness, deallocator: str) -> Iterator[InsertFree]:
    """Of bases that die together, the oldest is left to free what they share."""
    for point, dying in liveness.deaths.items():
        live = dict.fromkeys(liveness.live_at(point))
        for value in sorted(dying, key=lambda value: value.owner.start if value.owner else 0, reverse=True):
            del live[value]
            if (guard := ownership.may_free(OwnershipQuestion(point, value, tuple(live)))) is not False:
                yield InsertFree(point, value, deallocator, guard)
