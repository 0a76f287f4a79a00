"""Whether a fault that only one of two versions shows may be in the other too, among what it leaves open."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from memlint.compare.matching import Matching
from memlint.compare.snapshots import ARGUMENT, BufferRecord, Gaps, Outline, Symptom, symptoms_in
from memlint.findings import Finding


class Sight:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self._surroundings = cache(self._find_surroundings)

    def lost(self) -> Iterator[Finding]:
        lasting = {*self.matching.continues.values(), *self.matching.merged}
        for old in self.matching.olds:
            gone = (it for it in old.symptoms if not (it in lasting or it.finding.is_unchecked))
            yield from (it.finding for it in gone if self.hides(old, it))

    def hides(self, old: BufferRecord, symptom: Symptom) -> bool:
        """Whether a fault that is no longer found may still be there."""
        matching, function = self.matching, symptom.finding.function
        if any(matching.after.get(name, Outline()).is_unchecked for name in ("", old.function, function)):
            return True
        # What can be called from outside has not been deleted, but compiled to something else.
        if function not in matching.after and matching.before.get(function, Outline()).is_public:
            return True
        new = matching.became.get(old)
        if not symptom.is_lifetime:
            before, after = self._gaps(symptom, old, new)
            return bool(after if symptom.is_of_view else after - before) or matching.was_lowered(function)
        if new and symptom.finding.is_provisional and new.frees > old.frees:
            return False
        if new and new.is_followed is not None:
            return not new.is_followed
        return matching.was_lowered(function)

    def reveals(self, new: BufferRecord, symptom: Symptom) -> bool:
        """Whether a fault that was not found before may have been there."""
        matching, old = self.matching, self.matching.was.get(new)
        if symptom.finding.is_unchecked:
            return False
        if matching.before.get(symptom.finding.function, Outline()).is_unchecked:
            return True
        if symptom.is_lifetime:
            if not (old and old.obstacle):
                return False
            # What is certain is found even on a buffer that is not followed. So an obstacle must be gone,
            # and nothing else have become a free.
            home, shape = old.obstacle
            was, now = (it.get(home, Outline()).shapes[shape] for it in (matching.before, matching.after))
            return now < was and 0 <= new.frees - old.frees <= was - now
        function = symptom.finding.function
        if symptom.finding.rule == "data-race" and matching.was_lowered(function):
            # That an overrun of one dimension hits the elements of another thread only shows in bytes.
            earlier = (it for it in symptoms_in(matching.before) if it.finding.function == function)
            if any(it.finding.rule == "out-of-bounds" for it in earlier):
                return True
        before, after = self._gaps(symptom, old, new)
        return bool(before if symptom.is_of_view else before - after)

    def _gaps(self, symptom: Symptom, old: BufferRecord | None, new: BufferRecord | None) -> list[Gaps]:
        """The open ops of each version that may be the faulty one."""
        buffer = old or new
        homes = frozenset((symptom.finding.function, buffer.function if buffer else ""))
        sides = []
        for own, around in zip((old, new), self._surroundings(homes), strict=True):
            gaps = around + own.gaps if own and old and new else around
            sides.append(Counter({key: count for key, count in gaps.items() if key[0] in symptom.counts}))
        return sides

    def _find_surroundings(self, homes: frozenset[str]) -> list[Gaps]:
        """Those that are not known to be on another buffer, here and wherever this code may have gone."""
        before, after = snapshots = self.matching.before, self.matching.after
        callees = {name for it in snapshots for home in homes & it.keys() for name in it[home].callees}
        near = homes | callees | (before.keys() ^ after.keys())
        sides = []
        for snapshot, paired in zip(snapshots, (self.matching.became, self.matching.was), strict=True):
            gaps: Gaps = Counter()
            for name in near & snapshot.keys():
                gaps.update(snapshot[name].gaps)
                for buffer in snapshot[name].buffers:
                    if buffer not in paired or (buffer.kind == ARGUMENT and name not in homes):
                        gaps.update(buffer.gaps)
            sides.append(gaps)
        return sides
