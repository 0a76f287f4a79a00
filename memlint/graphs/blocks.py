"""The control-flow graph of a region's blocks, with its order, loops and dominators."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

from memlint.dialects import spelling
from memlint.ir import Block, Operation, Region, Value

if TYPE_CHECKING:
    import networkx as nx


class BlockLoop:
    __slots__ = ("blocks", "body", "has_side_entries", "header", "latches", "parent")

    def __init__(self, header: Block, latches: list[Block]) -> None:
        self.header = header
        # The blocks that branch back to the header.
        self.latches = latches
        # All its blocks, those of inner loops too.
        self.blocks = {header}
        # Its own blocks and inner loops, the header first and each after all that lead to it.
        self.body: list[Block | BlockLoop] = []
        self.parent: BlockLoop | None = None
        self.has_side_entries = False

    @property
    def in_order(self) -> list[Block]:
        return sorted(self.blocks, key=attrgetter("start"))


def successors(block: Block) -> Sequence[Block]:
    return block.operations[-1].successors if block.operations else ()


def passed_to(argument: Value, block: Block, sources: Iterable[Block]) -> list[tuple[Operation, Value]]:
    """Each branch out of the sources that leads to the block, with what it passes for the argument."""
    position = block.arguments.index(argument)
    return [
        (last, values[position])
        for source in sources
        for last in source.operations[-1:]
        if block in last.successors
        for target, values in zip(last.successors, spelling.successor_operands(last), strict=False)
        if target is block and position < len(values)
    ]


class BlockGraph:
    """Get it from `Program.blocks`. Code that is written in order needs no search, and no networkx."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.entry = region.blocks[0]

    def graph(self) -> nx.DiGraph[Block]:
        import networkx as nx

        graph: nx.DiGraph[Block] = nx.DiGraph()
        graph.add_nodes_from(self.region.blocks)
        # Reversed, so that a depth-first order follows the text.
        graph.add_edges_from(
            (block, target) for block in self.region.blocks for target in reversed(successors(block))
        )
        return graph

    @cached_property
    def predecessors(self) -> dict[Block, list[Block]]:
        """One for each edge."""
        found: dict[Block, list[Block]] = {block: [] for block in self.region.blocks}
        for block in self.region.blocks:
            for target in successors(block):
                # In a region that is cut off, the target may be undefined.
                found.setdefault(target, []).append(block)
        return found

    @cached_property
    def goes_forward(self) -> bool:
        seen: set[Block] = set()
        for block in self.region.blocks:
            seen.add(block)
            if not seen.isdisjoint(successors(block)):
                return False
        return True

    @cached_property
    def order(self) -> list[Block]:
        """Each block after those that dominate it. Dead blocks may be left out."""
        if self.goes_forward or self._loops_as_written:
            return self.region.blocks
        import networkx as nx

        return list(nx.dfs_postorder_nodes(self.graph(), self.entry))[::-1]

    @cached_property
    def position(self) -> dict[Block, int]:
        return {block: at for at, block in enumerate(self.order)}

    @cached_property
    def loops(self) -> dict[Block, BlockLoop]:
        """The innermost loop around each block that lies in one."""
        return {} if self.goes_forward else self._loops_as_written or self._loops_in(self.order)

    @cached_property
    def _loops_as_written(self) -> dict[Block, BlockLoop]:
        """Empty unless each block follows one that leads to it, and only latches branch back."""
        reached = {self.entry}
        for block in self.region.blocks:
            if block not in reached:
                return {}
            reached.update(successors(block))
        loops = self._loops_in(self.region.blocks)
        return {} if any(it.has_side_entries for it in loops.values()) else loops

    def _loops_in(self, order: list[Block]) -> dict[Block, BlockLoop]:
        innermost: dict[Block, BlockLoop] = {}
        position, before = {block: at for at, block in enumerate(order)}, self.predecessors
        for header in order:
            start, outer = position[header], innermost.get(header)
            if not (latches := [block for block in before[header] if position.get(block, -1) >= start]):
                continue
            loop = innermost[header] = BlockLoop(header, latches)
            loop.parent, pending = outer, list(latches)
            for block in pending:
                if block in loop.blocks or block not in position:
                    continue
                if position[block] > start and innermost.get(block) is outer:
                    loop.blocks.add(block)
                    innermost[block] = loop
                    pending += before[block]
                else:
                    loop.has_side_entries = True
        return innermost

    @cached_property
    def schedule(self) -> list[Block | BlockLoop]:
        """The outermost blocks and loops, each after all that lead to it."""
        outermost: list[Block | BlockLoop] = []
        loops = self.loops
        for block in self.order:
            loop = loops.get(block)
            if loop and loop.header is block:
                (loop.parent.body if loop.parent else outermost).append(loop)
            (loop.body if loop else outermost).append(block)
        return outermost

    @cached_property
    def dominators(self) -> dict[Block, Block]:
        """The immediate dominator of each live block but the entry."""
        import networkx as nx

        found: dict[Block, Block] = nx.immediate_dominators(self.graph(), self.entry)
        found.pop(self.entry, None)
        return found

    @cached_property
    def spine(self) -> dict[Block, tuple[int, Block]]:
        """For each block, the next from there on that every run passes exactly once, and its number."""
        order = self.order
        position = {block: at for at, block in enumerate(order)}
        # How far the edges lead from each position: ahead, or back to it. An exit passes all by.
        reach = list(range(len(order)))
        for at, block in enumerate(order):
            for goal in [position[it] for it in successors(block)] or [len(order)]:
                first, last = (at, goal) if goal > at else (max(goal - 1, 0), at + 1)
                reach[first] = max(reach[first], last)
        spine = [at for at, furthest in enumerate(accumulate(reach[:-1], max, initial=0)) if furthest <= at]
        spans = pairwise([-1, *spine])
        return {block: (at, order[at]) for after, at in spans for block in order[after + 1 : at + 1]}

    def dominates(self, first: Block, second: Block) -> bool:
        spans = self._dominated
        return first is second or (first in spans and second in spans and spans[second].start in spans[first])

    @cached_property
    def _dominated(self) -> dict[Block, range]:
        """The numbers of the blocks that each dominates, in a preorder of the dominator tree."""
        import networkx as nx

        tree: nx.DiGraph[Block] = nx.DiGraph((above, block) for block, above in self.dominators.items())
        tree.add_node(self.entry)
        order = list(nx.dfs_preorder_nodes(tree, self.entry))
        sizes = dict.fromkeys(order, 1)
        for block in reversed(order[1:]):
            sizes[self.dominators[block]] += sizes[block]
        return {block: range(at, at + sizes[block]) for at, block in enumerate(order)}
