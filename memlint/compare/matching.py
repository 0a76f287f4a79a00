"""Decides which findings of a later version are those of an earlier one.

Findings are paired by ever weaker likenesses. If a buffer is recognisably there in both versions, its
findings are paired only with each other, so that mending one buffer does not excuse breaking the next.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from memlint.compare.versions import Profile, Sighting

Likeness = Callable[[Sighting], Hashable]

_SAME_BUFFER: tuple[Likeness, ...] = (
    lambda s: (s.function, s.op, s.profile),
    lambda s: s.profile,
)
_CHANGED_BUFFER: tuple[Likeness, ...] = (
    lambda s: (s.function, s.op, s.profile.maker, s.profile.type),
    lambda s: (s.function, s.profile.maker, s.profile.type),
    lambda s: (s.function, s.op, s.profile.type),
    lambda s: (s.function, s.profile.uses),
    # The function was renamed or inlined.
    lambda s: (s.op, s.profile.maker, s.profile.type),
)
_REWRITTEN: tuple[Likeness, ...] = (lambda s: (s.function, s.profile.type), lambda s: s.function)


class Matching:
    """`earlier[i]` is the position in `before` of the finding that `after[i]` continues."""

    def __init__(
        self,
        before: Sequence[Sighting],
        after: Sequence[Sighting],
        census_before: Counter[Profile],
        census_after: Counter[Profile],
    ) -> None:
        self.before, self.after = before, after
        self.earlier: dict[int, int] = {}
        for likeness in _SAME_BUFFER:
            self._pair(likeness, range(len(before)), range(len(after)))
        self._lost = _unrecognised(before, census_before, census_after)
        self._strange = _unrecognised(after, census_after, census_before)
        for likeness in _CHANGED_BUFFER:
            self._pair(likeness, self._lost, self._strange)
        # An op that was lowered to several is faulty in each of them.
        self._spread(lambda old, new: old.op != new.op)

    def allow_for_a_pass(self) -> None:
        """A pass may rewrite a faulty op beyond recognition, or copy it as it inlines or unrolls."""
        for likeness in _REWRITTEN:
            self._pair(likeness, self._lost, self._strange)
        self._spread(lambda old, new: True)
        originals = {_original(sighting): index for index, sighting in enumerate(self.before)}
        for index in self._strange:
            if (key := _original(self.after[index])) in originals:
                self.earlier.setdefault(index, originals[key])

    def _pair(self, likeness: Likeness, olds: Sequence[int], news: Sequence[int]) -> None:
        taken = set(self.earlier.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in olds:
            if index not in taken:
                waiting[self.before[index].rule, likeness(self.before[index])].append(index)
        for index in news:
            sighting = self.after[index]
            if index not in self.earlier and (queue := waiting.get((sighting.rule, likeness(sighting)))):
                self.earlier[index] = queue.popleft()

    def _spread(self, applies: Callable[[Sighting, Sighting], bool]) -> None:
        """Lets the other findings on a paired finding's buffer continue the same earlier one."""
        by_buffer = {
            _on_buffer(self.after[new]): old
            for new, old in self.earlier.items()
            if applies(self.before[old], self.after[new])
        }
        for index, sighting in enumerate(self.after):
            if (key := _on_buffer(sighting)) in by_buffer:
                self.earlier.setdefault(index, by_buffer[key])


def _unrecognised(
    sightings: Sequence[Sighting], here: Counter[Profile], there: Counter[Profile]
) -> list[int]:
    return [index for index, s in enumerate(sightings) if there[s.profile] < max(here[s.profile], 1)]


def _on_buffer(sighting: Sighting) -> Hashable:
    return sighting.rule, sighting.profile, sighting.buffer


def _original(sighting: Sighting) -> Hashable:
    return sighting.rule, sighting.op, sighting.profile.maker, sighting.profile.type
