"""Lays out labelled source lines, as rich's segments."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from memlint.findings import Place
from memlint.report.wording import inert

# Segments are never read as markup, so users' text stays text.
Line = list[Segment]

BOLD = Style(bold=True)
FRAME = Style(color="blue", bold=True)
CUT = "..."
# How much of a trimmed line stays before the span.
LEAD = 20


class Underline(NamedTuple):
    place: Place
    text: str
    # That of the finding whose place it is; None for a step on the way.
    style: Style | None


class Margin(NamedTuple):
    """The gutter of one diagnostic, and the room that it leaves for code."""

    digits: int
    room: int

    def line(self, sign: str, text: str = "", style: Style | None = None, number: int | str = "") -> Line:
        gutter = Segment(f"{number:>{self.digits}} {sign}", FRAME)
        return [gutter, Segment(f" {text}", style)] if text else [gutter]

    def note(self, kind: str, text: str) -> Line:
        return [*self.line("=", f"{kind}:", BOLD), Segment(f" {inert(text)}")]

    def pointer(self, sign: str, text: str) -> Line:
        return [Segment(" " * self.digits + sign, FRAME), Segment(f" {inert(text)}")]


def excerpt(marks: Iterable[Underline], margin: Margin) -> Iterator[Line]:
    """The marked lines of one file, in the file's order."""
    previous = None
    in_order = sorted(marks, key=lambda mark: mark.place.line)
    for number, on_line in groupby(in_order, key=lambda mark: mark.place.line):
        if previous and number > previous + 1:
            yield [Segment(CUT, FRAME)]
        previous, shown = number, None
        for mark in on_line:
            code, indent, width = window(mark.place, margin.room)
            # Marks far apart on a long line each need their own part of it.
            if code != shown:
                yield margin.line("|", code, number=number)
            shown = code
            label = f"{('^' if mark.style else '-') * width} {inert(mark.text)}".rstrip()
            yield margin.line("|", " " * indent + label, mark.style or FRAME)


def window(place: Place, room: int) -> tuple[str, int, int]:
    """The part of a line that fits around its span, then the span's offset and width in cells."""
    start, end = (column - place.excerpt_column for column in (place.column, place.end_column))
    text = place.excerpt
    before, span, after = (visible(part) for part in (text[:start], text[start:end], text[end:].rstrip()))
    crowded = len(before) + min(len(span), room // 2) + len(CUT) > room - LEAD
    if place.excerpt_column > 1 or (crowded and len(before + span + after) > room):
        before = CUT + before[-LEAD:]
    indent = cell_len(before)
    code = fitted(before + span + after, room)
    shown = room - len(CUT) if code != before + span + after else room
    return code, indent, max(1, min(cell_len(span), shown - indent))


def fitted(code: str, room: int) -> str:
    return code if cell_len(code) <= room else set_cell_size(code, room - len(CUT)) + CUT


def visible(code: str) -> str:
    return inert(code.replace("\t", "    "))
