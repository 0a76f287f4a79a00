"""Walks each function that is called from outside, with unknown arguments."""

from contextlib import suppress

from memlint.analysis.accesses.blanks import find_blank_reads
from memlint.analysis.accesses.control import run_region
from memlint.analysis.accesses.faults import Accesses
from memlint.analysis.accesses.module import mentions_memref
from memlint.analysis.accesses.plans import plan
from memlint.analysis.accesses.scopes import unknowns_of
from memlint.analysis.accesses.terms import Origin, Symbol
from memlint.analysis.accesses.values import interval_of
from memlint.analysis.accesses.views import Buffer
from memlint.analysis.accesses.walk import Record, Unfollowed, Verdict, Walk
from memlint.graphs.functions import Function, Program
from memlint.ir import Value
from memlint.ir.types import Integer, MemRef, is_flag

# How much text may be walked again, for further calls of a function: so many characters, and times the module.
_FIRST_BUDGET, _BUDGET_PER_CHARACTER = 500_000, 4


def walk_roots(program: Program, indexing: list[Function]) -> Accesses:
    calls, record = program.calls, Record(program, plan)
    record.budget = _FIRST_BUDGET + _BUDGET_PER_CHARACTER * (program.module.end - program.module.start)
    concerned = _with_callers(program, indexing)
    for function in concerned:
        if not calls.callers[function]:
            _walk_from(record, function, is_called=function.name[1:] in program.referenced)
    # Other callers may give these anything. But those in the module show what they are meant for.
    walked = {function for function in concerned if not calls.callers[function]}
    for function in concerned:
        is_open = (
            function.is_public or function not in record.entered or function.name[1:] in program.referenced
        )
        record.skipped += [function] * is_open
        while record.skipped:
            if (skipped := record.skipped.pop()) in concerned and skipped not in walked:
                walked.add(skipped)
                _walk_from(record, skipped, is_called=True)
    verdicts = sorted(record.verdicts.items(), key=lambda item: item[0].start)
    return Accesses(
        list(record.faults.values()),
        proved=sum(verdict is Verdict.PROVED for _, verdict in verdicts),
        faulty=sum(verdict is Verdict.FAULTY for _, verdict in verdicts),
        undecided=[op for op, verdict in verdicts if verdict is Verdict.UNDECIDED],
    )


def _with_callers(program: Program, functions: list[Function]) -> dict[Function, None]:
    """Callers mostly come first."""
    found = program.calls.with_callers(functions)
    return {function: None for function in reversed(program.calls.callees) if function in found}


def _walk_from(record: Record, function: Function, is_called: bool) -> None:
    walk = Walk(record, follows_public_calls=not is_called)
    record.entered.add(function)
    with suppress(Unfollowed, RecursionError, OverflowError):
        if not function.is_damaged:
            _run(walk, function, is_called)
            return
    program = record.program
    record.skipped += program.calls.callees[function]
    for ops in program.ops_of(function).values():
        is_access = program.effects(ops[0]).indexing.access
        for op in ops if is_access and mentions_memref(program, ops[0]) else ():
            record.count(op, Verdict.UNDECIDED)


def _run(walk: Walk, function: Function, is_called: bool) -> None:
    for parameter in function.body.blocks[0].arguments:
        _bind(walk, parameter, is_called)
    for way in run_region(walk, function.body):
        for value in way.values if not is_called else ():
            view = walk.frame.view(value)
            for buffer in view.buffers if view else ():
                buffer.outlives = True
    if walk.postponed:
        looped_over = unknowns_of(*walk.open_loops)
        for decide in walk.postponed:
            decide(looped_over)
    find_blank_reads(walk)


def _bind(walk: Walk, parameter: Value, is_called: bool) -> None:
    type_, name = walk.program.type_of(parameter), parameter.name
    if isinstance(type_, Integer):
        origin = Origin.OPAQUE if is_called else Origin.FLAG if is_flag(type_) else Origin.NUMBER
        walk.frame.known[parameter] = Symbol(origin, 0, *interval_of(type_), name)
    elif isinstance(type_, MemRef):
        origin = Origin.OPAQUE if is_called else Origin.SIZE
        dynamic = [
            Symbol(origin, 0, 0, name=f"dimension {axis} of {name}")
            for axis, size in enumerate(type_.shape or ())
            if size is None
        ]
        sizes = walk.frame.sizes(parameter, type_, dynamic)
        buffer = walk.frame.known[parameter] = Buffer(name, None, type_, sizes, walk.scope)
        buffer.outlives = not is_called
        walk.track(buffer, is_full=True)
