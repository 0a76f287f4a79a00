"""Makes the checker that settings ask for: their rules and tables, then suppression comments and levels."""

from dataclasses import replace
from functools import lru_cache, partial

from memlint.checking.checker import Checker
from memlint.config.documents import TomlDocument
from memlint.config.registry import enabled_rules
from memlint.config.settings import Settings
from memlint.config.suppression import suppress
from memlint.dialects.schema import parse_table
from memlint.dialects.tables import Tables, load_tables
from memlint.findings import Finding, Level, Outcome
from memlint.rule import Rule
from memlint.syntax.source import Source


@lru_cache(maxsize=64)
def checker_for(settings: Settings) -> Checker:
    return Checker(
        enabled_rules(settings),
        tables_of(settings.op_tables),
        bool(settings.before_deallocation),
        partial(_apply, settings),
    )


@lru_cache(maxsize=64)
def tables_of(files: tuple[TomlDocument, ...]) -> Tables:
    return Tables([parse_table(file.content, file.path) for file in files]) if files else load_tables()


def _apply(settings: Settings, source: Source, outcome: Outcome, rules: tuple[Rule, ...]) -> None:
    suppress(source, outcome, rules, settings)
    outcome.unproved = outcome.left_open if settings.require_proof else 0
    if settings.levels or settings.leaks_at_exit:
        usual = {rule.id: rule.level for rule in rules}
        outcome.findings = [replace(it, level=_level(it, settings, usual)) for it in outcome.findings]


def _level(finding: Finding, settings: Settings, usual: dict[str, Level]) -> Level:
    levels = [dict(settings.levels).get(finding.rule, finding.level)]
    # A finding below its rule's level is in doubt, and no setting makes it more certain.
    if finding.level.rank < usual.get(finding.rule, finding.level).rank:
        levels.append(finding.level)
    if finding.is_leak_at_exit and settings.leaks_at_exit:
        levels.append(settings.leaks_at_exit)
    return min(levels, key=lambda level: level.rank)
