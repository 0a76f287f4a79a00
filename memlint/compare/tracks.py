"""The life of each fault in a pipeline, from the pass that introduces it to the end."""

from dataclasses import dataclass, replace

from memlint.compare.changes import Changes
from memlint.compare.matching import Matching
from memlint.compare.passes import NOT_DUMPED, Deed, Row
from memlint.compare.sight import Sight
from memlint.compare.snapshots import BufferRecord, Outline, Snapshot, Symptom, symptoms_in
from memlint.findings import Finding, Level


@dataclass(eq=False)
class Track:
    # As in the dump that first shows the fault.
    first: Finding
    born: Row
    # None if the fault was there when its function was first dumped.
    changes: Changes | None = None
    # The pass may only have brought it into sight.
    was_unseen: bool = False
    # Nothing calls its function, as while the inliner is at work.
    is_in_dead_code: bool = False
    # As in the dump in which it last became more certain or less.
    revised: tuple[Finding, Row] | None = None
    ended: Row | None = None
    is_hidden: bool = False

    @property
    def finding(self) -> Finding:
        return self.revised[0] if self.revised else self.first

    def revise(self, finding: Finding, row: Row) -> None:
        """An op that may free a buffer puts its leak in doubt, but no op undoes what has happened."""
        known = self.finding.level
        if finding.level.rank > known.rank or (finding.level is not known and finding.is_provisional):
            self.revised = finding, row

    @property
    def is_reported(self) -> bool:
        # A pass that breaks a program has a bug even if a later one happens to cover it up.
        finding = self.finding
        is_lasting = finding.level is Level.ERROR and not (finding.is_provisional or self.is_in_dead_code)
        return not self.ended or self.is_hidden or is_lasting or finding.is_unchecked

    def verdict(self) -> Finding:
        finding, message = self.finding, self.finding.message
        remarks = []
        if self.revised:
            remarks.append(f"as seen after {self.revised[1].name}")
        if self.ended and not finding.is_unchecked:
            name = self.ended.name
            remarks.append(f"{name} lost sight of it" if self.is_hidden else f"gone again after {name}")
        if remarks:
            message += f" ({'; '.join(remarks)})"
        # Causes are told apart by offsets, which two dumps may share.
        finding = replace(finding, cause=finding.cause and f"{finding.cause} after pass {self.born.number}")
        if not self.changes:
            return replace(finding, message=f"already present in the first dump: {message}")
        finding = replace(finding, pass_changes=self.changes.around(self.first))
        if self.was_unseen:
            return replace(
                finding, message=f"not decided before {self.born.name}, which first shows it: {message}"
            )
        if self.born.name == NOT_DUMPED:
            return replace(finding, message=f"after a pass that was not dumped, {message}")
        return replace(finding, message=message, blamed_pass=self.born.name)


class Tracker:
    def __init__(self) -> None:
        # All that there have been.
        self.functions: set[str] = set()
        self._snapshot: Snapshot = {}
        self._tracks: list[Track] = []
        # The tracks of the snapshot's symptoms. One that is out of sight keeps its last symptom.
        self._open: dict[Symptom, Track] = {}

    def match(self, names: set[str], after: Snapshot) -> Matching:
        """`after` has what is left of the functions of these names."""
        functions = {"", *(f"@{name}" for name in names)}
        before = {name: outline for name, outline in self._snapshot.items() if name in functions}
        return Matching(before, after, is_one_pass=True)

    def is_uneventful(self, matching: Matching) -> bool:
        in_sight = {old for old in symptoms_in(matching.before) if not self._open[old].ended}
        same = [old for new, old in matching.continues.items() if new.finding.level is old.finding.level]
        return len(same) == len(symptoms_in(matching.after)) == len(in_sight) and set(same) == in_sight

    def advance(self, matching: Matching, row: Row, changes: Changes, knows_input: bool) -> None:
        self._snapshot = {name: it for name, it in self._snapshot.items() if name not in matching.before}
        self._snapshot.update(matching.after)
        earlier = {symptom: self._open.pop(symptom) for symptom in symptoms_in(matching.before)}
        found = [(symptom, buffer) for buffer in matching.news for symptom in buffer.symptoms]
        lasting, sight = set(), Sight(matching)
        # Of the symptoms of one fault, the most certain speaks for it.
        for symptom, buffer in sorted(found, key=lambda it: -it[0].finding.level.rank):
            finding = symptom.finding
            if symptom not in matching.continues:
                self._tracks.append(track := Track(finding, row))
                if knows_input or finding.function in self.functions:
                    track.changes, track.was_unseen = changes, sight.reveals(buffer, symptom)
                    track.is_in_dead_code = matching.after[finding.function].is_dead
            elif (track := earlier[matching.continues[symptom]]) not in lasting:
                track.revise(finding, row)
                track.ended, track.is_hidden = None, False
            self._open[symptom] = track
            lasting.add(track)
        lasting.update(earlier[symptom] for symptom in matching.merged)
        for buffer in matching.olds:
            vanished, buffer.symptoms = [it for it in buffer.symptoms if earlier[it] not in lasting], []
            for symptom in vanished:
                self._end(earlier[symptom], symptom, buffer, sight, row)
        self.functions.update(filter(None, matching.after))
        row.findings = sum(not track.ended for track in self._open.values())

    def _end(self, track: Track, symptom: Symptom, old: BufferRecord, sight: Sight, row: Row) -> None:
        """A fault that is out of sight stays with its buffer, since it may come back into it."""
        new = sight.matching.became.get(old)
        if not track.ended:
            track.ended, track.is_hidden = row, sight.hides(old, symptom)
        elif new and new.is_followed and symptom.is_lifetime:
            track.ended, track.is_hidden = row, False
        if track.is_hidden:
            if not (new or old.symptoms):
                self._snapshot.setdefault(old.function, Outline()).buffers.append(old)
            (new or old).symptoms.append(symptom)
            self._open[symptom] = track

    def findings(self) -> list[Finding]:
        """Also tells each row what its pass did."""
        for track in self._tracks:
            if track.ended:
                track.ended.deeds[Deed.HIDES if track.is_hidden else Deed.MENDS].append(track.first.rule)
            if track.is_reported:
                track.born.matters = (track.ended or track.born).matters = True
                made = Deed.INTRODUCES if track.changes else Deed.INHERITS
                track.born.deeds[Deed.REVEALS if track.was_unseen else made].append(track.first.rule)
        return [track.verdict() for track in self._tracks if track.is_reported]
