"""Checks the convention that a function without a body only borrows, against its body elsewhere.

A leak names its *borrowers*, the functions without a body that were given the buffer. A *taker* is a function
whose body frees or keeps an argument, or may hand it on to a taker. Where another chunk or file defines a
borrower as a taker, the text is checked again as if an op table said that the function may keep the buffer.
"""

from collections.abc import Iterator
from dataclasses import replace

from memlint.checking.relays import Takers
from memlint.dialects import spelling
from memlint.dialects.keys import read_selector
from memlint.dialects.schema import Table
from memlint.dialects.tables import Tables
from memlint.findings import Assumption, Outcome
from memlint.ir.functions import Function
from memlint.ir.types import is_scalar
from memlint.unit import Unit


def note_borrowers_and_takers(unit: Unit, outcome: Outcome) -> None:
    outcome.borrowers.update(*(fault.borrowers for fault in unit.analysis.faults))
    for function in unit.analysis.takers:
        line = unit.source.line_of((function.op or function.body).start)
        outcome.takers[function.name] = f"{unit.source.path}:{line}"
    outcome.relays.update(_relays(unit))


def _relays(unit: Unit) -> Iterator[tuple[str, str]]:
    """A callee with a body here is named by its place, since no namesake elsewhere can stand in for it."""
    program = unit.program

    def here(function: Function) -> str:
        return f"{unit.source.path}:{function.body.start}"

    for function in program.functions:
        calls = [op for op in program.calls_in(function) if op.operands]
        for op in calls if calls and not all(map(is_scalar, function.type.inputs)) else ():
            callee = program.callee(op)
            yield function.name, here(function)
            yield here(function), here(callee) if callee else "@" + spelling.symbol(op)


def doubting(tables: Tables, takers: Takers) -> Tables:
    entries = {name: {"may_keep": read_selector("all")} for name in takers}
    return Tables([Table(entries, {}, {}), *tables.user_tables])


def name_definitions(outcome: Outcome, takers: Takers) -> None:
    def named(assumption: Assumption) -> Assumption:
        if where := takers.get(assumption.subject):
            return assumption._replace(text=f"{assumption.text}, against the definition at {where}")
        return assumption

    outcome.findings = [
        replace(finding, assumptions=tuple(map(named, finding.assumptions))) for finding in outcome.findings
    ]
