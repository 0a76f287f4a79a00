"""Runs the analysis once more, to sample its state at the points that bear on some alias classes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from operator import itemgetter

from memlint.checks.ownership.run import Run
from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.keys import ALL
from memlint.driver.module import inspect
from memlint.fixes.planning.control_flow import CHOOSERS, SourceFlow
from memlint.fixes.planning.liveness import Liveness
from memlint.fixes.rewrites import Point
from memlint.graphs.functions import Probe, Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import MemRef, is_flag, is_scalar

# Of the flags that an alias class's ops use, only so many of those used nearest to a point are tried there.
_NEARBY = 24


class Sampler:
    def __init__(self, flow: SourceFlow) -> None:
        self.flow = flow
        self.program = flow.program
        # Only of functions that could be analysed within the budget.
        self.runs: dict[Function, Run] = {}
        self._buffers: dict[Point, dict[Value, None]] = defaultdict(dict)
        self._flags: dict[Point, dict[Value, None]] = defaultdict(dict)
        self._probed = Program(self.program.module, self.program.text, self.program.tables)
        # The analysis would take poison for zero, and so for a flag that is false.
        for op in filter(self._is_poison, self.program.samples):
            self._probed.known_effects[op.head] = Effects(pure=True)
        self._is_defined = cache(
            lambda flag: not any(self._is_poison(it.owner) for it in flow.origins([flag]))
        )

    def follow(self, values: Iterable[Value]) -> Value | None:
        """Gives a value that they come from and that the analysis cannot follow, if there is one.

        A guard is only right about the buffers that the analysis follows. So a memref that is made of
        nothing, such as `ub.poison`, becomes a buffer that must not be freed.
        """
        for value in self.flow.origins(values):
            if not isinstance(op := value.owner, Operation):
                if not op or self.flow.owner(op) or op is not op.region.blocks[0]:
                    return value
            elif not ((effects := self.flow.effects(op)).allocates or effects.control is Control.CALL):
                types = map(self.program.type_of, op.operands)
                if self.flow.is_call(op) or op.regions or not all(map(is_scalar, types)):
                    return value
                self._probed.known_effects[op.head] = Effects(ALL, Storage.BORROWED, form=effects.form)
        return None

    def _is_poison(self, op: object) -> bool:
        return isinstance(op, Operation) and self.flow.effects(op).computes is Computes.POISON

    def add(self, liveness: Liveness) -> None:
        flow = self.flow
        points = {point: live for point in liveness.points() if (live := liveness.live_at(point))}
        flags = sorted((it for it in self._flags_near(points) if self._is_defined(it[1])), key=itemgetter(0))
        for point, live in points.items():
            self._buffers[point] |= dict.fromkeys(live)
            middle = bisect_left(flags, _offset(point), key=itemgetter(0))
            nearby = flags[max(middle - _NEARBY, 0) : middle][::-1] + flags[middle : middle + _NEARBY // 2]
            self._flags[point] |= {flag: None for _, flag in nearby if flow.is_in_scope(flag, point)}
        for op in liveness.aliases.events:
            if op.results and flow.callee(op):
                self.add_operands(flow.before(op).after, op)

    def add_operands(self, point: Point, user: Operation) -> None:
        """The memrefs that a call is passed, or a function returns: they may be anybody's."""
        self._buffers[point] |= {it: None for it in user.operands if type(self.program.type_of(it)) is MemRef}

    def run(self, functions: Iterable[Function], then: Callable[[], None]) -> None:
        """The runs' diagrams may be used only within `then`."""
        needed = {function.body: function for function in self.program.calls.with_callees(functions)}
        probed = self._probed
        probed.functions = [function for function in probed.functions if function.body in needed]
        for point in sorted(self._buffers, key=lambda point: point.position):
            op = point.op
            branches = op and (op.successors or (op.regions and self.flow.effects(op).control in CHOOSERS))
            probe = Probe(
                point.position, list(self._buffers[point]), list(self._flags[point]), bool(branches)
            )
            probed.probes.setdefault(point.block, []).append(probe)

        def read(runs: dict[Function, Run]) -> None:
            self.runs = {needed[it.body]: run for it, run in runs.items() if it.body in needed}
            then()

        inspect(probed, read)

    def _flags_near(self, points: Collection[Point]) -> Iterator[tuple[int, Value]]:
        """Each with the offset of the op or block that has it."""
        ops = {point.op: None for point in points if point.op}
        for block in dict.fromkeys(point.block for point in points):
            yield from ((_offset(Point(block, 0)) - 1, flag) for flag in self._flags_among(block.arguments))
            ops |= dict.fromkeys(self.flow.enclosing(block))
            if len(block.region.blocks) > 1 and (
                above := self.program.blocks(block.region).dominators.get(block)
            ):
                ops[above.operations[-1]] = None
        yield from ((op.start, flag) for op in ops for flag in self._flags_of(op))

    def _flags_of(self, op: Operation) -> list[Value]:
        effects = self.program.effects(op)
        if effects.frees_unless_retained:
            return [*spelling.dealloc_lists(op).conditions, *op.results]
        if effects.control is Control.CALL:
            return self._flags_among([*op.operands, *op.results])
        decides = effects.control is Control.IF or effects.computes is Computes.SELECT
        return [*op.operands[:decides], *self._flags_among(op.results if op.regions else ())]

    def _flags_among(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in values if is_flag(self.program.type_of(value))]


def _offset(point: Point) -> int:
    block, position, _ = point
    return block.operations[position - 1].end if position else max(block.start, block.region.start)
