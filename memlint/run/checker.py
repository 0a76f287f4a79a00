"""Checks one text: parses each chunk, and lets each rule read it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memlint.checking.checker import Checker
from memlint.dialects.tables import Tables
from memlint.findings import Outcome
from memlint.rule import Rule
from memlint.syntax.lit import LitFile
from memlint.syntax.parser import parse
from memlint.syntax.source import Source
from memlint.unit import Unit


@dataclass(frozen=True)
class Options:
    rules: tuple[Rule, ...]
    tables: Tables
    before_deallocation: bool = False


def units(source: Source, options: Options) -> Iterator[Unit]:
    lit = LitFile(source.text)
    for module in parse(source.text):
        yield Unit(source, module, options.tables, lit, options.before_deallocation)


def check_source(source: Source, options: Options) -> Outcome:
    return check_units(units(source, options), options)


def check_units(chunks: Iterable[Unit], options: Options) -> Outcome:
    return Checker(options.rules, options.tables).run_rules(chunks)
