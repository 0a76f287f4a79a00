"""Takes the stages of a pipeline in turn, and analyses as little of them as tells where each fault begins."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from memlint.checking.checker import Checker
from memlint.compare.assembly import affected, assemble
from memlint.compare.changes import Changes
from memlint.compare.passes import Effect, PassHistory, Row
from memlint.compare.snapshots import Snapshot, take_snapshot
from memlint.compare.stages import Stage
from memlint.compare.tracks import Tracker
from memlint.findings import Outcome
from memlint.syntax.dumps import Symbols

# After this much text or this many dumps, they are taken so many at a time, and bisected if faults differ.
BISECT_AFTER, MANY_DUMPS = 10_000_000, 64
STRIDE = 8


@dataclass
class _Step:
    """A stage that changed something."""

    symbols: Symbols
    row: Row
    # Whether a function that is new here was made by the pass.
    knows_input: bool
    # The names of the symbols that were analysed, and what came of it.
    analysis: tuple[set[str], Snapshot, Outcome] | None = None


class Blame:
    def __init__(self, checker: Checker, every_dump: bool = False) -> None:
        self.checker, self.every_dump = checker, every_dump
        self.passes, self._tracker = PassHistory(), Tracker()
        # The program as it was last analysed, and the outcome if that was all of it.
        self._symbols: Symbols = {}
        self._whole: Outcome | None = None
        self._unknown_ops: Counter[str] = Counter()
        self._characters = self._analyses = 0

    def follow(self, stages: Iterable[Stage]) -> None:
        steps = []
        for stage in stages:
            if row := self.passes.advance(stage):
                steps.append(_Step(stage.symbols, row, stage.knows_input))
                is_early = self._characters < BISECT_AFTER and self._analyses < MANY_DUMPS
                if self.every_dump or is_early or len(steps) == STRIDE:
                    self._bisect(steps)
                    steps = []
        if steps:
            self._bisect(steps)

    def verdict(self) -> Outcome:
        """What was followed is said of the program as it ends."""
        last = self._whole or self.checker.run_rules(
            assemble(self._symbols, _names(self._symbols), self.checker)
        )
        findings, rows = self._tracker.findings(), self.passes.rows
        notices = [
            f"{row.name} failed; the IR that it left is not checked"
            for row in rows[1:]
            if row.effect is Effect.FAILED
        ]
        if skipped := sum(row.effect is Effect.SKIPPED for row in rows):
            notices.append(
                f"to save time, {skipped:,} of the dumps were not analysed, since the faults before and "
                "after them are the same; --every-dump also finds a fault that comes and goes"
            )
        functions = len(self._tracker.functions)
        return replace(
            last, findings=findings, functions=functions, unknown_ops=self._unknown_ops, notices=notices
        )

    def _bisect(self, steps: list[_Step]) -> None:
        *skipped, last = steps
        # A function can mean something else in the light of the rest of its module, such as a runtime that
        # frees all at its end. So a part of the program is only trusted to show that nothing has happened.
        everything = _names(self._symbols) | _names(last.symbols)
        has_same_symbols = self._symbols.keys() == last.symbols.keys()
        for wanted in (affected(self._symbols, last.symbols), everything)[not has_same_symbols :]:
            names, snapshot, outcome = self._analyse(last, wanted)
            matching = self._tracker.match(names, snapshot)
            if self._tracker.is_uneventful(matching):
                break
        if skipped and not self._tracker.is_uneventful(matching):
            self._bisect(steps[: len(steps) // 2])
            self._bisect(steps[len(steps) // 2 :])
            return
        for step in skipped:
            step.row.effect = Effect.SKIPPED
        self._tracker.advance(matching, last.row, Changes(self._symbols, last.symbols), last.knows_input)
        self._symbols, self._whole = last.symbols, outcome if names >= _names(last.symbols) else None

    def _analyse(self, step: _Step, names: set[str]) -> tuple[set[str], Snapshot, Outcome]:
        if not (step.analysis and names <= step.analysis[0]):
            snapshot, outcome = take_snapshot(assemble(step.symbols, names, self.checker), self.checker)
            step.analysis = names, snapshot, outcome
            self._analyses += 1
            self._characters += sum(len(it.text) for key, it in step.symbols.items() if key[-1].name in names)
            self._unknown_ops |= outcome.unknown_ops
        return step.analysis


def _names(symbols: Symbols) -> set[str]:
    return {key[-1].name for key, symbol in symbols.items() if symbol.has_body}
