"""Checks a text and goes on to its fixes: to suggest them, or to make them until none is left."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from memlint.config.settings import Settings
from memlint.findings import Finding, Outcome
from memlint.fixes.drafts import Draft, mark_of, may_be_fixed
from memlint.fixes.text import Change, Revision
from memlint.run.checker import check_units, units
from memlint.run.linting import apply_settings, options_for
from memlint.syntax.source import Source
from memlint.unit import Unit

# One fix can make room for another, as when a clone that is now freed proves redundant.
_ROUNDS = 10


class Fixed(NamedTuple):
    revision: Revision
    # What remains.
    outcome: Outcome


def lint_and_suggest(source: Source, settings: Settings, unsafe: bool) -> Outcome:
    chunks, outcome = _lint(source, settings)
    if drafts := _drafts(source, chunks, outcome.findings, unsafe):
        from memlint.fixes.suggestions import attach_fixes

        attach_fixes(outcome, source, drafts)
    return outcome


def fix(
    source: Source, settings: Settings, unsafe: bool, hide: Callable[[Outcome], None] | None = None
) -> Fixed:
    """The findings that `hide` takes out are left alone."""
    revision, fixed = Revision(source.text), 0
    for rounds_left in reversed(range(_ROUNDS)):
        chunks, outcome = _lint(source, settings)
        shown = Outcome(list(outcome.findings))
        if hide and shown.findings:
            hide(shown)
        changes: list[Change] = []
        for draft in _drafts(source, chunks, shown.findings, unsafe) if rounds_left else ():
            from memlint.fixes.repairs import Repairs

            repairs = Repairs(draft)
            repairs.make_all(unsafe)
            changes += repairs.draft.revision.changes
            fixed += repairs.fixed
            outcome.notices += (f"{source.path}: {excuse}" for excuse in repairs.excuses)
        if not changes:
            break
        revision = revision.then(Revision(source.text, changes))
        source = Source(source.path, revision.text)
    outcome.fixed = fixed
    return Fixed(revision, outcome)


def _lint(source: Source, settings: Settings) -> tuple[list[Unit], Outcome]:
    options = options_for(settings)
    chunks = list(units(source, options))
    outcome = check_units(chunks, options)
    apply_settings(source, outcome, settings)
    return chunks, outcome


def _drafts(source: Source, chunks: list[Unit], findings: list[Finding], unsafe: bool) -> list[Draft]:
    wanted = defaultdict(list)
    starts = [unit.module.start for unit in chunks]
    for mark in (mark_of(finding, source) for finding in findings if may_be_fixed(finding, unsafe)):
        wanted[chunks[bisect_right(starts, mark[1]) - 1]].append(mark)
    drafts = (Draft.of(unit, marks) for unit, marks in wanted.items())
    return [draft for draft in drafts if draft.is_readable]
