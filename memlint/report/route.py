"""Which edges of a flow graph a finding's execution takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

import networkx as nx

from memlint.core.flow import Flow
from memlint.core.graph import Edge, Kind, Node, Says, Term, Wording

# The truth of each condition that a fault depends on. A flag without a wording goes by its name.
Decisions = Mapping[Wording | str, bool]


def decision(term: Term, truth: bool = True) -> tuple[Wording | str, bool]:
    """What must be decided, and how, for a branch's condition to have this truth."""
    if name := term.wording or (term.value and term.value.name):
        return name, truth
    return decision(term.args[0], not truth) if term.kind is Kind.NOT else ("", truth)


def condition_words(term: Term, line_of: Callable[[int], int]) -> str:
    """A branch's condition as a witness words it, or nothing if it has no name."""
    name, truth = decision(term)
    if isinstance(name, Wording):
        return (name.if_true if truth else name.if_false).replace(
            "{}", str(name.op and line_of(name.op.start))
        )
    return f"{name} is {str(truth).lower()}" if name and term.kind is not Kind.CONSTANT else ""


def edges_taken(flow: Flow, stops: Sequence[tuple[Node, int]], decisions: Decisions) -> set[Edge]:
    """The edges of every run that decides so and passes the stops, each a node and a row in it.

    Where a run could go either way, neither is given: a guess might show a path that is harmless.
    """
    # Edges are vertices here, so that those which cannot be avoided are dominators.
    graph: nx.DiGraph[object] = nx.DiGraph()
    for node in flow.nodes:
        for edge in node.outgoing:
            name, truth = decision(edge.condition)
            if decisions.get(name, truth) == truth:
                nx.add_path(graph, (node, edge, edge.target))
    taken: set[Edge] = set()
    for (source, row), (target, later_row) in pairwise([(flow.entry, -1), *stops]):
        if source is not target or later_row < row:
            taken.update(_unavoidable(graph, source, target))
    repeating = {
        name.op
        for name, truth in decisions.items()
        if truth and isinstance(name, Wording) and name.if_true in (Says.REPEATS, Says.LATER_TRIP)
    }
    for node in flow.nodes:
        if node.is_header and node.op in repeating:
            taken.update(_unavoidable(graph, node, node))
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
