"""A union of boxes with constant corners, kept as sorted intervals of the first axis, each with the rest."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

# For each axis, the first element and the one after the last.
Box = tuple[tuple[float, float], ...]


@dataclass(slots=True)
class Boxes:
    starts: list[float] = field(default_factory=list)
    # What is covered from each start up to the next. None is nothing, and the last is None.
    slices: list[Boxes | None] = field(default_factory=list)

    def add(self, box: Box) -> int:
        """The number of intervals that it had to visit."""
        if not box:
            return 1
        first, end, work = self._cut(box[0][0]), self._cut(box[0][1]), 0
        for position in range(first, end):
            covered = self.slices[position] = self.slices[position] or Boxes()
            work += covered.add(box[1:])
        for position in range(end, first - 1, -1):
            if position and self.slices[position] == self.slices[position - 1]:
                del self.starts[position], self.slices[position]
        return work

    def _cut(self, start: float) -> int:
        """The position of an interval that starts there."""
        position = bisect_left(self.starts, start)
        if self.starts[position : position + 1] != [start]:
            self.starts.insert(position, start)
            self.slices.insert(position, _copy(self.slices[position - 1]) if position else None)
        return position

    def gaps(self, box: Box) -> Iterator[Box]:
        """The parts of the box that are not covered. With no axis there is none."""
        if not box:
            return
        start, end = box[0]
        position = bisect_right(self.starts, start)
        while start < end:
            stop = min(self.starts[position], end) if position < len(self.starts) else end
            covered = self.slices[position - 1] if position else None
            for rest in covered.gaps(box[1:]) if covered else [box[1:]]:
                yield ((start, stop), *rest)
            start, position = stop, position + 1


def _copy(boxes: Boxes | None) -> Boxes | None:
    return boxes and Boxes(list(boxes.starts), list(map(_copy, boxes.slices)))
