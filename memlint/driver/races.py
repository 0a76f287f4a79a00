"""What the check of races needs to know of ops, and the count of the regions that it has looked at."""

from collections.abc import Container

from memlint.checks.accesses.faults import Reason, Tally
from memlint.checks.races.faults import Starts
from memlint.checks.races.log import Races
from memlint.core.accesses import IDS, Gives
from memlint.core.graph import Parallel
from memlint.core.steps import Storage
from memlint.core.threads import Runs
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.indexing import Moves, Narrows
from memlint.graphs.functions import Program
from memlint.graphs.names import display_name
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import Box, MemRef, Pointer, Tensor, is_scalar
from memlint.lower.grids import questions
from memlint.lower.loops import parallelism


class Threading:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.private_to = program.private_to

    def regions(self, function: Function) -> list[Operation]:
        """The ops that run something on memory beside something else."""
        # Loops that read alike may differ in the ops around them.
        groups = (ops for ops in self.program.notable_ops(function) if ops[0].regions or self.starts(ops[0]))
        started = (op for ops in groups for op in ops if self.starts(op) not in (None, Starts.KERNEL))
        return [op for op in started if any(map(self._may_touch, (op, *op.walk())))]

    def _may_touch(self, op: Operation) -> bool:
        effects = self.program.effects(op)
        is_used = effects.reads or effects.writes or effects.indexing.access
        return effects.control is Control.CALL or bool(is_used and any(map(self.is_memory, op.operands)))

    def starts(self, op: Operation) -> Starts | None:
        effects = self.program.effects(op)
        how = effects.concurrency
        if effects.control is Control.FUNCTION:
            return Starts.KERNEL
        if how.launches or effects.indexing.narrows is Narrows.GRID:
            return Starts.LAUNCH
        if not {Runs.THREADS, Runs.TEAMS, Runs.UNKNOWN}.isdisjoint(how.runs):
            return Starts.TEAM
        if effects.control in (Control.PARALLEL, Control.FOR) and parallelism(self.program, op, 0):
            return Starts.LOOP
        if effects.indexing.narrows is Narrows.CONCURRENT:
            return Starts.COMMANDS
        is_task = (effects.token and op.results) or (effects.lingers and (effects.queued or effects.signals))
        return Starts.TASK if is_task and not (effects.allocates or effects.frees) else None

    def name(self, value: Value) -> str:
        return display_name(self.program, value)

    def is_memory(self, value: Value) -> bool:
        type_ = self.program.type_of(value)
        element = type_.element if isinstance(type_, Tensor) else type_
        return not is_scalar(element) and not (element and element.text.endswith(_VALUES))

    def is_on_stack(self, op: Operation) -> bool:
        effects = self.program.effects(op)
        return bool(effects.allocates) and effects.storage is Storage.STACK

    def stores_address(self, op: Operation) -> bool:
        effects, first = self.program.effects(op), op.operands[0]
        is_address = isinstance(self.program.type_of(first), MemRef | Pointer | Box)
        return effects.reallocates or (effects.stores and is_address)

    def is_collective(self, op: Operation) -> bool:
        return self.program.effects(op).concurrency.collective

    def store_alike(self, one: Operation, other: Operation, region: Operation, level: Parallel) -> bool:
        """Both store one value, or make one copy, that is the same in all trips or threads."""
        if one.regions or other.regions:
            return False
        x, y = (it.operands[0] for it in (one, other))
        if self.program.type_of(x) and self.is_memory(x):
            return one is other and self._are_uniform([*one.operands], one, region, level)
        heads = {
            it.owner.head if isinstance(it.owner, Operation) and not it.owner.operands else it
            for it in (x, y)
        }
        return len(heads) == 1 and self._are_uniform([x], one, region, level)

    def _are_uniform(self, values: list[Value], user: Operation, region: Operation, level: Parallel) -> bool:
        program, its = self.program, self.program.effects(region)
        kernel = program.kernel(region) if its.concurrency.launches else None
        around = (kernel and kernel.op) or region
        ids = (Gives.BLOCK_ID, Gives.GLOBAL_ID) if level is Parallel.BLOCKS else IDS[1:]
        grid = spelling.launch_dimensions(region) if its.indexing.narrows is Narrows.GRID else []
        others = grid[3:] if level is Parallel.BLOCKS else grid[:3]
        seen = {*(it.size for it in grid), *(it.position for it in others)}
        for value in (it for it in values if it not in seen):
            seen.add(value)
            op = value.defining_op
            is_given = op is around and self.starts(around) is Starts.KERNEL
            if not op or (_lies_in(user, around) and (is_given or not _lies_in(op, around))):
                continue
            effects = program.effects(op)
            if effects.concurrency.collective and level is Parallel.THREADS:
                continue
            is_plain = effects.pure or effects.loads or effects.indexing.access is Moves.LOAD
            if (
                op.regions
                or effects.indexing.gives in ids
                or not (is_plain or (effects.unknown and op.operands))
            ):
                return False
            values += op.operands
        return True


def _lies_in(op: Operation, around: Operation) -> bool:
    return around.start <= op.start < around.end


# Types that hold no memory.
_VALUES = ("token", 'Op">')


def count_regions(
    threading: Threading,
    races: Races,
    regions: dict[Function, list[Operation]],
    walked: Container[Function],
    launched: Container[Function],
) -> Tally:
    tally, program = Tally(), threading.program
    verdicts: dict[Operation, Reason | None] = {}
    for function, ops in regions.items():
        is_alone = function not in launched and (program.launches(function) or questions(program, function))
        for op in (*ops, *([function.op] if function.op and is_alone else ())):
            is_lost = program.effects(op).concurrency.launches and program.kernel(op) not in walked
            why = "unknown-call" if is_lost else "" if function in walked else "too-complex"
            verdicts[op] = Reason(why, None) if why else None
    for op, reason in (verdicts | races.undecided | dict.fromkeys(races.faulty)).items():
        if op in races.faulty:
            tally.faulty += 1
        elif reason:
            tally.undecided[op] = reason
        else:
            tally.proved += 1
    return tally
