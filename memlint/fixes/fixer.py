"""Checks a text and goes on to its fixes: to suggest them, or to make them until none is left."""

from collections.abc import Callable

from memlint.findings import Outcome
from memlint.fixes.versions import Focus, Lint, Version
from memlint.syntax.source import Source


def suggest(source: Source, lint: Lint, unsafe: bool) -> Outcome:
    version = Version(source, Focus(lint, unsafe))
    if version.wanted:
        from memlint.fixes.suggestions import attach_fixes

        with version.keeping_findings():
            attach_fixes(version)
    return version.outcome


def fix(source: Source, lint: Lint, unsafe: bool, hide: Callable[[Outcome], None] | None = None) -> Version:
    """The findings that `hide` takes out are left alone."""
    version = Version(source, Focus(lint, unsafe, hide))
    if version.wanted:
        from memlint.fixes.verification import Repairer

        return Repairer(version).repair_all()
    return version
