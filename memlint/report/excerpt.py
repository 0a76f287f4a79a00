"""Lays out labelled source lines, as styled pieces of text."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from memlint.findings import Place
from memlint.report.wording import inert

# Text and the name of its rich style.
Piece = tuple[str, str]
Line = list[Piece]

FRAME = "bold blue"
CUT = "..."
# How much of a trimmed line stays before the span.
LEAD = 20


class Mark(NamedTuple):
    place: Place
    text: str
    underline: str
    style: str


class Margin(NamedTuple):
    """The gutter of one diagnostic, and the room that it leaves for code."""

    digits: int
    room: int

    def line(self, sign: str, *pieces: Piece, number: int | str = "") -> Line:
        return [(f"{number:>{self.digits}} {sign}", FRAME), *([(" ", "")] if pieces else []), *pieces]

    def pointer(self, sign: str, text: str) -> Line:
        return [(" " * self.digits + sign, FRAME), (f" {inert(text)}", "")]


def excerpt(marks: Iterable[Mark], margin: Margin) -> Iterator[Line]:
    """The marked lines of one file, in the file's order."""
    previous = None
    in_order = sorted(marks, key=lambda mark: mark.place.line)
    for number, on_line in groupby(in_order, key=lambda mark: mark.place.line):
        if previous and number > previous + 1:
            yield [(CUT, FRAME)]
        previous, shown = number, None
        for mark in on_line:
            code, indent, width = window(mark.place, margin.room)
            # Marks far apart on a long line each need their own part of it.
            if code != shown:
                yield margin.line("|", (code, ""), number=number)
            shown = code
            label = f"{mark.underline * width} {inert(mark.text)}".rstrip()
            yield margin.line("|", (" " * indent, ""), (label, mark.style))


def window(place: Place, room: int) -> tuple[str, int, int]:
    """The part of a line that fits around its span, then the span's offset and width in cells."""
    start, end = (column - place.excerpt_column for column in (place.column, place.end_column))
    text = place.excerpt
    before, span, after = (visible(part) for part in (text[:start], text[start:end], text[end:].rstrip()))
    crowded = len(before) + min(len(span), room // 2) + len(CUT) > room - LEAD
    if place.excerpt_column > 1 or (crowded and len(before + span + after) > room):
        before = CUT + before[-LEAD:]
    rest = span + after
    if len(before + rest) > room:
        fits = room - len(before) - len(CUT)
        span, rest = span[:fits], rest[:fits] + CUT
    return before + rest, _cells(before), max(1, _cells(span))


def visible(code: str) -> str:
    return inert(code.replace("\t", "    "))


def _cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)
