"""Changes to a text, and how to lay new lines among its own."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from memlint.ir import Operation

_REST_OF_LINE = re.compile(r"[ \t]*+(?://[^\r\n]*+)?(\r?\n)")
_BLANKS = re.compile(r"[ \t]*+")
_LINE_END = re.compile(r"\r?\n")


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
    """A text, or the part of it between two offsets, after changes that do not overlap."""

    def __init__(
        self, old: str, changes: Iterable[Change] = (), start: int = 0, end: int | None = None
    ) -> None:
        self.old = old
        self.changes = in_order(changes)
        self._part = (start, end)
        self._ends = [change.end for change in self.changes]
        self._growth = list(
            accumulate((len(text) - (to - at) for at, to, text in self.changes), initial=-start)
        )

    @cached_property
    def text(self) -> str:
        pieces, (done, last) = [], self._part
        for start, end, text in self.changes:
            pieces += [self.old[done:start], text]
            done = end
        return "".join([*pieces, self.old[done:last]])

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
        grown, grows, reached = self._growth[0], 0, -1
        for start, end, growth, later_growth in sorted(stretches):
            old_start, new_start = merged.pop()[::2] if start <= reached else (start - grown, start + grows)
            grown, grows, reached = grown + growth, grows + later_growth, max(reached, end)
            merged.append((old_start, reached - grown, new_start, reached + grows))
        changes = (Change(start, end, later.text[first:last]) for start, end, first, last in merged)
        return Revision(self.old, changes, *self._part)


def indentation(text: str, offset: int) -> str:
    """Of the line that holds the offset."""
    blanks = _BLANKS.match(text, text.rfind("\n", 0, offset) + 1)
    return blanks[0] if blanks else ""


def line_end(text: str, offset: int) -> str:
    """The kind that is used around an offset."""
    found = _LINE_END.search(text, offset) or _LINE_END.search(text)
    return found[0] if found else "\n"


def lines_after(text: str, offset: int, indent: str, lines: Sequence[str]) -> Change:
    """Below the offset's line, so that a comment stays beside its op, unless more code follows."""
    if rest := _REST_OF_LINE.match(text, offset):
        return insertion(rest.end(), "".join(f"{indent}{line}{rest[1]}" for line in lines))
    newline = line_end(text, offset)
    return insertion(offset, "".join(f"{newline}{indent}{line}" for line in lines))


def removal(text: str, op: Operation) -> Change:
    """Takes out an op, with its line if nothing else is on it."""
    line = text.rfind("\n", 0, op.start) + 1
    blanks = _BLANKS.match(text, op.end)
    end = blanks.end() if blanks else op.end
    if not text[line : op.start].strip() and (newline := _LINE_END.match(text, end)):
        return Change(line, newline.end())
    return Change(op.start, end)
