"""Follows each fault through the stages of a pipeline, from the pass that introduces it to the end."""

from dataclasses import dataclass

from memlint.checking.checker import Checker
from memlint.compare.assembly import affected, assemble, changed
from memlint.compare.changes import Changes
from memlint.compare.matching import Matching
from memlint.compare.snapshots import Buffer, Outline, Snapshot, Symptom, symptoms_in, take_snapshot
from memlint.compare.stages import Stage
from memlint.compare.tracks import INPUT, NOT_DUMPED, Effect, Row, Track
from memlint.findings import Outcome
from memlint.syntax.dumps import Symbols
from memlint.syntax.headers import When

# Once this much text has been analysed, dumps are taken so many at a time, and bisected if faults differ.
BISECT_AFTER = 10_000_000
STRIDE = 8


@dataclass
class _Step:
    """A stage that changed something."""

    stage: Stage
    row: Row
    # Whether a function that is new here was made by the pass.
    knows_input: bool
    # The names of the symbols that were analysed, and what came of it.
    analysis: tuple[set[str], Snapshot] | None = None


class Blame:
    def __init__(self, checker: Checker, every_dump: bool = False) -> None:
        self.checker = checker
        self.every_dump = every_dump
        self.rows: list[Row] = []
        # The pass whose dump before it was the last one read.
        self.running = ""
        # For each pass, the number of rows when it last began; and the changes that no `After` dump showed.
        self._began: dict[str, int] = {}
        self._unclaimed: list[Row] = []
        self._outcome = Outcome()
        self._latest: Symbols = {}
        self._has_seen_whole = False
        self._pending: list[_Step] = []
        self._characters = 0
        # The program as it was last analysed.
        self._symbols: Symbols = {}
        self._snapshot: Snapshot = {}
        # The latest analysis that took in every function.
        self._whole: tuple[Symbols, Outcome] | None = None
        self._functions: set[str] = set()
        self._tracks: list[Track] = []
        # The tracks of the snapshot's symptoms. One that is out of sight keeps its last symptom.
        self._open: dict[Symptom, Track] = {}

    def advance(self, stage: Stage) -> None:
        is_after = stage.when in (When.AFTER, When.FAILED)
        name = stage.flag if is_after else self.running or (NOT_DUMPED if self.rows else INPUT)
        self.running = stage.flag if stage.when is When.BEFORE else ""
        if is_after:
            self._claim_nested_changes(stage.flag)
        if stage.when is When.FAILED and self.rows:
            self._add_row(name, Effect.FAILED)
            self._outcome.notices.append(f"{name} failed; the IR that it left is not checked")
            return
        if changed(self._latest, stage.symbols):
            self._add_row(name, Effect.FAILED if stage.when is When.FAILED else Effect.CHANGED)
            self._pending.append(_Step(stage, self.rows[-1], self._has_seen_whole))
            if not is_after:
                self._unclaimed.append(self.rows[-1])
        elif name != NOT_DUMPED:
            self._add_row(name, Effect.UNCHANGED)
        if self.running:
            self._began[self.running] = len(self.rows)
        self._latest = stage.symbols
        self._has_seen_whole |= stage.is_whole
        if self.every_dump or self._characters < BISECT_AFTER or len(self._pending) == STRIDE:
            self._catch_up()

    def finish(self, last_pass_is_known: bool) -> Outcome:
        self._catch_up()
        outcome = self._outcome
        if self.running and last_pass_is_known:
            self._add_row(self.running, Effect.UNCHANGED)
        elif self.running:
            outcome.notices.append(f"there is no dump after {self.running}, so what it did is not checked")
        outcome.functions = len(self._functions)
        last = self._last_analysis()
        outcome.buffers, outcome.accesses = last.buffers, last.accesses
        for track in self._tracks:
            rule = track.first.rule
            if track.ended:
                (track.ended.hides if track.is_hidden else track.ended.mends)[rule] += 1
            if track.is_reported:
                (track.born.introduces if track.changes else track.born.inherits)[rule] += 1
                outcome.findings.append(track.verdict())
        for previous, row in zip(self.rows, self.rows[1:], strict=False):
            if row.effect is not Effect.CHANGED:
                row.findings = previous.findings
        if skipped := sum(row.effect is Effect.SKIPPED for row in self.rows):
            outcome.notices.append(
                f"to save time, {skipped:,} of the dumps were not analysed, since the faults before and "
                "after them are the same; --every-dump also finds a fault that comes and goes"
            )
        return outcome

    def _last_analysis(self) -> Outcome:
        """Of the whole program as it ends, which says what was followed."""
        if self._whole and self._whole[0] is self._symbols:
            return self._whole[1]
        return self.checker.run_rules(
            assemble(self._symbols, {key.name for key in self._symbols}, self.checker)
        )

    def _add_row(self, name: str, effect: Effect) -> None:
        self.rows.append(Row(name, effect, len(self.rows)))

    def _claim_nested_changes(self, flag: str) -> None:
        """The inliner runs other passes as it goes, and what changes between those is its own work."""
        began = self._began.pop(flag, len(self.rows))
        while self._unclaimed and self._unclaimed[-1].number >= began:
            self._unclaimed.pop().name = flag

    def _catch_up(self) -> None:
        steps, self._pending = self._pending, []
        if steps:
            self._bisect(steps)

    def _bisect(self, steps: list[_Step]) -> None:
        *skipped, last = steps
        names, after = self._analyse(last)
        functions = {"", *(f"@{name}" for name in names)}
        before = {name: outline for name, outline in self._snapshot.items() if name in functions}
        olds, news = symptoms_in(before), symptoms_in(after)
        matching = Matching(before, after, is_one_pass=True) if olds or news else None
        if skipped and matching and not self._is_uneventful(matching, olds, news):
            self._bisect(steps[: len(steps) // 2])
            self._bisect(steps[len(steps) // 2 :])
            return
        for step in skipped:
            step.row.effect = Effect.SKIPPED
        self._snapshot = {name: it for name, it in self._snapshot.items() if name not in functions} | after
        if matching:
            self._follow(matching, last)
        self._symbols = last.stage.symbols
        self._functions.update(f"@{key.name}" for key, symbol in self._symbols.items() if symbol.has_body)
        last.row.findings = sum(not track.ended for track in self._open.values())

    def _analyse(self, step: _Step) -> tuple[set[str], Snapshot]:
        symbols = step.stage.symbols
        names = affected(self._symbols, symbols)
        if not (step.analysis and names <= step.analysis[0]):
            snapshot, outcome = take_snapshot(assemble(symbols, names, self.checker), self.checker)
            step.analysis = names, snapshot
            if all(key.name in names for key, symbol in symbols.items() if symbol.has_body):
                self._whole = symbols, outcome
            self._characters += sum(len(symbol.text) for key, symbol in symbols.items() if key.name in names)
            unknown = self._outcome.unknown_ops
            unknown.update({op: max(count, unknown.get(op, 0)) for op, count in outcome.unknown_ops.items()})
        return step.analysis

    def _is_uneventful(self, matching: Matching, olds: list[Symptom], news: list[Symptom]) -> bool:
        in_sight = {old for old in olds if not self._open[old].ended}
        same = {new: old for new, old in matching.continues.items() if new.finding.level is old.finding.level}
        return len(same) == len(news) == len(in_sight) and set(same.values()) == in_sight

    def _follow(self, matching: Matching, step: _Step) -> None:
        earlier = {symptom: self._open.pop(symptom) for symptom in symptoms_in(matching.before)}
        changes = Changes(self._symbols, step.stage.symbols)
        found = [(symptom, buffer) for buffer in matching.news for symptom in buffer.symptoms]
        lasting = set()
        # Of the symptoms of one fault, the most certain speaks for it.
        for symptom, buffer in sorted(found, key=lambda it: -it[0].finding.level.rank):
            finding = symptom.finding
            if symptom not in matching.continues:
                is_new = step.knows_input or finding.function in self._functions
                track = Track(
                    finding, step.row, changes if is_new else None, matching.reveals(buffer, symptom)
                )
                track.is_in_dead_code = is_new and matching.after[finding.function].is_dead
                self._tracks.append(track)
            elif (track := earlier[matching.continues[symptom]]) not in lasting:
                track.revise(finding, step.row)
                track.ended, track.is_hidden = None, False
            self._open[symptom] = track
            lasting.add(track)
        for buffer in matching.olds:
            vanished, buffer.symptoms = [it for it in buffer.symptoms if earlier[it] not in lasting], []
            for symptom in vanished:
                self._end(earlier[symptom], symptom, buffer, matching, step.row)

    def _end(self, track: Track, symptom: Symptom, old: Buffer, matching: Matching, row: Row) -> None:
        """A fault that is out of sight stays with its buffer, since it may come back into it."""
        new = matching.became.get(old)
        if not track.ended:
            track.ended, track.is_hidden = row, matching.hides(old, symptom)
        elif new and new.is_followed and symptom.is_lifetime:
            track.ended, track.is_hidden = row, False
        if track.is_hidden:
            if not (new or old.symptoms):
                self._snapshot.setdefault(old.function, Outline()).buffers.append(old)
            (new or old).symptoms.append(symptom)
            self._open[symptom] = track
