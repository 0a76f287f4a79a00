"""How control and values move among the regions of an op."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from memlint.dialects.effects import PARENT, Control, Effects, Passes
from memlint.ir import Operation, Value
from memlint.ir.types import Type, is_scalar

Graph = tuple[tuple[int, int], ...]

ONCE: Graph = ((PARENT, 0), (0, PARENT))
WHILE: Graph = (*ONCE, (0, 1), (1, 0))


def region_graph(op: Operation, effects: Effects) -> Graph:
    """How control moves among the op's regions; empty if that is not known for all of them."""
    if effects.control is Control.SWITCH:
        return tuple(edge for index in range(len(op.regions)) for edge in ((PARENT, index), (index, PARENT)))
    graph = effects.regions
    unnamed = op.regions[_last_region(graph) + 1 :] if graph else ()
    return graph if not unnamed or all(region.is_empty for region in unnamed) else ()


@cache
def _last_region(graph: Graph) -> int:
    return max(map(max, graph))


class RegionOrder(NamedTuple):
    # Each region that can run, after those that lead to it other than around a loop.
    regions: list[int]
    # Those at which a loop begins.
    headers: set[int]


@cache
def region_order(graph: Graph) -> RegionOrder:
    """Regions that only lead forward, or to themselves, are ordered without loading networkx."""
    edges = [(source, target) for source, target in graph if target != PARENT]
    if all(source <= target for source, target in edges):
        order = sorted({target for _, target in edges})
    else:
        import networkx as nx

        digraph: nx.DiGraph[int] = nx.DiGraph(sorted(edges, reverse=True))
        digraph.add_node(PARENT)
        order = list(nx.dfs_postorder_nodes(digraph, PARENT))[-2::-1]
    position = {region: at for at, region in enumerate(order)}
    backward = (edge for edge in edges if edge[0] in position and position[edge[1]] <= position[edge[0]])
    return RegionOrder(order, {target for _, target in backward})


def passed_values(
    op: Operation, effects: Effects, type_of: Callable[[Value], Type | None] = lambda _: None
) -> Sequence[Value | None]:
    """What becomes the last arguments of the first region to run."""
    if effects.passes is Passes.BUFFERS:
        arguments = op.regions[0].blocks[0].arguments
        aligned = (
            dict(zip(reversed(arguments), reversed(op.operands), strict=False)) if op.head.generic else {}
        )
        return [a.initial or (None if is_scalar(type_of(a)) else aligned.get(a)) for a in arguments]
    count = {Passes.ALL: len(op.operands), Passes.RESULTS: len(op.results), None: 0}[effects.passes]
    return op.operands[max(len(op.operands) - count, 0) :]
