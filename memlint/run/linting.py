"""Checks one text under its settings: the analysis, then suppression comments and the user's levels."""

from dataclasses import replace
from functools import cache

from memlint.config.registry import enabled_rules
from memlint.config.settings import Settings
from memlint.config.suppression import suppress
from memlint.dialects.tables import load_tables
from memlint.findings import Finding, Level, Outcome
from memlint.run.checker import Options, check_source
from memlint.syntax.source import Source


def lint(source: Source, settings: Settings) -> Outcome:
    outcome = check_source(source, options_for(settings))
    apply_settings(source, outcome, settings)
    return outcome


@cache
def options_for(settings: Settings) -> Options:
    return Options(
        enabled_rules(settings), load_tables(settings.op_tables), bool(settings.before_deallocation)
    )


def apply_settings(source: Source, outcome: Outcome, settings: Settings) -> None:
    rules = options_for(settings).rules
    suppress(source, outcome, rules, settings)
    if chosen := dict(settings.levels):
        usual = {rule.id: rule.level for rule in rules}
        outcome.findings = [
            _at_level(finding, chosen[finding.rule], usual[finding.rule])
            if finding.rule in chosen
            else finding
            for finding in outcome.findings
        ]


def _at_level(finding: Finding, chosen: Level, usual: Level) -> Finding:
    # A finding below its rule's level is in doubt, and no setting makes it more certain.
    in_doubt = finding.level.rank < usual.rank
    return finding if in_doubt and chosen.rank > finding.level.rank else replace(finding, level=chosen)
