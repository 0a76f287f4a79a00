"""Plans the frees that end leaks: one wherever a base of the buffer dies, if it is the owner."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from memlint.checks.ownership.faults import Fault
from memlint.fixes.planning.control_flow import ControlFlow
from memlint.fixes.planning.escapes import AliasClass, EscapeAnalysis
from memlint.fixes.planning.liveness import Liveness
from memlint.fixes.planning.plans import Plan, deallocator_of
from memlint.fixes.rewrites import InsertFree, Point, Repair
from memlint.unit import Unit

_BLOCKS_A_BASE = 50


@dataclass
class Budget:
    """For how many more bases the analysis may be asked. So many blocks to go through count as one."""

    bases: int

    def spend(self, bases: int, blocks: int) -> bool:
        cost = bases + blocks // _BLOCKS_A_BASE
        self.bases -= cost
        return not cost or self.bases >= 0


def free_leaks(unit: Unit, leaks: list[Fault], unsafe: bool, budget: Budget | None = None) -> list[Repair]:
    plans, undecided = _group(EscapeAnalysis(ControlFlow(unit.program)), leaks) if leaks else [], []
    for plan in plans:
        aliases = plan.aliases
        if not aliases.bases:
            plan.obstacle = "no memref or pointer holds it where it is made"
        elif aliases.escapes_through:
            plan.obstacle = f"{aliases.escapes_through} may refer to it for longer than it can be named"
        elif aliases.assumption and not unsafe:
            plan.obstacle = f"nothing says that {aliases.assumption}, as --unsafe-fixes assumes"
        elif _is_plain(plan):
            if not budget or budget.spend(0, len(plan.last_blocks or plan.home.region.blocks)):
                plan.choose(partial(_plain_frees, plan))
        elif not budget or budget.spend(
            len(aliases.bases), len(aliases.bases) * len(plan.home.region.blocks)
        ):
            undecided.append(plan)
    if undecided:
        from memlint.fixes.planning.guarded import plan_guarded_frees

        plan_guarded_frees(undecided, unit.analysis.freeing)
    return [plan.repair() for plan in plans]


def _group(escapes: EscapeAnalysis, leaks: list[Fault]) -> list[Plan]:
    sources = [escapes.made_by(leak.op, leak.buffer.name) for leak in leaks]
    class_of = {value: aliases for aliases in escapes.around(sources) for value in aliases.bases}
    groups = defaultdict(list)
    for leak, values in zip(leaks, sources, strict=True):
        groups[
            class_of[values[0]] if values else AliasClass(()), deallocator_of(leak.buffer.freed_by)
        ].append(leak)
    return [Plan(escapes, *key, own) for key, own in groups.items()]


def _is_plain(plan: Plan) -> bool:
    """One new buffer has one base, and nothing takes it: it is owned wherever it is."""
    (base, *others), leak, flow = plan.aliases.bases.values(), plan.leaks[0], plan.escapes.flow
    return not (others or base.lives_to_end or flow.callee(leak.op)) and all(
        flow.name_of(op) in leak.borrowers for op in base.consumers
    )


def _plain_frees(plan: Plan) -> list[InsertFree]:
    flow, [base] = plan.escapes.flow, plan.aliases.bases.values()
    home, ops = plan.home, [plan.leaks[0].op, *base.users]
    uses = [flow.within(home.region, flow.before(op)) for op in ops]
    positions = [use.position for use in uses if use and use.block is home]
    # Most buffers of a model live within one block, which is quicker to see than to compute.
    if len(positions) == len(ops) and max(positions) < len(home.operations) - 1:
        points = [Point(home, max(positions) + 1)]
    else:
        points = list(Liveness(flow, plan.aliases, last_blocks=plan.last_blocks).deaths)
    return [InsertFree(point, base.value, plan.deallocator) for point in points]
