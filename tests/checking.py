"""Runs every rule on a text, as `memlint check` does without settings."""

from memlint.checking.catalog import built_in_rules
from memlint.checking.checker import Checker
from memlint.dialects.tables import load_tables
from memlint.syntax.source import Source

FAULTS = (
    "leak",
    "double-free",
    "use-after-free",
    "invalid-free",
    "syntax-error",
    "invalid-ir",
    "incomplete-analysis",
)


def checker(tables=(), before_deallocation=False):
    return Checker(tuple(built_in_rules().values()), load_tables(tuple(tables)), before_deallocation)


def outcome_of(text, tables=(), before_deallocation=False):
    return checker(tables, before_deallocation).check(Source("case.mlir", text))


def check(text, **options):
    return outcome_of(text, **options).findings


def faults(text):
    return {(finding.rule, finding.place.line) for finding in check(text) if finding.rule in FAULTS}
