"""A function as an editor sees it: who uses a value, where it is handed on, and where it can be named."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.dialects.effects import PARENT, Control, Effects
from memlint.fixes.names import Names
from memlint.graphs.functions import Function, Program
from memlint.graphs.regions import passed_values, region_graph
from memlint.ir import Block, Operation, Region, Value

# What receives values: a block as its arguments, or an op as its results.
Target = Block | Operation


class NoFixError(Exception):
    """No edit is known that is certain to be right. The message completes "not fixed, because"."""


class Point(NamedTuple):
    """Just before the op at a position or, with a `way`, on one of the ways out of that op."""

    block: Block
    position: int
    way: int | None = None

    @property
    def op(self) -> Operation | None:
        return self.block.operations[self.position] if self.position < len(self.block.operations) else None

    @property
    def before(self) -> "Point":
        return Point(self.block, self.position)

    @property
    def after(self) -> "Point":
        return Point(self.block, self.position + 1)


class Handover(NamedTuple):
    source: Point
    # They become the last of the target's values.
    values: Sequence[Value | None]
    target: Target

    def pairs(self) -> Iterator[tuple[Value | None, Value]]:
        return zip(reversed(self.values), reversed(values_of(self.target)), strict=False)


def values_of(target: Target) -> Sequence[Value]:
    return target.arguments if isinstance(target, Block) else target.results


class Wiring:
    def __init__(self, program: Program, function: Function, names: Names) -> None:
        self.program = program
        self.function = function
        self.users: dict[Value, list[Operation]] = defaultdict(list)
        self.positions: dict[Operation, int] = {}
        self._incoming: dict[Target, list[Handover]] = defaultdict(list)
        self._outgoing: dict[Point, list[Handover]] = defaultdict(list)
        self._connected: set[Operation | Region] = set()
        self._dominators: dict[Region, _Dominators] = {}
        pending = [function.body]
        while pending:
            for block in pending.pop().blocks:
                for position, op in enumerate(block.operations):
                    self.positions[op] = position
                    pending += op.regions
                    if not op.results and (op.regions or op.head.symbols or op.head.generic):
                        self._name_results(op, names)
                    for operand in op.operands:
                        self.users[operand].append(op)

    def _name_results(self, op: Operation, names: Names) -> None:
        effects = self.program.effects(op)
        if effects.control is Control.CALL or (effects.yields and region_graph(op, effects)):
            names.name_results(op)

    def effects(self, op: Operation) -> Effects:
        return self.program.behaviour(op)

    def callee(self, op: Operation) -> Function | None:
        return self.program.callee(op) if self.program.effects(op).control is Control.CALL else None

    # Points

    def before(self, op: Operation) -> Point:
        return Point(op.block, self.positions[op])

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
        ends = map(self.end, region.blocks)
        return [
            end
            for end in ends
            if not (end.op and (end.op.successors or self.program.effects(end.op).control is Control.STOP))
        ]

    def enclosing(self, block: Block) -> Iterator[Operation]:
        """The ops around a block, from the innermost, as far as the function."""
        while block.region is not self.function.body and (op := block.region.owner):
            yield op
            block = op.block

    def within(self, region: Region, point: Point) -> Point | None:
        """The point itself, or the one before the op of the region that it lies in."""
        while point.block.region is not region:
            if point.block.region is self.function.body or not (op := point.block.region.owner):
                return None
            point = self.before(op)
        return point

    def is_in_scope(self, value: Value, point: Point) -> bool:
        if not value.owner or (isinstance(value.owner, Operation) and value.owner not in self.positions):
            return False
        born = self.definition(value)
        if not (here := self.within(born.block.region, point)):
            return False
        if here.block is born.block:
            return born.position <= here.position
        return self.dominators(born.block.region).dominates(born.block, here.block)

    def dominators(self, region: Region) -> "_Dominators":
        if region not in self._dominators:
            self._dominators[region] = _Dominators(region)
        return self._dominators[region]

    # Handovers

    def incoming(self, target: Target) -> list[Handover]:
        if isinstance(target, Operation):
            self._connect_regions(target)
        elif target is not target.region.blocks[0]:
            self._connect_blocks(target.region)
        elif target.region is not self.function.body and target.region.owner:
            self._connect_regions(target.region.owner)
        return self._incoming.get(target, [])

    def outgoing(self, op: Operation) -> list[Handover]:
        if op.successors:
            self._connect_blocks(op.block.region)
        elif op.regions:
            self._connect_regions(op)
        elif op is op.block.operations[-1] and (owner := next(self.enclosing(op.block), None)):
            self._connect_regions(owner)
        else:
            return []
        return self._outgoing.get(self.before(op), [])

    def _connect(self, source: Point, values: Sequence[Value | None], target: Target) -> None:
        handover = Handover(source, values, target)
        self._incoming[target].append(handover)
        self._outgoing[source.before].append(handover)

    def _connect_blocks(self, region: Region) -> None:
        if region not in self._connected:
            self._connected.add(region)
            for branch in (op for block in region.blocks for op in block.operations[-1:]):
                for way, (block, values) in enumerate(successor_operands(branch)):
                    self._connect(self.before(branch)._replace(way=way), values, block)

    def _connect_regions(self, op: Operation) -> None:
        if op in self._connected:
            return
        self._connected.add(op)
        effects = self.effects(op)
        present = {index: region for index, region in enumerate(op.regions) if not region.is_empty}
        for start, goal in region_graph(op, effects):
            target = present[goal].blocks[0] if goal in present else op
            if start == PARENT:
                skips = goal != PARENT and goal not in present
                way = goal if skips and effects.control in CHOOSERS else None
                self._connect(self.before(op)._replace(way=way), passed_values(op, effects), target)
            for end in self.exits(present[start]) if start in present else ():
                self._connect(end, end.op.operands if end.op and effects.yields else (), target)


# Ops that run just one of their regions, once.
CHOOSERS = (Control.IF, Control.AFFINE_IF, Control.SWITCH)


def successor_operands(branch: Operation) -> Iterator[tuple[Block, list[Value]]]:
    taken = len(branch.operands) - sum(len(block.arguments) for block in branch.successors)
    for block in branch.successors:
        yield block, branch.operands[taken : taken + len(block.arguments)]
        taken += len(block.arguments)


class _Dominators:
    def __init__(self, region: Region) -> None:
        import networkx as nx

        entry = region.blocks[0]
        edges = [(b, s) for b in region.blocks for op in b.operations[-1:] for s in op.successors]
        graph: nx.DiGraph[Block] = nx.DiGraph(edges)
        graph.add_node(entry)
        nearest = nx.immediate_dominators(graph, entry)
        self.immediate: dict[Block, Block] = {b: above for b, above in nearest.items() if b is not entry}
        tree: nx.DiGraph[Block] = nx.DiGraph((above, block) for block, above in self.immediate.items())
        tree.add_node(entry)
        self._entered = {block: time for time, block in enumerate(nx.dfs_preorder_nodes(tree, entry))}
        self._left = {block: time for time, block in enumerate(nx.dfs_postorder_nodes(tree, entry))}

    def dominates(self, first: Block, second: Block) -> bool:
        entered, left = self._entered, self._left
        is_reached = first in entered and second in entered
        return is_reached and entered[first] <= entered[second] and left[first] >= left[second]
