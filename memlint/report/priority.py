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
    )


def diagnostics(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings grouped by cause, each group with its most urgent one first."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        key = (finding.place.path, finding.cause) if finding.cause else number
        groups.setdefault(key, []).append(finding)
    return [sorted(group, key=urgency, reverse=True) for group in groups.values()]


def by_urgency(groups: list[list[Finding]]) -> list[list[Finding]]:
    """The first finding of each group, with its copies. Among equals, files and rules take turns."""
    heads = sorted(
        (group[0] for group in groups), key=lambda f: (urgency(f), not f.is_never_executed), reverse=True
    )
    copies: dict[tuple[str, ...], list[Finding]] = {}
    for head in heads:
        copies.setdefault((head.rule, head.function, head.message), []).append(head)
    in_file: Counter[tuple[str, str]] = Counter()
    of_rule: Counter[tuple[str, int]] = Counter()

    def rank(alike: list[Finding]) -> tuple[int, ...]:
        first = alike[0]
        in_file[first.rule, first.place.path] += 1
        turn = in_file[first.rule, first.place.path]
        of_rule[first.rule, turn] += 1
        return (*urgency(first), -turn, not first.is_never_executed, -of_rule[first.rule, turn])

    return sorted(copies.values(), key=rank, reverse=True)
