"""Checks one text: parses each chunk, and lets each rule read it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from memlint.checking.catalog import built_in_rules
from memlint.checking.relays import Takers, all_takers, takers_among
from memlint.checking.takers import doubting, name_definitions, note_borrowers_and_takers
from memlint.checks.ownership.stack import on_deep_stack, stop_if_interrupted
from memlint.dialects.tables import Tables
from memlint.findings import Outcome
from memlint.rule import Rule
from memlint.syntax.lit import LitFile
from memlint.syntax.parser import parse
from memlint.syntax.source import Source
from memlint.unit import Unit

# Hides findings and changes their levels, in place. It is told which rules ran.
Policy = Callable[[Source, Outcome, tuple[Rule, ...]], None]


@dataclass(frozen=True)
class Checker:
    rules: tuple[Rule, ...]
    tables: Tables
    before_deallocation: bool = False
    policy: Policy | None = None
    # Of the functions that the text only declares, those that are known to do more than borrow.
    takers: Takers = field(default_factory=dict)

    def check(self, source: Source) -> Outcome:
        """What the user is to see."""
        return self.lint(source)[1]

    def lint(self, source: Source) -> tuple[list[Unit], Outcome]:
        """As `check`, for one who needs the units afterwards."""
        units = list(self.units(source))
        outcome = self.run_rules(units)
        takers = takers_among(outcome.borrowers, all_takers(outcome)) if outcome.borrowers else {}
        if contradicted := {name: where for name, where in takers.items() if name not in self.takers}:
            return self.knowing(contradicted).lint(source)
        if self.takers:
            name_definitions(outcome, self.takers)
        self.apply_policy(source, outcome)
        return units, outcome

    def units(self, source: Source) -> Iterator[Unit]:
        lit = LitFile(source.text)
        for module in parse(source.text):
            yield Unit(source, module, self.tables, lit, self.before_deallocation)

    def run_rules(self, units: Iterable[Unit]) -> Outcome:
        outcome = Outcome(files=1)
        # A change of threads for each chunk takes as long as a small function's analysis. But a user's rule
        # stays on the user's thread, where Ctrl-C reaches it.
        work = partial(self._add_findings, units, outcome)
        if all(rule.id in built_in_rules() for rule in self.rules):
            on_deep_stack(work)
        else:
            work()
        for rule in self.rules:
            if rule.merge and (own := [finding for finding in outcome.findings if finding.rule == rule.id]):
                others = [finding for finding in outcome.findings if finding.rule != rule.id]
                outcome.findings = [*others, *rule.merge(own)]
        outcome.findings.sort(key=lambda finding: (finding.place.line, finding.place.column, finding.rule))
        return outcome

    def _add_findings(self, units: Iterable[Unit], outcome: Outcome) -> None:
        for unit in units:
            stop_if_interrupted()
            outcome.findings += [finding for rule in self.rules for finding in rule.check(unit)]
            unit.add_counts(outcome)
            note_borrowers_and_takers(unit, outcome)

    def apply_policy(self, source: Source, outcome: Outcome) -> None:
        if self.policy:
            self.policy(source, outcome, self.rules)

    def knowing(self, takers: Takers) -> "Checker":
        if not takers:
            return self
        return replace(self, tables=doubting(self.tables, takers), takers=self.takers | takers)

    def with_rules(self, *rules: Rule) -> "Checker":
        return replace(self, rules=tuple({rule.id: rule for rule in (*self.rules, *rules)}.values()))

    def without_rules(self, *ids: str) -> "Checker":
        return replace(self, rules=tuple(rule for rule in self.rules if rule.id not in ids))
