"""Draws a function's flow graph: a box for each stretch of code, and a frame for each op with regions."""

import html
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from graphviz import Digraph

from memlint.core import steps
from memlint.core.graph import Node
from memlint.findings import Finding, Place
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.lower.groups import build_flows
from memlint.report.route import condition_words, edges_taken
from memlint.report.wording import inert, one_line, printable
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


class PictureRow(NamedTuple):
    place: Place
    role: str
    color: str


class Panel(NamedTuple):
    """An op with regions, or a function, and the inlined calls that lead to it."""

    calls: tuple[Operation, ...]
    op: Operation | None


class Picture:
    """All the findings are marked, and the path of the first is coloured."""

    def __init__(self, unit: Unit, function: Function, findings: list[Finding]) -> None:
        self.unit = unit
        self.function = function
        self.findings = findings
        unit.program.is_shown = True
        self.flow = build_flows(unit.program, unit.program.calls.with_callees([function]))[function]
        self.names = {node: f"n{number}" for number, node in enumerate(self.flow.nodes)}
        self.trace = findings[0].trace if findings else ()
        self.notes = {finding.place: finding.rule for finding in findings}
        numbered: dict[Place, list[str]] = {}
        for number, (place, text) in enumerate(self.trace, 1):
            numbered.setdefault(place, []).append(f"({number}) {text}")
        self.notes |= {place: ", ".join(texts) for place, texts in numbered.items()}
        self.rows = {node: list(self._rows(node)) for node in self.flow.nodes}

    def draw(self) -> Digraph:
        graph = Digraph()
        graph.attr(label=self._caption(), labelloc="t", fontname=FONT, ranksep="0.3", pad="0.2")
        graph.attr("node", shape="plain", fontname=FONT, fontsize="11")
        graph.attr("edge", fontname=FONT, fontsize="10", color=GREY, fontcolor=GREY, arrowsize="0.7")
        self._add_boxes(graph)
        line_of = self.unit.source.line_of
        rows: dict[Place, list[tuple[Node, int]]] = {}
        for node in self.rows:
            for number, row in enumerate(self.rows[node]):
                rows.setdefault(row.place, []).append((node, number))
        # An op that is drawn twice, inlined or unrolled, does not tell where the path goes.
        stops = [found[0] for step in self.trace if len(found := rows.get(step.place, [])) == 1]
        fault = self.unit.fault_of(self.findings[0]) if stops else None
        taken = edges_taken(self.flow, stops, dict(fault.decisions if fault else ())) if stops else set()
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
                printable(f"{finding.level}[{finding.rule}]: {one_line(finding)}"), CAPTION_WIDTH
            )
        # Such as the steps inside a callee.
        drawn = {row.place for rows in self.rows.values() for row in rows}
        for place in dict.fromkeys(step.place for step in self.trace if step.place not in drawn):
            lines.append(f"line {place.line}, {_code(place)}: {self.notes[place]}")
        title = f"<b>{_text(self.function.name)}</b>{_text(f' in {self.unit.source.path}')}"
        return f"<{'<br/>'.join([title, *(_colored(line, FAULT) for line in lines)])}<br/> >"

    def _add_boxes(self, graph: Digraph) -> None:
        frames = {Panel((), self.function.op): graph}
        for node in self.flow.nodes:
            self._subgraph(self._frame_of(node), frames).node(
                self.names[node], self._box(_title(node), self.rows[node])
            )
        # A subgraph is copied when it is added, so the inner ones go first.
        for frame in reversed(frames):
            if frames[frame] is not graph:
                frames[self._around(frame)].subgraph(frames[frame])

    def _frame_of(self, node: Node) -> Panel:
        """The innermost that holds the node's start and all its steps."""
        if node is self.flow.entry or not node.op:
            return Panel((), self.function.op)
        holder = node.block.region.owner if node.block else node.op.parent
        while holder and not (
            self._is_function(holder) or all(holder.start <= s.op.start < holder.end for s in node.steps)
        ):
            holder = holder.parent
        return Panel(node.calls, holder)

    def _around(self, frame: Panel) -> Panel:
        calls, op = frame
        assert op
        return Panel(calls[:-1], calls[-1].parent) if self._is_function(op) else Panel(calls, op.parent)

    def _is_function(self, op: Operation) -> bool:
        return any(function.op is op for function in (self.function, *self.flow.inlined))

    def _subgraph(self, frame: Panel, frames: dict[Panel, Digraph]) -> Digraph:
        if frame not in frames:
            outer = self._around(frame)
            self._subgraph(outer, frames)
            op = frame.op if outer.calls == frame.calls else frame.calls[-1]
            assert op
            label = _colored(f"{self.unit.op_name(op)}, line {self.unit.source.line_of(op.start)}", GREY)
            look = {"labeljust": "l", "fontsize": "11", "style": "rounded,dashed", "color": GREY}
            frames[frame] = Digraph(f"cluster{len(frames)}", graph_attr={"label": f"<{label}>", **look})
        return frames[frame]

    def _rows(self, node: Node) -> Iterator[PictureRow]:
        for op, group in groupby(node.steps, key=lambda step: step.op):
            kinds, place = set(map(type, group)), self.unit.place(op)
            if roles := [role for kind, role in ROLES.items() if kind in kinds]:
                yield PictureRow(place, *roles[0])
            elif place in self.notes:
                yield PictureRow(place, "", GREY)

    def _box(self, title: str, rows: list[PictureRow]) -> str:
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

    def _row(self, row: PictureRow) -> str:
        note = self.notes.get(row.place, "")
        cells = (
            _colored(str(row.place.line), GREY),
            f"<b>{_colored(row.role, row.color)}</b>",
            f'<font face="{CODE_FONT}">{_text(_code(row.place))}</font>',
            _colored(note, FAULT),
        )
        fill = f' bgcolor="{FAULT_FILL}"' if note else ""
        return "<tr>" + "".join(f'<td align="left"{fill}>{cell}</td>' for cell in cells) + "</tr>"


def _title(node: Node) -> str:
    if not node.incoming:
        return "entry"
    following = (edge.target for edge in node.outgoing)
    if node.block and any(it.is_header and it.block is node.block and it is not node for it in following):
        return "loop entry"
    if not (block := node.block):
        return f"after {node.op.name}" if node.op else "empty block"
    regions = block.region.owner.regions if block.region.owner else ()
    if block is not block.region.blocks[0]:
        return block.label
    return f"region {regions.index(block.region)}" if sum(not it.is_empty for it in regions) > 1 else "body"


def _code(place: Place) -> str:
    """The op without its types and attributes."""
    code = place.excerpt[place.column - place.excerpt_column : place.end_column - place.excerpt_column]
    code = code.partition(" : ")[0].partition(" {")[0]
    return code if len(code) <= CODE_WIDTH else code[: CODE_WIDTH - 3] + "..."


def _colored(text: str, color: str) -> str:
    return f'<font color="{color}">{_text(text)}</font>'


def _text(text: str) -> str:
    # Graphviz expands `\N` and its like even in HTML labels, and refuses an empty element.
    return html.escape(inert(text)).replace("\\", "\\\\") or " "
