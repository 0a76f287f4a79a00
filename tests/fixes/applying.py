"""Applies the fixes that reports show, as an editor would."""

from functools import partial
from pathlib import Path

import checking

import memlint
from memlint.fixes.editing.text import Change, Revision
from memlint.fixes.fixer import suggest
from memlint.syntax.source import Source

TABLES = [Path(__file__).with_name("borrowers.toml")]
checker = partial(checking.checker, TABLES)
fix_text = partial(memlint.fix_text, op_tables=TABLES)


def suggestions(text, unsafe):
    """Each finding that has a fix, and the text with only that one made."""
    source = Source("case.mlir", text)

    def offset(line, column):
        return source.line_starts[line - 1] + column - 1

    for finding in suggest(source, checker().lint, unsafe).findings:
        if finding.fix:
            changes = (Change(offset(*edit[:2]), offset(*edit[2:4]), edit.text) for edit in finding.fix.edits)
            yield finding, Revision(text, changes).text
