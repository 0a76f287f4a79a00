"""The points between ops, the edges that pass values from one to another, and where a value can be named."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.dialects.effects import PARENT, Control
from memlint.dialects.tables import current_name
from memlint.fixes.conventions import JUMPS, YIELDS, Conventions
from memlint.fixes.rewrites import Point, Target, values_of
from memlint.graphs.functions import Program
from memlint.graphs.regions import passed_values, region_graph
from memlint.graphs.search import postorder
from memlint.ir import Block, Operation, Region, Value
from memlint.ir.functions import Function
from memlint.ir.layout import is_memref

# Ops that run just one of their regions, once.
CHOOSERS = (Control.IF, Control.AFFINE_IF, Control.SWITCH)


class NoFixError(Exception):
    """No edit is known that is certain to be right. The message completes "not fixed, because"."""


class SourceEdge(NamedTuple):
    source: Point
    # They become the last of the target's values.
    values: Sequence[Value | None]
    target: Target

    def pairs(self) -> Iterator[tuple[Value | None, Value]]:
        return zip(reversed(self.values), reversed(values_of(self.target)), strict=False)


def results_of(op: Operation) -> Sequence[Value]:
    """Of a call, or an op that yields. MLIR lets them go unnamed; those get a name if a fix needs one."""
    if not op.results:
        op.results = [Value("", op) for _ in spelling.signature(op).results]
    return op.results


def check_can_split(point: Point) -> None:
    op = point.op if point.way is not None else None
    if op and not (current_name(op.name) in JUMPS or op.name in YIELDS):
        raise NoFixError(f"nothing can be added on the ways out of {op.name}")


class SourceFlow:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.effects = program.behaviour
        self.conventions = Conventions(program)
        self._bodies = {function.body for function in program.functions}
        self._points: dict[Operation, Point] = {}
        self._incoming: dict[Target, list[SourceEdge]] = defaultdict(list)
        self._outgoing: dict[Point, list[SourceEdge]] = defaultdict(list)
        self._connected: set[Operation | Region] = set()

    def is_call(self, op: Operation) -> bool:
        return self.program.effects(op).control is Control.CALL

    def callee(self, op: Operation) -> Function | None:
        return self.program.callee(op) if self.is_call(op) else None

    def name_of(self, op: Operation) -> str:
        """That of its callee, if it names one."""
        return f"@{symbol}" if self.is_call(op) and (symbol := spelling.symbol(op)) else op.name

    # Points

    def before(self, op: Operation) -> Point:
        if op not in self._points:
            self._points |= {other: Point(op.block, at) for at, other in enumerate(op.block.operations)}
        return self._points[op]

    def definition(self, value: Value) -> Point:
        """The first point at which the value exists."""
        assert value.owner
        return Point(value.owner, 0) if isinstance(value.owner, Block) else self.before(value.owner).after

    def end(self, block: Block) -> Point:
        """Before the terminator, whether it is written or not."""
        count = len(block.operations)
        return Point(block, count - 1 if count and self._is_terminator(block.operations[-1]) else count)

    def _is_terminator(self, last: Operation) -> bool:
        effects = self.program.effects(last)
        if last.successors or effects.control in (Control.YIELD, Control.STOP):
            return True
        if last.regions or last.results:
            return False
        owner = last.parent
        implies_one = not owner or self.program.effects(owner).control not in (None, Control.FUNCTION)
        return effects.control is Control.IF or (effects.unknown and not implies_one)

    def exits(self, region: Region) -> list[Point]:
        """Where control leaves the region."""
        return [
            end
            for end in map(self.end, region.blocks)
            if not (end.op and (end.op.successors or self.program.effects(end.op).control is Control.STOP))
        ]

    def owner(self, block: Block) -> Operation | None:
        """The op around the block, unless that is its function."""
        return None if block.region in self._bodies else block.region.owner

    def enclosing(self, block: Block) -> Iterator[Operation]:
        while op := self.owner(block):
            yield op
            block = op.block

    def within(self, region: Region, point: Point) -> Point | None:
        """The point itself, or the one before the op of the region that it lies in."""
        while point.block.region is not region:
            if not (op := self.owner(point.block)):
                return None
            point = self.before(op)
        return point

    def is_in_scope(self, value: Value, point: Point) -> bool:
        if not (value.owner and (here := self.within((born := self.definition(value)).block.region, point))):
            return False
        if here.block is born.block:
            return born.position <= here.position
        return self.program.blocks(born.block.region).dominates(born.block, here.block)

    # Edges

    def incoming(self, target: Target) -> list[SourceEdge]:
        if isinstance(target, Operation):
            self._connect_regions(target)
        elif target is not target.region.blocks[0]:
            self._connect_blocks(target.region)
        elif owner := self.owner(target):
            self._connect_regions(owner)
        return self._incoming.get(target, [])

    def outgoing(self, op: Operation) -> list[SourceEdge]:
        if op.successors:
            self._connect_blocks(op.block.region)
        elif op.regions:
            self._connect_regions(op)
        elif op is op.block.operations[-1] and (owner := self.owner(op.block)):
            self._connect_regions(owner)
        return self._outgoing.get(self.before(op), [])

    def origins(self, values: Iterable[Value]) -> Iterator[Value]:
        """What the values come from, through edges, selects, calls and views of memrefs."""
        return filterfalse(self._sources, postorder(values, self._sources))

    def _sources(self, value: Value) -> Sequence[Value]:
        if not (op := value.owner):
            return ()
        if isinstance(op, Block) or op.regions:
            passed = [old for edge in self.incoming(op) for old, new in edge.pairs() if new is value]
            return list(filter(None, passed)) if all(passed) else ()
        effects, memrefs = self.effects(op), [it for it in op.operands if is_memref(self.program.type_of(it))]
        if callee := self.callee(op):
            at, ends = op.results.index(value), self.exits(callee.body)
            return [*memrefs, *(it for end in ends if end.op for it in end.op.operands[at : at + 1])]
        if effects.computes is Computes.SELECT:
            return op.operands[1:]
        return memrefs if effects.aliases and is_memref(self.program.type_of(value)) else ()

    def leading_to(self, blocks: Iterable[Block], barrier: Block) -> dict[Block, None]:
        """The blocks, and those of their region that reach them without passing through the barrier."""
        found = dict.fromkeys(blocks)
        pending = [block for block in found if block is not barrier]
        while pending:
            for (block, *_), _, _ in self.incoming(pending.pop()):
                if block not in found and block is not barrier and block.region is barrier.region:
                    found[block] = None
                    pending.append(block)
        return found

    def _connect(self, source: Point, values: Sequence[Value | None], target: Target) -> None:
        edge = SourceEdge(source, values, target)
        self._incoming[target].append(edge)
        self._outgoing[source.before].append(edge)

    def _connect_blocks(self, region: Region) -> None:
        if region not in self._connected:
            self._connected.add(region)
            for branch in (op for block in region.blocks for op in block.operations[-1:] if op.successors):
                passed = zip(spelling.successor_operands(branch), branch.successors, strict=False)
                for way, (values, block) in enumerate(passed):
                    self._connect(self.before(branch)._replace(way=way), values, block)

    def _connect_regions(self, op: Operation) -> None:
        if op in self._connected:
            return
        self._connected.add(op)
        effects = self.effects(op)
        present = {index: region for index, region in enumerate(op.regions) if not region.is_empty}
        if (graph := region_graph(op, effects)) and effects.yields:
            results_of(op)
        for start, goal in graph:
            target = present[goal].blocks[0] if goal in present else op
            if start == PARENT:
                skips = goal != PARENT and goal not in present
                way = goal if skips and effects.control in CHOOSERS else None
                passed = passed_values(op, effects, self.program.type_of)
                self._connect(self.before(op)._replace(way=way), passed, target)
            for end in self.exits(present[start]) if start in present else ():
                self._connect(end, end.op.operands if end.op and effects.yields else (), target)
