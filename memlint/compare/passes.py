"""Names the pass that leads to each stage, as a row of the table that `blame` prints."""

from dataclasses import dataclass, field
from enum import StrEnum

from memlint.compare.assembly import changed
from memlint.compare.stages import Stage
from memlint.syntax.dumps import Symbols
from memlint.syntax.headers import When

INPUT, NOT_DUMPED = "(input)", "(not dumped)"


class Effect(StrEnum):
    CHANGED = ""
    UNCHANGED = "no change"
    SKIPPED = "not analysed"
    FAILED = "failed"


class Deed(StrEnum):
    INHERITS = "already present"
    INTRODUCES = "introduces"
    MENDS = "mends"
    HIDES = "lost sight of"
    REVEALS = "first shows"


@dataclass(eq=False)
class Row:
    name: str
    effect: Effect
    number: int
    # How many there are after the pass, those that a later pass mends included; None if as before.
    findings: int | None = None
    # It did something to a fault that is reported.
    matters: bool = False
    # The rule of each fault.
    deeds: dict[Deed, list[str]] = field(default_factory=lambda: {deed: [] for deed in Deed})


class PassHistory:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._symbols: Symbols = {}
        # For each pass, the number of rows when it last began; and the changes that no `After` dump showed.
        self._began: dict[str, int] = {}
        self._unclaimed: list[Row] = []

    def advance(self, stage: Stage) -> Row | None:
        """The stage's row, if there is something new to analyse."""
        is_after, has_failed = stage.when in (When.AFTER, When.FAILED), stage.when is When.FAILED
        name = stage.flag if is_after else stage.running or (NOT_DUMPED if self.rows else INPUT)
        # What a failed pass leaves need not be valid, and is only better than nothing.
        is_new = not (has_failed and self.rows) and bool(changed(self._symbols, stage.symbols))
        if is_new or name != NOT_DUMPED:
            self.add(name, Effect.FAILED if has_failed else Effect.CHANGED if is_new else Effect.UNCHANGED)
        if is_after:
            self._claim_nested_changes(name)
        elif is_new:
            self._unclaimed.append(self.rows[-1])
        if stage.when is When.BEFORE:
            self._began[stage.flag] = len(self.rows)
        if not is_new:
            return None
        self._symbols = stage.symbols
        return self.rows[-1]

    def add(self, name: str, effect: Effect) -> None:
        self.rows.append(Row(name, effect, len(self.rows)))

    def _claim_nested_changes(self, flag: str) -> None:
        """The inliner runs other passes as it goes, and what changes between those is its own work."""
        began = self._began.pop(flag, len(self.rows))
        while self._unclaimed and self._unclaimed[-1].number >= began:
            self._unclaimed.pop().name = flag
