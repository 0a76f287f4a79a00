"""Follows each fault through the stages of a pipeline, from the pass that introduces it to the end."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from memlint.analysis.faults import Fault
from memlint.checker import Options
from memlint.findings import Finding, Label, Level, Outcome
from memlint.passes.alignment import Alignment
from memlint.passes.assembly import assemble
from memlint.passes.changes import Changes
from memlint.passes.matching import Matching
from memlint.passes.stages import Stage
from memlint.passes.versions import Profile, Sighting, Version
from memlint.report.passes import Row
from memlint.suppression import UNCHECKED
from memlint.syntax.dumps import Key, Piece, When
from memlint.unit import Unit

# It is the job of later passes to mend these.
_PROVISIONAL = ("leak", "dealloc-precondition", "invalid-ir")
# In these dialects a buffer is a bare pointer or a structure.
_LOWERED = re.compile(r"(?<![!#\w])(?:llvm|spirv|emitc)\.\w|unrealized_conversion_cast")
_INPUT, _NOT_DUMPED = "(input)", "(not dumped)"


@dataclass(eq=False)
class _Track:
    """One fault. Its finding is worded as in the dump that first shows it."""

    finding: Finding
    born: Row
    # How many findings stand for it now.
    sightings: int = 0
    ended: Row | None = None
    is_hidden: bool = False

    @property
    def is_reported(self) -> bool:
        rule = self.finding.rule
        lasting = rule in ("incomplete-analysis",) or (
            self.finding.level is Level.ERROR and rule not in _PROVISIONAL
        )
        return not self.ended or self.is_hidden or lasting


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
        # The pass whose dump before it has been read, and none since.
        self._running = ""
        self._tracks: list[_Track] = []
        self._open: list[_Open] = []
        self._census: Counter[Profile] = Counter()

    def advance(self, stage: Stage) -> None:
        is_first = not self.rows
        is_after = stage.when in (When.AFTER, When.FAILED)
        row = Row(stage.flag if is_after else self._running or (_INPUT if is_first else _NOT_DUMPED))
        row.has_failed = stage.when is When.FAILED
        self._running = stage.flag if stage.when is When.BEFORE else ""
        if row.has_failed:
            self._outcome.notices.append(
                f"{row.name} failed" + ("" if is_first else "; what it left is not checked")
            )
        if is_first or not row.has_failed:
            if affected := self._changes.affected(stage.functions):
                row.has_changed = True
                self._follow(stage, affected, row)
            self._functions = stage.functions
            self._has_seen_whole |= stage.is_whole
        row.findings = len(self._open)
        if row.has_changed or row.name != _NOT_DUMPED:
            self.rows.append(row)

    def finish(self) -> Outcome:
        for track in self._tracks:
            rule, row = track.finding.rule, track.ended
            if row:
                (row.hides if track.is_hidden else row.mends)[rule] += 1
            if track.is_reported:
                is_blamed = bool(track.finding.blamed_pass) or track.born.name == _NOT_DUMPED
                (track.born.introduces if is_blamed else track.born.inherits)[rule] += 1
                self._outcome.findings.append(_with_fate(track))
        self._outcome.functions = len(self._seen)
        return self._outcome

    def _follow(self, stage: Stage, affected: set[str], row: Row) -> None:
        old, new = (
            {key: p for key, p in side.items() if key.name in affected}
            for side in (self._functions, stage.functions)
        )
        version = assemble(new, self.options)
        names = {f"@{name}" for name in affected} | {""}
        before = [entry for entry in self._open if entry.sighting.function in names]
        self._open = [entry for entry in self._open if entry.sighting.function not in names]
        earlier = {}
        if before and version.sightings:
            matching = Matching(
                [entry.sighting for entry in before], version.sightings, self._census, version.census
            )
            matching.allow_for_a_pass()
            earlier = matching.earlier
        blame = _Blame(row, old, version, self.options)
        hidden = {(track.finding.rule, track.finding.function) for track in self._tracks if track.is_hidden}
        for index, sighting in enumerate(version.sightings):
            finding = version.outcome.findings[index]
            if index in earlier:
                track = before[earlier[index]].track
            elif (sighting.rule, sighting.function) in hidden:
                continue
            else:
                is_known = self._has_seen_whole or sighting.function[1:] in self._seen
                track = _Track(blame.worded(index) if is_known else _already_present(finding), row)
                self._tracks.append(track)
            track.sightings += 1
            self._open.append(_Open(sighting, track))
        self._close(before, old, new, version, row)
        self._census = Counter(
            {profile: n for profile, n in self._census.items() if profile.function not in names}
        )
        self._census.update(version.census if version.sightings else {})
        self._seen.update(key.name for key in new)
        for name, count in version.outcome.unknown_ops.items():
            self._outcome.unknown_ops[name] = max(count, self._outcome.unknown_ops.get(name, 0))

    def _close(
        self, before: list[_Open], old: dict[Key, Piece], new: dict[Key, Piece], version: Version, row: Row
    ) -> None:
        obscured = None
        for sighting, track in before:
            track.sightings -= 1
            if not track.sightings:
                obscured = set(_obscured(old, new, version)) if obscured is None else obscured
                places = {sighting.function, sighting.profile.function, ""}
                track.ended, track.is_hidden = row, not obscured.isdisjoint(places)


def _obscured(old: dict[Key, Piece], new: dict[Key, Piece], version: Version) -> Iterator[str]:
    """The functions in which the analysis sees less than it did."""
    yield from (finding.function for finding in version.outcome.findings if finding.rule in UNCHECKED)
    for key in old.keys() & new.keys():
        was, text = old[key].text, new[key].text
        has_new_unknown = any(name in text and name not in was for name in version.outcome.unknown_ops)
        if has_new_unknown or len(_LOWERED.findall(text)) > len(_LOWERED.findall(was)):
            yield f"@{key.name}"


class _Blame:
    """Words the findings that one pass introduces, with the lines that they were before it."""

    def __init__(self, row: Row, old: dict[Key, Piece], version: Version, options: Options) -> None:
        self.row = row
        self.old = old
        self.version = version
        self.options = options

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(assemble(self.old, self.options).units, self.version.units)

    def worded(self, index: int) -> Finding:
        finding, found = self.version.outcome.findings[index], self.version.faults[index]
        finding = replace(finding, trace=(*(self._before(*found) if found else ()), *finding.trace))
        if self.row.name == _NOT_DUMPED:
            return replace(finding, message=f"after a pass that was not dumped, {finding.message}")
        return replace(finding, blamed_pass=self.row.name)

    def _before(self, unit: Unit, fault: Fault) -> Iterator[Label]:
        steps = []
        if fault.buffer.op:
            steps.append((self.alignment.earlier(unit, fault.buffer.op), "the buffer"))
        steps.append((self.alignment.vanished_clone(unit, fault), "a clone, which is now gone"))
        steps += [(self.alignment.earlier(unit, op), "the free") for op in fault.freed_at[:1]]
        if fault.op is not fault.buffer.op:
            steps.append((self.alignment.earlier(unit, fault.op), "the op that is now faulty"))
        for was, text in steps:
            if was:
                yield was[0].label(was[1], f"before {self.row.name}: {text}")


def _already_present(finding: Finding) -> Finding:
    return replace(finding, message=f"already present in the first dump: {finding.message}")


def _with_fate(track: _Track) -> Finding:
    finding = track.finding
    if not track.ended or finding.rule in UNCHECKED:
        return finding
    fate = "out of sight after" if track.is_hidden else "gone again after"
    return replace(finding, condition=f"{finding.condition} ({fate} {track.ended.name})".lstrip())
