"""Which findings belong together, and which to read first."""

from collections import Counter
from collections.abc import Iterable

from memlint.findings import Finding, Level, Recurrence

_RECURRENCES = (None, *Recurrence)


def urgency(finding: Finding) -> tuple[int, ...]:
    """Higher for corruption than for leaks, for what recurs than for what does not, and for what is large."""
    recurrence, size, _ = finding.cost or (None, None, None)
    rank = finding.level.rank
    return (
        finding.level is not Level.NOTE,
        rank + finding.corrupts - finding.is_leak_at_exit,
        rank,
        _RECURRENCES.index(recurrence),
        size or 0,
        not finding.is_never_executed,
    )


def diagnostics(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings grouped by cause, each group with its most urgent one first."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        key = (finding.place.path, finding.cause) if finding.cause else number
        groups.setdefault(key, []).append(finding)
    return [sorted(group, key=urgency, reverse=True) for group in groups.values()]


def by_urgency(groups: list[list[Finding]]) -> list[Finding]:
    """One finding for each group, less copies in other files. Among equals, the files take turns."""
    heads = sorted((group[0] for group in groups), key=urgency, reverse=True)
    turns: Counter[tuple[str, str]] = Counter()
    ranked: dict[tuple[str, ...], tuple[int, Finding]] = {}
    for head in heads:
        turns[head.rule, head.place.path] += 1
        ranked.setdefault(
            (head.rule, head.function, head.message), (-turns[head.rule, head.place.path], head)
        )
    order = sorted(ranked.values(), key=lambda pair: (urgency(pair[1]), pair[0]), reverse=True)
    return [head for _, head in order]
