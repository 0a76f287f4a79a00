"""Which edges of a flow graph a finding's execution takes."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import networkx as nx

from memlint.flow.steps import Edge, Flow, Kind, Node, Term

LineOf = Callable[[int], int]
# How a witness says that the fault needs more than one trip.
LOOPS_AGAIN = "(repeats|is past its first trip)"


def condition_words(term: Term, line_of: LineOf, truth: bool = True) -> str:
    """A branch's condition as a witness words it, or nothing if it has no name."""
    if term.kind is Kind.CONSTANT:
        return "" if bool(term.data) == truth else "never"
    if wording := term.wording:
        return (wording.if_true if truth else wording.if_false).format(
            wording.op and line_of(wording.op.start)
        )
    if term.value:
        return f"{term.value.name} is {'true' if truth else 'false'}"
    return condition_words(term.args[0], line_of, not truth) if term.kind is Kind.NOT else ""


def edges_taken(flow: Flow, stops: Sequence[tuple[Node, int]], condition: str, line_of: LineOf) -> set[Edge]:
    """The edges of every run that meets the condition and passes the stops, each a node and a row in it.

    Where a run could go either way, neither is given: a guess might show a path that is harmless.
    """

    def is_ruled_out(edge: Edge) -> bool:
        opposite = condition_words(edge.condition, line_of, truth=False)
        return bool(opposite and re.search(rf"(?<!\S){re.escape(opposite)}(?!\w)", condition))

    # Edges are vertices here, so that those which cannot be avoided are dominators.
    graph: nx.DiGraph[object] = nx.DiGraph()
    for node in flow.nodes:
        for edge in node.outgoing:
            if not is_ruled_out(edge) and condition_words(edge.condition, line_of) != "never":
                nx.add_path(graph, (node, edge, edge.target))
    taken: set[Edge] = set()
    for (source, row), (target, later_row) in pairwise([(flow.entry, -1), *stops]):
        if source is not target or later_row < row:
            taken.update(_unavoidable(graph, source, target))
    for header in {node.loop.header for node in flow.nodes if node.loop}:
        if header.op and re.search(rf"loop at line {line_of(header.op.start)} {LOOPS_AGAIN}", condition):
            taken.update(_unavoidable(graph, header, header))
    return taken


def _unavoidable(graph: "nx.DiGraph[object]", source: Node, target: Node) -> Iterator[Edge]:
    # Starting just after the source lets a loop lead back to it.
    start = "start"
    graph.add_node(start)
    graph.add_edges_from((start, edge) for edge in source.outgoing if edge in graph)
    dominators = nx.immediate_dominators(graph, start)
    graph.remove_node(start)
    vertex = dominators.get(target, start)
    while vertex is not start:
        if isinstance(vertex, Edge):
            yield vertex
        vertex = dominators[vertex]
