"""Which findings belong together, and which to read first."""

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
        not finding.is_never_executed,
        size or 0,
    )


def diagnostics(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings grouped by cause, each group with its most urgent one first."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        key = (finding.place.path, finding.cause) if finding.cause else number
        groups.setdefault(key, []).append(finding)
    return [sorted(group, key=urgency, reverse=True) for group in groups.values()]


def leading(findings: Iterable[Finding]) -> list[Finding]:
    """The most urgent first. One finding stands for its rule in its file, and for its copies in others."""
    leaders = []
    seen: set[tuple[str, ...]] = set()
    for finding in sorted(findings, key=urgency, reverse=True):
        kinds = {(finding.rule, finding.place.path), (finding.rule, finding.function, finding.message)}
        if seen.isdisjoint(kinds):
            leaders.append(finding)
            seen |= kinds
    return leaders
