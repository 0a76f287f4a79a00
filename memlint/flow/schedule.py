"""Orders the nodes of a flow graph, and finds its loops, from the outside in."""

from memlint.flow.steps import Edge, Flow, Kind, Loop, Node, Schedule, Term


def schedule(flow: Flow) -> None:
    if not all(node.incoming for node in flow.nodes[1:]):
        _detach_unreachable(flow)
    flow.schedule = _order(flow, list(flow.nodes), None)


def _detach_unreachable(flow: Flow) -> None:
    """An edge from dead code into a loop would count as a second entry."""
    dead = [node for node in flow.nodes[1:] if not node.incoming]
    for node in dead:
        for edge in node.outgoing:
            edge.target.incoming.remove(edge)
            if not edge.target.incoming:
                dead.append(edge.target)
        node.outgoing = []


def _order(flow: Flow, nodes: list[Node], loop: Loop | None) -> Schedule:
    header = loop.header if loop else None
    for node in nodes:
        node.loop = loop
    edges = [
        (node, edge.target)
        for node in nodes
        for edge in node.outgoing
        if edge.target is not header and (not loop or edge.target.loop is loop)
    ]
    if all(source.order < target.order for source, target in edges):
        return list(nodes)
    import networkx as nx

    graph: nx.DiGraph[Node] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    components = [sorted(component, key=_by_order) for component in nx.strongly_connected_components(graph)]
    components.sort(key=lambda component: component[0].order)
    number = {node: index for index, component in enumerate(components) for node in component}
    # Ties go to the order of the text, which keeps related conditions close together.
    if any(number[source] > number[target] for source, target in edges):
        condensed = nx.condensation(graph, scc=[set(component) for component in components])
        components = [components[index] for index in nx.lexicographical_topological_sort(condensed)]
    return [
        _loop(flow, component, loop)
        if len(component) > 1 or graph.has_edge(component[0], component[0])
        else component[0]
        for component in components
    ]


def _by_order(node: Node) -> int:
    return node.order


def _loop(flow: Flow, nodes: list[Node], parent: Loop | None) -> Loop:
    members = set(nodes)
    entries = [node for node in nodes if any(edge.source not in members for edge in node.incoming)] or nodes[
        :1
    ]
    header = entries[0] if len(entries) == 1 else _dispatcher(flow, entries, parent)
    loop = Loop(header, [header, *(node for node in nodes if node is not header)], parent)
    loop.body = _order(flow, loop.nodes, loop)
    return loop


def _dispatcher(flow: Flow, entries: list[Node], parent: Loop | None) -> Node:
    """One header for a loop with several entries. Every edge to one of them now says which it means."""
    header = Node(entries[0].op)
    flow.nodes.append(header)
    while parent:
        parent.nodes.append(header)
        parent = parent.parent
    selectors = [header.add_param() for _ in entries[1:]]
    forwarded = {entry: [header.add_param(param.value) for param in entry.params] for entry in entries}
    for entry in entries:
        for edge in entry.incoming:
            chosen = [flow.true if other is entry else flow.false for other in entries[1:]]
            passed = [
                edge.args if other is entry else [flow.nothing] * len(other.params) for other in entries
            ]
            edge.target, edge.args = header, chosen + [arg for args in passed for arg in args]
            header.incoming.append(edge)
        entry.incoming = []
    first = Term(Kind.NOT, header, (Term(Kind.OR, header, selectors),))
    for entry, condition in zip(entries, [first, *selectors], strict=True):
        Edge(header, entry, condition, forwarded[entry])
    return header
