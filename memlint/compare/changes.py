"""The few lines that a pass changed around a fault."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property
from heapq import nsmallest

from memlint.findings import ChangedLine, Finding
from memlint.syntax.dumps import Address, DumpedSymbol, Symbols
from memlint.syntax.source import EXCERPT_REACH

MOST_LINES = 10
# How far a changed line may be from a line of the trace, if no value ties the two together.
_NEAR = 2


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """The positions in `new` of the items of `old` that a shortest edit keeps."""
    from rapidfuzz.distance import Indel

    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (old, new))
    blocks = Indel.editops(old, new).as_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


class Changes:
    """What one pass did. A function's two texts are compared when a finding first lies in it."""

    def __init__(self, old: Symbols, new: Symbols) -> None:
        self.new = new
        self._edit = cache(lambda key: _Edit(old.get(key) or _moved(old, key), new[key]))

    @cached_property
    def _starts(self) -> list[tuple[str, int, Address]]:
        return sorted((symbol.path, symbol.line, key) for key, symbol in self.new.items())

    def around(self, finding: Finding) -> tuple[ChangedLine, ...]:
        marked: dict[Address, set[int]] = defaultdict(set)
        for place in (finding.place, *(step.place for step in finding.trace)):
            if index := bisect_right(self._starts, (place.path, place.line), key=lambda start: start[:2]):
                _, line, key = self._starts[index - 1]
                marked[key].add(place.line - line)
        found = [
            (distance, (number, order), line)
            for number, (key, lines) in enumerate(marked.items())
            for distance, order, line in self._edit(key).near(lines)
        ]
        nearest = nsmallest(MOST_LINES, found)
        shown = [it for it in nearest if it[0] <= _NEAR] or nearest[:_NEAR]
        return tuple(line for _, _, line in sorted(shown, key=lambda it: it[1]))


def _moved(old: Symbols, address: Address) -> DumpedSymbol | None:
    return next((symbol for at, symbol in old.items() if at[-1] == address[-1]), None)


class _Edit:
    def __init__(self, old: DumpedSymbol | None, new: DumpedSymbol) -> None:
        old_lines, self._new_lines = old.lines() if old else [], new.lines()
        kept = common([line.code for line in old_lines], [line.code for line in self._new_lines])
        # The changed lines in the order of a diff, each with its position in the new text.
        self._changed: list[tuple[int, ChangedLine]] = []
        # For a line of the new text, the changed lines that use its values.
        self._users: dict[int, list[int]] = defaultdict(list)
        next_old = next_new = 0
        for at, to in (*kept.items(), (len(old_lines), len(self._new_lines))):
            for index in range(next_old, at):
                text, _, definers = old_lines[index]
                line = ChangedLine((old or new).line + index, "-", text[:EXCERPT_REACH])
                self._add(next_new, line, [kept[definer] for definer in definers if definer in kept])
            for index in range(next_new, to):
                text, _, definers = self._new_lines[index]
                self._add(index, ChangedLine(new.line + index, "+", text[:EXCERPT_REACH]), definers)
            next_old, next_new = at + 1, to + 1

    def _add(self, position: int, line: ChangedLine, definers: Sequence[int]) -> None:
        for definer in definers:
            self._users[definer].append(len(self._changed))
        self._changed.append((position, line))

    def near(self, marked: set[int]) -> Iterator[tuple[int, int, ChangedLine]]:
        """Changed lines, each with its distance from the marked ones and its number in the diff."""
        marked = {index for index in marked if index < len(self._new_lines)}
        definers = {definer for index in marked for definer in self._new_lines[index].definers}
        distances = {order: 1 for index in marked for order in self._users.get(index, ())[-MOST_LINES:]}
        for index in marked | definers:
            middle = bisect_left(self._changed, index, key=lambda change: change[0])
            after = bisect_left(self._changed, index + 1, key=lambda change: change[0])
            for order in {*range(middle - _NEAR, middle + _NEAR), *range(after - _NEAR, after + _NEAR)}:
                if 0 <= order < len(self._changed):
                    distance = abs(self._changed[order][0] - index) + (0 if index in marked else _NEAR)
                    distances[order] = min(distance, distances.get(order, distance))
        return ((distance, order, self._changed[order][1]) for order, distance in distances.items())
