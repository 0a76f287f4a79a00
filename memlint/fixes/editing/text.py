"""Changes to a text, and how to lay new lines among its own."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from memlint.ir import Operation
from memlint.syntax.source import Source

LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(rf"[ \t]*+(//[^\r\n]*+)?({LINE_END.pattern})")
_BLANKS = re.compile(r"[ \t]*+")


class Change(NamedTuple):
    start: int
    end: int
    text: str = ""


def insertion(offset: int, text: str) -> Change:
    return Change(offset, offset, text)


def in_order(changes: Iterable[Change]) -> list[Change]:
    """Insertions at one offset keep their order."""
    return sorted(changes, key=lambda change: (change.start, change.end))


class Revision:
    """A text after changes that do not overlap."""

    def __init__(self, old: str, changes: Iterable[Change] = ()) -> None:
        self.old = old
        self.changes = in_order(changes)
        self._ends = [change.end for change in self.changes]
        self._growth = list(accumulate((len(text) - (to - at) for at, to, text in self.changes), initial=0))

    @cached_property
    def text(self) -> str:
        pieces, done = [], 0
        for start, end, text in self.changes:
            pieces += [self.old[done:start], text]
            done = end
        return "".join([*pieces, self.old[done:]])

    def moved(self, offset: int) -> int:
        """Where the character that was at an offset is now."""
        return offset + self._growth[bisect_right(self._ends, offset)]

    def keeps(self, offset: int) -> bool:
        following = bisect_right(self._ends, offset)
        return following == len(self.changes) or offset < self.changes[following].start

    def then(self, later: "Revision") -> "Revision":
        """One revision for this one and a later one of its text. Changes that touch become one."""
        if not self.changes:
            return later
        # In the text between the two: the stretch that each change covers, and how each side grows by it.
        stretches = [
            (start + grown, start + grown + len(text), len(text) - (end - start), 0)
            for (start, end, text), grown in zip(self.changes, self._growth, strict=False)
        ]
        stretches += [(start, end, 0, len(text) - (end - start)) for start, end, text in later.changes]
        merged: list[tuple[int, int, int, int]] = []
        grown, grows, reached = 0, 0, -1
        for start, end, growth, later_growth in sorted(stretches):
            old_start, new_start = merged.pop()[::2] if start <= reached else (start - grown, start + grows)
            grown, grows, reached = grown + growth, grows + later_growth, max(reached, end)
            merged.append((old_start, reached - grown, new_start, reached + grows))
        changes = (Change(start, end, later.text[first:last]) for start, end, first, last in merged)
        return Revision(self.old, changes)


def _blanks(source: Source, offset: int) -> str:
    blanks = _BLANKS.match(source.text, offset)
    return blanks[0] if blanks else ""


def indentation(source: Source, offset: int) -> str:
    """Of the line that holds the offset."""
    return _blanks(source, source.line_start(offset))


def line_end(source: Source, offset: int) -> str:
    """The kind that is used around an offset."""
    found = LINE_END.search(source.text, offset) or LINE_END.search(source.text)
    return found[0] if found else "\n"


def lines_after(source: Source, offset: int, indent: str, lines: Sequence[str]) -> Change:
    """Below the offset's line, so that a comment stays beside its op, unless more code follows."""
    if rest := _REST_OF_LINE.match(source.text, offset):
        return insertion(rest.end(), "".join([f"{indent}{line}{rest[2]}" for line in lines]))
    newline = line_end(source, offset)
    return insertion(offset, "".join(f"{newline}{indent}{line}" for line in lines))


def removal(source: Source, op: Operation) -> Change:
    """Takes out an op, with its line if nothing else is on it."""
    line, rest = source.line_start(op.start), _REST_OF_LINE.match(source.text, op.end)
    if rest and not rest[1] and not source.text[line : op.start].strip():
        return Change(line, rest.end())
    return Change(op.start, op.end + len(_blanks(source, op.end)))
