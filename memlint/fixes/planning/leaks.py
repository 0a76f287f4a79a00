"""Plans the frees that end leaks: one wherever a base of the buffer dies, if it is the owner."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from memlint.checks.ownership.faults import Fault
from memlint.fixes.planning.control_flow import SourceFlow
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

    def spend(self, bases: int, blocks: int, is_plain: bool) -> bool:
        cost = bases * (not is_plain) + bases * blocks // _BLOCKS_A_BASE
        self.bases -= cost
        return not cost or self.bases >= 0


def free_leaks(unit: Unit, leaks: list[Fault], unsafe: bool, budget: Budget | None = None) -> list[Repair]:
    plans, undecided = _group(EscapeAnalysis(SourceFlow(unit.program)), leaks, unsafe) if leaks else [], []
    for plan in plans:
        aliases = plan.aliases
        if plan.is_blocked():
            continue
        if (is_plain := _is_plain(plan)) and (point := _after_all_uses(plan)):
            plan.choose(partial(_plain_frees, plan, [point]))
        elif budget and not budget.spend(
            len(aliases.bases), len(plan.leaks[0].op.block.region.blocks), is_plain
        ):
            continue
        elif is_plain:
            plan.choose(partial(_plain_frees, plan, Liveness(plan.escapes.flow, aliases).deaths))
        else:
            undecided.append(plan)
    if undecided:
        from memlint.fixes.planning.guarded import plan_guarded_frees

        plan_guarded_frees(undecided, unit.analysis.freeing)
    return [plan.repair() for plan in plans]


def _group(escapes: EscapeAnalysis, leaks: list[Fault], unsafe: bool) -> list[Plan]:
    sources = [escapes.made_by(leak.op, leak.buffer.name) for leak in leaks]
    class_of = {value: aliases for aliases in escapes.around(sources) for value in aliases.bases}
    groups = defaultdict(list)
    for leak, values in zip(leaks, sources, strict=True):
        aliases = class_of[values[0]] if values else AliasClass(())
        groups[aliases, deallocator_of(leak.buffer.freed_by)].append(leak)
    return [Plan(escapes, *key, own, unsafe) for key, own in groups.items()]


def _is_plain(plan: Plan) -> bool:
    """One new buffer has one base, and nothing takes it: it is owned wherever it is."""
    (base, *others), leak, flow = plan.aliases.bases.values(), plan.leaks[0], plan.escapes.flow
    return not (others or base.lives_to_end or flow.callee(leak.op)) and all(
        flow.effects(op).stores or flow.name_of(op) in leak.borrowers for op in base.consumers
    )


def _after_all_uses(plan: Plan) -> Point | None:
    """A point that all runs from the allocation pass once. Liveness may go through thousands of blocks."""
    flow, home, [base] = plan.escapes.flow, plan.leaks[0].op.block, plan.aliases.bases.values()
    ops = [plan.leaks[0].op, *base.users]
    uses = [use for op in ops if (use := flow.within(home.region, flow.before(op)))]
    if len(uses) < len(ops):
        return None
    last = home
    if any(use.block is not home for use in uses):
        spine = flow.program.blocks(home.region).spine
        if not (home in spine and spine[home][1] is home and all(use.block in spine for use in uses)):
            return None
        _, last = max(spine[use.block] for use in uses)
    position = max((use.position + 1 for use in uses if use.block is last), default=0)
    return Point(last, position) if position < len(last.operations) else None


def _plain_frees(plan: Plan, points: Iterable[Point]) -> list[InsertFree]:
    [value] = plan.aliases.bases
    return [InsertFree(point, value, plan.deallocator) for point in points]
