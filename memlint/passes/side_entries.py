"""Gives a loop with several entries one header. Every edge to one of them then says which it means."""

from memlint.core.flow import Flow
from memlint.core.graph import Edge, Kind, Loop, Node, Schedule, Term


def remove_side_entries(flow: Flow, schedule: Schedule) -> None:
    for loop in schedule:
        if isinstance(loop, Loop):
            remove_side_entries(flow, loop.body)
            from_outside = {
                node: edges
                for node in loop.nodes
                if (
                    edges := [
                        edge
                        for edge in node.incoming
                        if node is loop.header or not loop.contains(edge.source)
                    ]
                )
            }
            if len(from_outside) > 1:
                _dispatch(flow, loop, from_outside)


def _dispatch(flow: Flow, loop: Loop, entries: dict[Node, list[Edge]]) -> None:
    header = Node(loop.header.op)
    header.order, header.loop, header.calls = loop.header.order, loop, loop.header.calls
    flow.nodes.append(header)
    for around in loop.and_outer():
        around.nodes.append(header)
    loop.header = header
    loop.body.insert(0, header)
    others = list(entries)[1:]
    selectors = [header.add_param() for _ in others]
    forwarded = {entry: [header.add_param(param.value) for param in entry.params] for entry in entries}
    for entry, edges in entries.items():
        for edge in edges:
            chosen = [flow.true if other is entry else flow.false for other in others]
            passed = [
                edge.args if other is entry else [flow.nothing] * len(other.params) for other in entries
            ]
            edge.target, edge.args = header, chosen + [arg for args in passed for arg in args]
            entry.incoming.remove(edge)
            header.incoming.append(edge)
    first = Term(Kind.NOT, header, (Term(Kind.OR, header, selectors),))
    for entry, condition in zip(entries, [first, *selectors], strict=True):
        Edge(header, entry, condition, forwarded[entry])
