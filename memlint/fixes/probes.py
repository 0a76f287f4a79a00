"""Chooses where the analysis is sampled for a family, and which flags are worth a look there."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.dialects.effects import Control
from memlint.fixes.lifetimes import Lifetimes
from memlint.fixes.value_types import type_of
from memlint.fixes.wiring import CHOOSERS, Point, Wiring
from memlint.graphs.functions import Probe
from memlint.ir import Block, Operation, Value

# Of the flags that a family's ops use, only so many of those used nearest to a point are tried there.
_NEARBY = 24


class Probes:
    def __init__(self) -> None:
        self._buffers: dict[Point, dict[Value, None]] = defaultdict(dict)
        self._flags: dict[Point, dict[Value, None]] = defaultdict(dict)
        self._branching: set[Point] = set()

    def add(self, lifetimes: Lifetimes) -> None:
        wiring = lifetimes.wiring
        points = {point: live for point in lifetimes.points() if (live := lifetimes.live_at(point))}
        flags = sorted(_flags_near(wiring, points), key=lambda use: use[0])
        for point, live in points.items():
            self._buffers[point] |= dict.fromkeys(live)
            middle = bisect_left(flags, _offset(point), key=lambda use: use[0])
            nearby = [
                *reversed(flags[max(middle - _NEARBY, 0) : middle]),
                *flags[middle : middle + _NEARBY // 2],
            ]
            self._flags[point] |= {flag: None for _, flag in nearby if wiring.is_in_scope(flag, point)}
            if (op := point.op) and (
                op.successors or (op.regions and wiring.effects(op).control in CHOOSERS)
            ):
                self._branching.add(point)
        for op in lifetimes.family.events:
            if op.results and wiring.callee(op):
                self.add_memrefs(wiring, wiring.before(op).after, op)

    def add_memrefs(self, wiring: Wiring, point: Point, user: Operation) -> None:
        """Those that a call is passed, or a function returns: they may be anybody's."""
        expand = wiring.program.module.expand
        typed = zip(user.operands, user.types[0], strict=False)
        self._buffers[point] |= {value: None for value, type_ in typed if spelling.is_memref(expand(type_))}

    def by_block(self) -> dict[Block, list[Probe]]:
        probes = defaultdict(list)
        for point in sorted(self._buffers, key=lambda point: point.position):
            buffers, flags = list(self._buffers[point]), list(self._flags[point])
            probes[point.block].append(Probe(point.position, buffers, flags, point in self._branching))
        return probes


def _offset(point: Point) -> int:
    block, position, _ = point
    return block.operations[position - 1].end if position else max(block.start, block.region.start)


def _flags_near(wiring: Wiring, points: Collection[Point]) -> Iterator[tuple[int, Value]]:
    """Each with the offset of the op or block that has it."""
    ops = {point.op: None for point in points if point.op}
    for block in dict.fromkeys(point.block for point in points):
        yield from ((_offset(Point(block, 0)) - 1, flag) for flag in _flags_among(wiring, block.arguments))
        ops |= dict.fromkeys(wiring.enclosing(block))
        if len(block.region.blocks) > 1 and (above := wiring.dominators(block.region).immediate.get(block)):
            ops[above.operations[-1]] = None
    yield from ((op.start, flag) for op in ops for flag in _flags_of(wiring, op))


def _flags_of(wiring: Wiring, op: Operation) -> list[Value]:
    effects = wiring.program.effects(op)
    if effects.frees_unless_retained:
        return [*spelling.dealloc_lists(op).conditions, *op.results]
    if effects.control is Control.CALL:
        passed = [value for value, type_ in zip(op.operands, op.types[0], strict=False) if type_ == "i1"]
        return passed + _flags_among(wiring, op.results)
    decides = effects.control is Control.IF or effects.computes is Computes.SELECT
    return [*op.operands[:decides], *(_flags_among(wiring, op.results) if op.regions else ())]


def _flags_among(wiring: Wiring, values: Iterable[Value]) -> list[Value]:
    return [value for value in values if type_of(value, wiring.program) == "i1"]
