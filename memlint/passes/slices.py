"""Finds the branches and terms that decide whether some nodes run, and what some terms are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from memlint.core.graph import Edge, Kind, Loop, Node, Schedule, Term


class Slice(NamedTuple):
    # The nodes whose branches are in it, with their conditions.
    branches: dict[Node, None]
    terms: dict[Term, None]
    # Those that were asked about, the branches, and the nodes whose edges choose among the terms.
    nodes: dict[Node, None]


class Slicer:
    def __init__(self, schedule: Schedule) -> None:
        self._governors = _control_dependence(list(_in_order(schedule)))

    def slice(self, nodes: Iterable[Node], terms: Iterable[Term], depth: int) -> Slice:
        """At a depth of one, it has the branches that govern them directly. At two, also theirs."""
        found, places = Slice({}, {}, {}), list(nodes)
        choosers = _add_terms(list(terms), found.terms)
        for _ in range(depth):
            places += choosers
            found.nodes.update(dict.fromkeys(places))
            branches = [*choosers, *(it for node in places for it in self._governors[node])]
            places = [it for it in dict.fromkeys(branches) if it not in found.branches and it.outgoing[1:]]
            found.branches.update(dict.fromkeys(places))
            choosers = _add_terms([edge.condition for it in places for edge in it.outgoing], found.terms)
        found.nodes.update(dict.fromkeys((*places, *choosers)))
        return found

    def with_governors(self, nodes: Iterable[Node]) -> set[Node]:
        """No other branch changes which of the nodes run, unless it ends the process."""
        found = set(nodes)
        for node in (pending := list(found)):
            pending += (new := [it for it in self._governors[node] if it not in found])
            found.update(new)
        return found


def _add_terms(pending: list[Term], found: dict[Term, None]) -> list[Node]:
    """With all that they are made of. Gives the nodes whose edges choose among those."""
    joins: dict[Node, None] = {}
    for term in pending:
        if term not in found and term.kind not in (Kind.CONSTANT, Kind.NOTHING):
            found[term] = None
            if term.kind is Kind.PHI:
                joins[term.home] = None
            if term.kind is not Kind.PURE:
                pending += term.args[:1] if term.kind is Kind.SHIFT else term.inputs()
    return [edge.source for node in joins for edge in node.incoming]


def _in_order(schedule: Schedule) -> Iterator[Node]:
    for item in schedule:
        yield from _in_order(item.body) if isinstance(item, Loop) else (item,)


def _control_dependence(nodes: list[Node]) -> dict[Node, list[Node]]:
    """For each node, the branches of which one way surely leads to it, and another need not.

    Loops are taken to end. A test that may end the process governs only the nodes right after it.
    """
    position, end = {node: at for at, node in enumerate(nodes)}, len(nodes)
    # The position of the nearest node that all ways from each node pass, and all ways out of each loop.
    joins = [end] * end
    after: dict[Loop, int] = {}
    governors: dict[Node, list[Node]] = defaultdict(list)

    def way(edge: Edge) -> int:
        loop = edge.target.loop
        if not (loop and edge.target.is_header and loop.contains(edge.source)):
            return position[edge.target]
        if loop not in after:
            after[loop] = join(loop.exits())
        return after[loop]

    def join(edges: list[Edge], branch: Node | None = None) -> int:
        ways = sorted({way(edge) for edge in edges if not edge.target.is_dead_end})
        while len(ways) > 1:
            if (first := heappop(ways)) != ways[0]:
                governors[nodes[first]] += [branch] if branch else []
                heappush(ways, joins[first])
        return min(ways, default=end)

    for at, node in reversed(list(enumerate(nodes))):
        joins[at] = join(node.outgoing, node)
        if any(edge.target.is_dead_end for edge in node.outgoing):
            for edge in node.outgoing:
                governors[edge.target].append(node)
    return governors
