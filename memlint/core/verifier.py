"""What the checks take for granted of a flow. Only the tests and the fuzzer ask."""

from collections.abc import Iterator

from memlint.core.accesses import Nest, Operand
from memlint.core.graph import Kind, Loop, Node, Schedule, Term
from memlint.core.printer import parts_of


def violations(schedule: Schedule, loop: Loop | None = None, seen: set[Node] | None = None) -> Iterator[str]:
    seen = set() if seen is None else seen
    for item in schedule:
        if isinstance(item, Loop):
            if item.parent is not loop or item.body[0] is not item.header:
                yield f"the loop at node {item.header.order} is out of place"
            yield from violations(item.body, item, seen)
        else:
            yield from (f"node {item.order} {fault}" for fault in _of_node(item, loop, seen))
            seen.add(item)
            for nest in (step for step in item.steps if isinstance(step, Nest)):
                yield from violations(nest.unfold())


def _of_node(node: Node, loop: Loop | None, seen: set[Node]) -> Iterator[str]:
    if node.loop is not loop:
        yield "is not in its loop"
    for edge in node.incoming:
        is_back = loop and node.is_header and loop.contains(edge.source)
        if edge.source not in seen and not is_back:
            yield "comes before a node that leads to it"
        if loop and not (node.is_header or loop.contains(edge.source)):
            yield "is a way into its loop beside the header"
        if len(edge.args) != len(node.params):
            yield "is not passed one term for each parameter"
    if node.returns and node.outgoing:
        yield "returns and goes on"
    for step in node.steps:
        parts = (part.term if isinstance(part, Operand) else part for _, part in parts_of(step))
        for term in (part for part in parts if isinstance(part, Term)):
            if term.kind is Kind.PHI and term.home.params[term.data] is not term:
                yield "uses a parameter that its node does not have"
