"""What a rule is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memlint.findings import Finding, Level

if TYPE_CHECKING:
    from memlint.unit import Unit


@dataclass(frozen=True)
class Rule:
    """A rule's file defines one of these as `RULE`.

    `doc` is Markdown: a one-sentence summary, what the rule finds and why that matters, and last a fenced
    `diff` that turns a bad example into a good one.
    """

    id: str
    level: Level
    doc: str
    check: Callable[["Unit"], Iterable[Finding]]
    cwe: int | None = None
    # Makes the findings of a file out of those of its chunks.
    merge: Callable[[list[Finding]], Iterable[Finding]] | None = None

    @property
    def summary(self) -> str:
        return self.doc.strip().partition("\n")[0]
