"""Draws a function's flow graph: a box for each stretch of code, and a frame for each op with regions."""

import html
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from graphviz import Digraph

from memlint.findings import Finding, Place
from memlint.flow import steps
from memlint.flow.lowering import build_flows
from memlint.flow.steps import Flow, Node
from memlint.graphs.functions import Function
from memlint.ir import Operation
from memlint.report.route import condition_words, edges_taken
from memlint.report.wording import printable, sentence
from memlint.unit import Unit

FONT = "Helvetica"
CODE_FONT = "Courier"
FAULT, FAULT_FILL, GREY = "#c62828", "#fde3e1", "#6b7280"
# The word and colour of each kind of step. An op with several is shown as the first of them in this order.
ROLES: dict[type, tuple[str, str]] = {
    steps.Free: ("free", "#b45309"),
    steps.Call: ("call", "#7e22ce"),
    steps.Allocate: ("alloc", "#15803d"),
    steps.Use: ("use", "#1d4ed8"),
    steps.Return: ("exit", GREY),
}
CODE_WIDTH = 48
CAPTION_WIDTH = 80
MOST_ROWS = 24


class Row(NamedTuple):
    place: Place
    role: str
    color: str


def draw(unit: Unit, function: Function, findings: list[Finding]) -> Digraph:
    """All the findings are marked, and the path of the first is coloured."""
    return _Picture(unit, function, findings).draw()


