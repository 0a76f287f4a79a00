"""The tokens of an op or a label with their places, and changes that are made to them."""

import re
from collections.abc import Iterator, Sequence

from memlint.fixes.editing.text import Change, insertion
from memlint.ir import Block, Operation
from memlint.ir.statement import closer_of
from memlint.syntax.boundaries import scan
from memlint.syntax.tokens import token_spans


class OpTokens(list[str]):
    def __init__(self, text: str, start: int, end: int) -> None:
        self.spans = token_spans(text, start, end)
        super().__init__(text[first:last] for first, last in self.spans)

    def last(self, token: str) -> int:
        return len(self) - 1 - self[::-1].index(token)

    @property
    def last_before_location(self) -> int:
        return len(self) - 1 - self[-1].startswith("loc")

    def after(self, index: int, text: str) -> Change:
        return insertion(self.spans[index][1], text)

    def replace(self, first: int, last: int, text: str) -> Change:
        return Change(self.spans[first][0], self.spans[last][1], text)

    def add(self, before: int, items: Sequence[str], gap: str = "") -> Change:
        """To the list that follows a token. It gets parentheses if it has none."""
        if self[before + 1] != "(":
            return self.after(before, f"{gap}({', '.join(items)})")
        last = closer_of(self, before + 1) - 1
        return self.after(last, ", " * (last > before + 1) + ", ".join(items))

    def add_results(self, arrow: int, count: int) -> Change:
        if self[arrow + 1] == "(":
            return self.add(arrow, ["i1"] * count)
        return self.replace(arrow + 1, arrow + 1, f"({self[arrow + 1]}{', i1' * count})")

    def set_sizes(
        self, sizes: Sequence[int], key: str = "operandSegmentSizes|operand_segment_sizes"
    ) -> Iterator[Change]:
        """Of operand groups, in whichever way the attribute spells them."""
        listed = ", ".join(map(str, sizes))
        for token, (start, _) in zip(self, self.spans, strict=True):
            if found := re.search(rf"\b(?:{key}) *= *(?:array<i32: *([^>]*)|dense<([^>]*))", token):
                first, last = found.span(found.lastindex or 0)
                yield Change(start + first, start + last, listed if found.lastindex == 1 else f"[{listed}]")


def head_of(text: str, op: Operation) -> OpTokens:
    return OpTokens(text, op.start, op.head_end)


def tail_of(text: str, op: Operation) -> OpTokens:
    return OpTokens(text, op.regions[-1].end if op.regions else op.start, op.end)


def statements_of(text: str, op: Operation) -> list[OpTokens]:
    return [head_of(text, op), tail_of(text, op)] if op.regions else [head_of(text, op)]


def label_end(text: str, block: Block) -> int:
    """Where the block's ops may begin."""
    return scan(text, block.start, block.region.end)[1] if block.label else block.region.start
