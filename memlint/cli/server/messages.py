"""Findings in the protocol's terms: diagnostics, code actions and positions."""

from collections.abc import Iterator

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from memlint.config.suppression import UNUSED
from memlint.findings import Edit, Finding, Label, Level, Place
from memlint.report.wording import one_line
from memlint.syntax.source import Source

# Editors slow down with more, and nobody reads them. The worst come first.
MOST_DIAGNOSTICS = 100
MOST_STEPS = 20
_SEVERITIES = {
    Level.ERROR: lsp.DiagnosticSeverity.Error,
    Level.WARNING: lsp.DiagnosticSeverity.Warning,
    Level.NOTE: lsp.DiagnosticSeverity.Information,
}
_TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))


class Messages:
    """About one version of one file. The codec counts columns in the units that the editor chose."""

    def __init__(self, uri: str, version: int | None, source: Source, codec: PositionCodec) -> None:
        self.uri, self.version, self.source, self.codec = uri, version, source, codec

    def diagnostics(self, findings: list[Finding], failure: str) -> list[lsp.Diagnostic]:
        if failure:
            return [
                lsp.Diagnostic(_TOP, f"not checked: {failure}", _SEVERITIES[Level.ERROR], source="memlint")
            ]
        worst = sorted(findings, key=lambda it: (-it.level.rank, not it.corrupts))[:MOST_DIAGNOSTICS]
        diagnostics = list(map(self._diagnostic, sorted(worst, key=lambda it: it.place)))
        if more := len(findings) - len(worst):
            message = f"{more:,} more findings are not shown; `memlint check` lists them all"
            diagnostics.append(lsp.Diagnostic(_TOP, message, _SEVERITIES[Level.NOTE], source="memlint"))
        return diagnostics

    def _diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        steps = [(step.place, step.text) for step in finding.trace[-MOST_STEPS:] if step.text]
        steps += [(it.place, f"assumes that {it.text}") for it in finding.assumptions[:MOST_STEPS]]
        return lsp.Diagnostic(
            self._range(finding.place),
            "\n".join(filter(None, (one_line(finding), finding.advice))),
            _SEVERITIES[finding.level],
            code=finding.rule,
            source="memlint",
            related_information=[
                lsp.DiagnosticRelatedInformation(lsp.Location(self.uri, self._range(place)), text)
                for place, text in steps
            ],
        )

    def actions(self, findings: list[Finding]) -> list[lsp.CodeAction]:
        """Findings on one line may share a fix, and those of one rule share a suppression."""
        offers = {
            (title, edits): (finding, safe)
            for finding in findings[:MOST_DIAGNOSTICS]
            for title, edits, safe in self._offers(finding)
        }
        return [
            lsp.CodeAction(
                title,
                lsp.CodeActionKind.QuickFix,
                diagnostics=[self._diagnostic(finding)],
                is_preferred=safe,
                edit=self._workspace_edit(edits),
            )
            for (title, edits), (finding, safe) in offers.items()
        ]

    def _workspace_edit(self, changes: tuple[Edit, ...]) -> lsp.WorkspaceEdit:
        """An editor that knows the form with a version prefers it, and refuses it for a newer text."""
        edits = [lsp.TextEdit(self._between(*change[:4]), change.text) for change in changes]
        document = lsp.OptionalVersionedTextDocumentIdentifier(self.uri, self.version)
        return lsp.WorkspaceEdit({self.uri: edits}, [lsp.TextDocumentEdit(document, edits)])

    def _offers(self, finding: Finding) -> Iterator[tuple[str, tuple[Edit, ...], bool]]:
        if fix := finding.fix:
            title = fix.title[:1].upper() + fix.title[1:]
            yield title if fix.safe else f"{title} (unsafe)", fix.edits, fix.safe
        if not (finding.is_unchecked or finding.rule == UNUSED):
            number, line = finding.place.line, self._line(finding.place.line)
            indent, ending = line[: len(line) - len(line.lstrip(" \t"))], line[len(line.rstrip("\r\n")) :]
            comment = f"{indent}// memlint: ignore[{finding.rule}]" + (ending or "\n")
            yield f"Ignore {finding.rule} on this line", (Edit(number, 1, number, 1, comment),), False

    def hover(self, description: Label | None) -> lsp.Hover | None:
        if not description:
            return None
        # Plain text, so that no name in the file is read as markup.
        return lsp.Hover(
            lsp.MarkupContent(lsp.MarkupKind.PlainText, description.text), self._range(description.place)
        )

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self.source.line_starts):
            return len(self.source.text)
        line, within = self._line(position.line + 1), lsp.Position(0, position.character)
        return (
            self.source.line_starts[position.line]
            + self.codec.position_from_client_units([line], within).character
        )

    def _range(self, place: Place) -> lsp.Range:
        return self._between(place.line, place.column, place.line, place.end_column)

    def _between(self, line: int, column: int, end_line: int, end_column: int) -> lsp.Range:
        return lsp.Range(self._position(line, column), self._position(end_line, end_column))

    def _position(self, line: int, column: int) -> lsp.Position:
        before = self._line(line)[: column - 1]
        return lsp.Position(
            line - 1, len(before) if before.isascii() else self.codec.client_num_units(before)
        )

    def _line(self, number: int) -> str:
        start, *end = self.source.line_starts[number - 1 : number + 1] or [len(self.source.text)]
        return self.source.text[start : end[0] if end else None]
