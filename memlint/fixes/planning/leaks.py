"""Plans the frees that end leaks: one wherever a holder of the buffer dies, if it is the owner."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from memlint.checks.ownership.faults import Fault
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.fixes.planning.control_flow import ControlFlow
from memlint.fixes.planning.liveness import Liveness
from memlint.fixes.planning.plans import Plan, deallocator_of
from memlint.fixes.planning.webs import Web, Webs
from memlint.fixes.rewrites import InsertFree, Point, Repair
from memlint.unit import Unit

_BLOCKS_A_HOLDER = 50


@dataclass
class Budget:
    """For how many more holders the analysis may be asked. So many blocks to go through count as one."""

    holders: int

    def spend(self, holders: int, blocks: int) -> bool:
        cost = holders + blocks // _BLOCKS_A_HOLDER
        self.holders -= cost
        return not cost or self.holders >= 0


def free_leaks(unit: Unit, leaks: list[Fault], unsafe: bool, budget: Budget | None = None) -> list[Repair]:
    plans, undecided = _group(Webs(ControlFlow(unit.program)), leaks) if leaks else [], []
    for plan in plans:
        web = plan.web
        if not web.holders:
            plan.obstacle = "no memref or pointer holds it where it is made"
        elif web.outlived_by:
            plan.obstacle = f"{web.outlived_by} may refer to it for longer than it can be named"
        elif web.deferrer and not unsafe:
            plan.obstacle = f"{web.deferrer} may go on using it; --unsafe-fixes assumes that it does not"
        elif _is_plain(plan):
            if not budget or budget.spend(0, len(plan.last_blocks or plan.home.region.blocks)):
                plan.choose(partial(_plain_frees, plan))
        elif not budget or budget.spend(len(web.holders), len(web.holders) * len(plan.home.region.blocks)):
            undecided.append(plan)
    if undecided:
        from memlint.fixes.planning.guarded import plan_guarded_frees

        plan_guarded_frees(undecided, unit.analysis.freeing)
    return [plan.repair() for plan in plans]


def _group(webs: Webs, leaks: list[Fault]) -> list[Plan]:
    sources = [webs.made_by(leak.op, leak.buffer.name) for leak in leaks]
    web_of = {value: web for web in webs.around(sources) for value in web.holders}
    groups = defaultdict(list)
    for leak, values in zip(leaks, sources, strict=True):
        groups[web_of[values[0]] if values else Web(()), deallocator_of(leak.buffer.freed_by)].append(leak)
    return [Plan(webs, *key, own) for key, own in groups.items()]


def _is_plain(plan: Plan) -> bool:
    """One new buffer has one holder, and nothing takes it: it is owned wherever it is."""
    (holder, *others), leak, flow = plan.web.holders.values(), plan.leaks[0], plan.webs.flow
    return not (others or holder.is_pinned or flow.callee(leak.op)) and all(
        flow.effects(op).control is Control.CALL and "@" + spelling.symbol(op) in leak.borrowers
        for op in holder.takers
    )


def _plain_frees(plan: Plan) -> list[InsertFree]:
    flow, [holder] = plan.webs.flow, plan.web.holders.values()
    home, ops = plan.home, [plan.leaks[0].op, *holder.users]
    uses = [flow.within(home.region, flow.before(op)) for op in ops]
    positions = [use.position for use in uses if use and use.block is home]
    # Most buffers of a model live within one block, which is quicker to see than to compute.
    if len(positions) == len(ops) and max(positions) < len(home.operations) - 1:
        points = [Point(home, max(positions) + 1)]
    else:
        points = list(Liveness(flow, plan.web, last_blocks=plan.last_blocks).deaths)
    return [InsertFree(point, holder.value, plan.deallocator) for point in points]
