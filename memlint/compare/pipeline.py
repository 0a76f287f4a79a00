"""Follows each fault through the stages of a pipeline, from the pass that introduces it to the end."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from memlint.compare.assembly import assemble
from memlint.compare.changes import Changes
from memlint.compare.charges import Charge
from memlint.compare.matching import Matching
from memlint.compare.stages import Stage
from memlint.compare.versions import Profile, Sighting, Version
from memlint.compare.visibility import Visibility
from memlint.config.suppression import UNCHECKED
from memlint.findings import Finding, Level, Outcome
from memlint.report.passes import Row
from memlint.report.wording import counted
from memlint.run.checker import Options
from memlint.syntax.dumps import Key, Piece, When

# It is the job of later passes to mend these.
_PROVISIONAL = ("leak", "dealloc-precondition")
_INPUT, _NOT_DUMPED = "(input)", "(not dumped)"


@dataclass(eq=False)
class _Track:
    """One fault. Its finding is worded as in the dump that first shows it."""

    finding: Finding
    born: Row
    is_inherited: bool = False
    # It appeared as the function was lowered, and is likelier a limit of the analysis than a fault.
    is_artefact: bool = False
    # Nothing calls its function, as while the inliner is at work.
    is_in_dead_code: bool = False
    ended: Row | None = None
    is_hidden: bool = False

    @property
    def is_reported(self) -> bool:
        rule, level = self.finding.rule, self.finding.level
        # A pass that breaks a program has a bug even if a later one happens to cover it up.
        is_lasting = level is Level.ERROR and rule not in _PROVISIONAL and not self.is_in_dead_code
        return not self.ended or self.is_hidden or is_lasting or rule in UNCHECKED


class _Open(NamedTuple):
    sighting: Sighting
    track: _Track


class Pipeline:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.rows: list[Row] = []
        self._outcome = Outcome()
        self._changes = Changes()
        self._functions: dict[Key, Piece] = {}
        self._seen: set[str] = set()
        self._has_seen_whole = False
        # The pass whose dump before it was the last one read.
        self._running = ""
        self._tracks: list[_Track] = []
        self._open: list[_Open] = []
        # The buffers of the functions that have findings.
        self._census: Counter[Profile] = Counter()

    def advance(self, stage: Stage) -> None:
        is_after = stage.when in (When.AFTER, When.FAILED)
        name = stage.flag if is_after else self._running or (_NOT_DUMPED if self.rows else _INPUT)
        row = Row(name, has_failed=stage.when is When.FAILED)
        self._running = stage.flag if stage.when is When.BEFORE else ""
        if row.has_failed and self.rows:
            self._outcome.notices.append(f"{name} failed; the IR that it left is not checked")
        else:
            if affected := self._changes.affected(stage.functions):
                row.has_changed = True
                self._follow(stage, affected, row)
            self._functions = stage.functions
            self._has_seen_whole |= stage.is_whole
        row.findings = sum(not track.is_artefact for _, track in self._open)
        if row.has_changed or name != _NOT_DUMPED:
            self.rows.append(row)

    def finish(self) -> Outcome:
        outcome = self._outcome
        for track in (track for track in self._tracks if not track.is_artefact):
            rule = track.finding.rule
            if track.ended:
                (track.ended.hides if track.is_hidden else track.ended.mends)[rule] += 1
            if track.is_reported:
                (track.born.inherits if track.is_inherited else track.born.introduces)[rule] += 1
                outcome.findings.append(_with_fate(track))
        for name, count in Counter(t.born.name for t in self._tracks if t.is_artefact).items():
            outcome.notices.append(
                f"{name} is not blamed for {counted(count, 'finding')} in functions that it lowered out of "
                "sight; `memlint check` on its output lists them"
            )
        outcome.functions = len(self._seen)
        return outcome

    def _follow(self, stage: Stage, affected: set[str], row: Row) -> None:
        old, new = (_only(affected, functions) for functions in (self._functions, stage.functions))
        version = assemble(new, self.options)
        visibility = Visibility(old, new, version.outcome)
        charge = Charge("" if row.name == _NOT_DUMPED else row.name, old, version)
        names = {"", *(f"@{name}" for name in affected)}
        before = [entry for entry in self._open if entry.sighting.function in names]
        self._open = [entry for entry in self._open if entry.sighting.function not in names]
        continued = self._continued(before, version)
        # A fault that went out of sight may come back into it.
        hidden = {(track.finding.rule, track.finding.function) for track in self._tracks if track.is_hidden}
        for index, sighting in enumerate(version.sightings):
            if index in continued:
                self._open.append(_Open(sighting, continued[index]))
            elif (sighting.rule, sighting.function) not in hidden or sighting.rule in UNCHECKED:
                self._tracks.append(self._new_track(index, charge, visibility, row))
                self._open.append(_Open(sighting, self._tracks[-1]))
        lasting = {track for _, track in self._open}
        for sighting, track in before:
            if track not in lasting:
                track.ended, track.is_hidden = row, visibility.was_obscured(sighting)
        self._take_stock(version, names)
        self._seen.update(f"@{key.name}" for key in new)

    def _continued(self, before: list[_Open], version: Version) -> dict[int, _Track]:
        if not (before and version.sightings):
            return {}
        matching = Matching(
            [entry.sighting for entry in before], version.sightings, self._census, version.census
        )
        matching.allow_for_a_pass()
        return {new: before[old].track for new, old in matching.earlier.items()}

    def _new_track(self, index: int, charge: Charge, visibility: Visibility, row: Row) -> _Track:
        finding, sighting = charge.version.outcome.findings[index], charge.version.sightings[index]
        if not (self._has_seen_whole or sighting.function in self._seen):
            message = f"already present in the first dump: {finding.message}"
            return _Track(replace(finding, message=message), row, is_inherited=True)
        if finding.rule not in UNCHECKED and visibility.was_lowered(sighting):
            return _Track(finding, row, is_artefact=True)
        return _Track(charge.worded(index), row, is_in_dead_code=finding.function in charge.version.uncalled)

    def _take_stock(self, version: Version, names: set[str]) -> None:
        self._census = Counter({key: n for key, n in self._census.items() if key.function not in names})
        if version.sightings:
            self._census.update(version.census)
        unknown = self._outcome.unknown_ops
        unknown.update({op: max(n, unknown.get(op, 0)) for op, n in version.outcome.unknown_ops.items()})


def _only(names: set[str], functions: dict[Key, Piece]) -> dict[Key, Piece]:
    return {key: piece for key, piece in functions.items() if key.name in names}


def _with_fate(track: _Track) -> Finding:
    finding = track.finding
    if not track.ended or finding.rule in UNCHECKED:
        return finding
    fate = "out of sight after" if track.is_hidden else "gone again after"
    return replace(finding, message=f"{finding.message} ({fate} {track.ended.name})")
