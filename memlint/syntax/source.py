"""The text of one input, and the mapping from offsets in it to lines and columns."""

import re
from bisect import bisect_right
from functools import cached_property

from memlint.findings import Place

# A line of weights can be megabytes long; a place keeps only this much on each side of its start.
EXCERPT_REACH = 400


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def line_starts(self) -> list[int]:
        # A pattern that is one character is much quicker, and files with carriage returns are rare.
        ends = "\r\n?|\n" if "\r" in self.text else "\n"
        return [0, *map(re.Match.end, re.finditer(ends, self.text))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line_of(offset) - 1]

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self.line_starts[line - 1] + 1

    def place(self, start: int, end: int) -> Place:
        """The text between two offsets, cut at the end of its first line."""
        line, column = self.position(start)
        first = max(start - column + 1, start - EXCERPT_REACH)
        excerpt = self.text[first : start + EXCERPT_REACH].partition("\n")[0].partition("\r")[0]
        width = len(excerpt[start - first : end - first].rstrip())
        return Place(self.path, line, column, column + max(width, 1), excerpt, column - (start - first))
