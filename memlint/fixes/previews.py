"""Changes as the lines that they remove and add, for a report to show without the file."""

from collections.abc import Iterator

from memlint.findings import ChangedLine
from memlint.fixes.text import Change, Revision
from memlint.syntax.source import EXCERPT_REACH, Source


def preview(source: Source, changes: list[Change]) -> Iterator[ChangedLine]:
    """The changes are in order. Lines that are added have the numbers that they will have."""
    grown = 0
    for start, end, group in _by_lines(source.text, changes):
        number = source.line_of(start)
        is_insertion = start == end and len(group) == 1
        old = _lines(source.text[start:end])
        new = _lines(group[0].text if is_insertion else Revision(source.text, group, start, end).text)
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        yield from (ChangedLine(at, "-", line) for at, line in enumerate(old, number))
        yield from (ChangedLine(at, "+", line) for at, line in enumerate(new, number + grown))
        grown += len(new) - len(old)


def _by_lines(text: str, changes: list[Change]) -> list[tuple[int, int, list[Change]]]:
    """Stretches of whole lines, each with the changes in it."""
    groups: list[tuple[int, int, list[Change]]] = []
    for change in changes:
        start = text.rfind("\n", 0, change.start) + 1
        group: list[Change] = []
        if groups and start <= groups[-1][1]:
            start, _, group = groups.pop()
        is_whole = text[change.end - 1 : change.end] == "\n" and change.text[-1:] in "\n"
        group.append(change)
        groups.append(
            (start, change.end if is_whole else text.find("\n", change.end) + 1 or len(text), group)
        )
    return groups


def _lines(text: str) -> list[str]:
    return [line[:EXCERPT_REACH].rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []
