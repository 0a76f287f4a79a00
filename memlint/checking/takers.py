"""Checks the convention that a function without a body only borrows, against its body elsewhere.

A leak names its *borrowers*, the functions without a body that were given the buffer. A *taker* is a function
whose body frees or keeps an argument. Where another chunk or file defines a borrower as a taker, the text is
checked again as if an op table said that the function may keep the buffer.
"""

from dataclasses import replace

from memlint.dialects.keys import read_selector
from memlint.dialects.schema import Table
from memlint.dialects.tables import Tables
from memlint.findings import Assumption, Outcome
from memlint.unit import Unit

# Where each is defined, as "path:line", by its "@name".
Takers = dict[str, str]


def note_borrowers_and_takers(unit: Unit, outcome: Outcome) -> None:
    outcome.borrowers.update(*(fault.borrowers for fault in unit.analysis.faults))
    for function in unit.analysis.takers:
        line = unit.source.line_of((function.op or function.body).start)
        outcome.takers[function.name] = f"{unit.source.path}:{line}"


def doubting(tables: Tables, takers: Takers) -> Tables:
    entries = {name: {"may_keep": read_selector("all")} for name in takers}
    return Tables([Table(entries, {}), *tables.user_tables])


def name_definitions(outcome: Outcome, takers: Takers) -> None:
    def named(assumption: Assumption) -> Assumption:
        if where := takers.get(assumption.subject):
            return assumption._replace(text=f"{assumption.text}, unlike its namesake at {where}")
        return assumption

    outcome.findings = [
        replace(finding, assumptions=tuple(map(named, finding.assumptions))) for finding in outcome.findings
    ]