class _Picture:
    def __init__(self, unit: Unit, function: Function, findings: list[Finding]) -> None:
        self.unit = unit
        self.function = function
        self.findings = findings
        self.flow: Flow = build_flows(unit.program, function)
        self.names = {node: f"n{number}" for number, node in enumerate(self.flow.nodes)}
        self.trace = findings[0].trace if findings else ()
        self.notes = {finding.place: finding.rule for finding in findings}
        numbered: dict[Place, list[str]] = {}
        for number, (place, text) in enumerate(self.trace, 1):
            numbered.setdefault(place, []).append(f"({number}) {text}")
        self.notes |= {place: ", ".join(texts) for place, texts in numbered.items()}
        self.rows = {node: list(self._rows(node)) for node in self.flow.nodes}

    def draw(self) -> Digraph:
        graph = Digraph(
            graph_attr={
                "label": self._caption(),
                "labelloc": "t",
                "fontname": FONT,
                "ranksep": "0.3",
                "pad": "0.2",
            },
            node_attr={"shape": "plain", "fontname": FONT, "fontsize": "11"},
            edge_attr={
                "fontname": FONT,
                "fontsize": "10",
                "color": GREY,
                "fontcolor": GREY,
                "arrowsize": "0.7",
            },
        )
        self._add_boxes(graph)
        line_of = self.unit.source.line_of
        rows = {row.place: (node, number) for node in self.rows for number, row in enumerate(self.rows[node])}
        stops = [rows[step.place] for step in self.trace if step.place in rows]
        taken = edges_taken(self.flow, stops, self.findings[0].condition, line_of) if stops else set()
        for node in self.flow.nodes:
            for edge in node.outgoing:
                words = condition_words(edge.condition, line_of)
                look = {"color": FAULT, "fontcolor": FAULT, "penwidth": "2.2"} if edge in taken else {}
                label = f"<  {_text(words)}  >" if words else None
                ends = [self.names[node], self.names[edge.target]]
                if (loop := edge.target.loop) and loop.header is edge.target and loop.contains(node):
                    # Laid out from the header down, so that the loop reads from top to bottom.
                    ends, look = ends[::-1], look | {"dir": "back"}
                graph.edge(*ends, label=label, **look)
        return graph

    def _caption(self) -> str:
        lines = []
        for finding in self.findings[:1]:
            lines += textwrap.wrap(
                printable(f"{finding.level}[{finding.rule}]: {sentence(finding)}"), CAPTION_WIDTH
            )
        # Such as the steps inside a callee.
        drawn = {row.place for rows in self.rows.values() for row in rows}
        for place in dict.fromkeys(step.place for step in self.trace if step.place not in drawn):
            lines.append(f"line {place.line}, {_code(place)}: {self.notes[place]}")
        title = f"<b>{_text(self.function.name)}</b>{_text(f' in {self.unit.source.path}')}"
        return f"<{'<br/>'.join([title, *(_colored(line, FAULT) for line in lines)])}<br/> >"

    def _add_boxes(self, graph: Digraph) -> None:
        frames: dict[Operation | None, Digraph] = {self.function.body.owner: graph}
        for node, title, holder in self._titled_nodes():
            self._frame(holder, frames).node(self.names[node], self._box(title, self.rows[node]))
        # A subgraph is copied when it is added, so the inner ones go first.
        for op in reversed(frames):
            if op and frames[op] is not graph:
                frames[op.parent].subgraph(frames[op])

    def _frame(self, op: Operation | None, frames: dict[Operation | None, Digraph]) -> Digraph:
        if op and op not in frames:
            self._frame(op.parent, frames)
            label = _colored(f"{op.name}, line {self.unit.source.line_of(op.start)}", GREY)
            look = {
                "labeljust": "l",
                "fontsize": "11",
                "style": "rounded,dashed",
                "color": GREY,
            }
            frames[op] = Digraph(f"cluster{len(frames)}", graph_attr={"label": f"<{label}>", **look})
        return frames[op]

    def _titled_nodes(self) -> Iterator[tuple[Node, str, Operation | None]]:
        """Each node with its title, and the op in whose regions it lies."""
        yield self.flow.entry, "entry", self.function.body.owner
        by_op: dict[Operation | None, list[Node]] = {}
        for node in self.flow.nodes[1:]:
            if node.order < 0 or not node.op:
                yield node, "loop entry" if node.op else "empty block", self.function.body.owner
            else:
                by_op.setdefault(node.op, []).append(node)
        # The nodes of one op are: the block that it begins, if any, then its regions, then what follows it.
        for op, nodes in by_op.items():
            assert op
            if op is op.block.operations[0] and op.block is not op.block.region.blocks[0]:
                yield nodes.pop(0), op.block.label, op.parent
            for number, node in enumerate(nodes[:-1]):
                yield node, f"region {number}" if len(nodes) > 2 else "body", op
            for node in nodes[-1:]:
                yield node, f"after {op.name}", op.parent

    def _rows(self, node: Node) -> Iterator[Row]:
        for op, group in groupby(node.steps, key=lambda step: step.op):
            kinds, place = set(map(type, group)), self.unit.place(op)
            if roles := [role for kind, role in ROLES.items() if kind in kinds]:
                yield Row(place, *roles[0])
            elif place in self.notes:
                yield Row(place, "", GREY)

    def _box(self, title: str, rows: list[Row]) -> str:
        lines = [f'<tr><td colspan="4" align="left" bgcolor="#eef0f3">{_colored(title, "black")}</td></tr>']
        traced = {step.place for step in self.trace}

        def is_shown(number: int) -> bool:
            return min(number, len(rows) - 1 - number) < MOST_ROWS // 2 or rows[number].place in traced

        for shown, numbers in groupby(range(len(rows)), key=is_shown):
            run = [rows[number] for number in numbers]
            more = _colored(f"{len(run):,} more ops on buffers", GREY)
            lines += map(self._row, run) if shown else [f'<tr><td colspan="4">{more}</td></tr>']
        table = f'<table color="{GREY}" bgcolor="white" cellborder="0" cellspacing="0" cellpadding="3">'
        return f"<{table}{''.join(lines)}</table>>"

    def _row(self, row: Row) -> str:
        note = self.notes.get(row.place, "")
        cells = (
            _colored(str(row.place.line), GREY),
            f"<b>{_colored(row.role, row.color)}</b>",
            f'<font face="{CODE_FONT}">{_text(_code(row.place))}</font>',
            _colored(note, FAULT),
        )
        fill = f' bgcolor="{FAULT_FILL}"' if note else ""
        return "<tr>" + "".join(f'<td align="left"{fill}>{cell}</td>' for cell in cells) + "</tr>"


def _code(place: Place) -> str:
    """The op without its types."""
    code = place.excerpt[place.column - place.excerpt_column : place.end_column - place.excerpt_column]
    code = code.partition(" : ")[0]
    return code if len(code) <= CODE_WIDTH else code[: CODE_WIDTH - 3] + "..."


def _colored(text: str, color: str) -> str:
    return f'<font color="{color}">{_text(text)}</font>'


def _text(text: str) -> str:
    # Graphviz expands `\N` and its like even in HTML labels, and refuses an empty element.
    return html.escape(printable(text)).replace("\\", "\\\\") or " "
