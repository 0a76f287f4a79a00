"""Goes once fixes and comparisons are handed a checker."""

from memlint.config.checkers import checker_for
from memlint.config.settings import Settings
from memlint.findings import Outcome
from memlint.run.checker import Options
from memlint.syntax.source import Source


def options_for(settings: Settings) -> Options:
    checker = checker_for(settings)
    return Options(checker.rules, checker.tables, checker.before_deallocation)


def apply_settings(source: Source, outcome: Outcome, settings: Settings) -> None:
    checker_for(settings).apply_policy(source, outcome)
