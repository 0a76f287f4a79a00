"""Changes as the lines that they remove and add, for a report to show without the file."""

from collections.abc import Iterator

from memlint.findings import ChangedLine
from memlint.fixes.editing.text import LINE_END, Change, Revision
from memlint.syntax.source import EXCERPT_REACH, Source


def preview(source: Source, changes: list[Change]) -> Iterator[ChangedLine]:
    """The changes are in order. Lines that are added have the numbers that they will have."""
    grown = 0
    for start, end, group in _by_lines(source, changes):
        number = source.line_of(start)
        within = (Change(first - start, last - start, text) for first, last, text in group)
        old, new = _lines(part := source.text[start:end]), _lines(Revision(part, within).text)
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        for sign, first, lines in (("-", number, old), ("+", number + grown, new)):
            for at, line in enumerate(lines, first):
                yield ChangedLine(at, sign, line[:EXCERPT_REACH])
        grown += len(new) - len(old)


def _by_lines(source: Source, changes: list[Change]) -> list[tuple[int, int, list[Change]]]:
    """Stretches of whole lines, each with the changes in it."""
    groups: list[tuple[int, int, list[Change]]] = []
    for change in changes:
        start, end = source.line_start(change.start), change.end
        group: list[Change] = []
        if groups and start <= groups[-1][1]:
            start, _, group = groups.pop()
        if not (source.line_start(end) == end and change.text[-1:] in "\r\n"):
            end = rest.end() if (rest := LINE_END.search(source.text, end)) else len(source.text)
        group.append(change)
        groups.append((start, end, group))
    return groups


def _lines(text: str) -> list[str]:
    lines = LINE_END.split(text)
    return lines if lines[-1] else lines[:-1]
