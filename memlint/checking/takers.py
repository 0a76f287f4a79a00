"""Checks the convention that a function without a body only borrows, against its body elsewhere.

A leak names its *borrowers*, the functions without a body that were given the buffer. A *taker* is a function
whose body frees or keeps an argument, or may hand it on to a taker. Where another chunk or file defines a
borrower as a taker, the text is checked again as if an op table said that the function may keep the buffer.
"""

from collections.abc import Iterable
from dataclasses import replace

from memlint.checking.borrowers import plain_borrowers
from memlint.checking.relays import MEMREF, POINTER, SCALAR, Takers
from memlint.dialects import spelling
from memlint.dialects.keys import ALL
from memlint.dialects.schema import Table
from memlint.dialects.tables import Tables
from memlint.findings import Assumption, Link, Outcome
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import MemRef, Pointer, Type, is_scalar
from memlint.unit import Unit


def note_borrowers_and_takers(unit: Unit, outcome: Outcome) -> None:
    program = unit.program
    borrowers = {name for fault in unit.analysis.faults for name in fault.borrowers}
    outcome.takers.update(_body(unit, function) for function in unit.analysis.takers)
    outcome.definitions |= {_body(unit, it): is_plain for it, is_plain in plain_borrowers(program).items()}
    for function in program.functions:
        calls = [op for op in program.calls_in(function) if op.operands]
        is_given_buffers = bool(calls) and not all(map(is_scalar, function.type.inputs))
        for op in calls if borrowers or is_given_buffers else ():
            callee = _callee(unit, op)
            if is_given_buffers:
                outcome.relays.add((_body(unit, function), callee))
            if callee.name in borrowers and not callee.place:
                outcome.borrowers.add(callee)


def _body(unit: Unit, function: Function) -> Link:
    op = function.op
    place = f"{unit.source.path}:{unit.source.line_of((op or function.body).start)}"
    if not op or spelling.is_internal(op):
        return Link(f"internal {function.name}", (), place)
    is_variadic = unit.source.text.find("...", op.start, op.head_end) >= 0
    return Link(function.name, () if is_variadic else _parameters(function.type.inputs), place)


def _callee(unit: Unit, call: Operation) -> Link:
    if function := unit.program.callee(call):
        return _body(unit, function)
    return Link("@" + spelling.symbol(call), _parameters(map(unit.program.type_of, call.operands)))


def _parameters(types: Iterable[Type | None]) -> tuple[str, ...]:
    """What a caller and a callee must agree on. Of other types, it is not known how they are passed."""
    kinds = []
    for type_ in types:
        if isinstance(type_, MemRef) and type_.shape is not None:
            kinds.append(f"{MEMREF} {len(type_.shape)} {''.join(type_.element.text.split())}")
        elif isinstance(type_, Pointer) or is_scalar(type_):
            kinds.append(POINTER if isinstance(type_, Pointer) else SCALAR)
        else:
            return ()
    return tuple(kinds)


def doubting(tables: Tables, takers: Takers) -> Tables:
    entries = {
        name: dict.fromkeys(["may_keep"] if place else ["reads", "writes"], ALL)
        for name, place in takers.items()
    }
    return Tables([Table(entries, {}, {}, {}), *tables.user_tables])


def name_definitions(outcome: Outcome, takers: Takers) -> None:
    def named(assumption: Assumption) -> Assumption:
        if where := takers.get(assumption.subject):
            return assumption._replace(text=f"{assumption.text}, against the definition at {where}")
        return assumption

    outcome.findings = [
        replace(finding, assumptions=tuple(map(named, finding.assumptions))) for finding in outcome.findings
    ]
