"""Walks each function that may be called from outside, with unknown arguments."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import partial

from memlint.checks.accesses.control import run_region
from memlint.checks.accesses.elements import leave_undecided
from memlint.checks.accesses.faults import Accesses, AccessKind, Reason, Witness
from memlint.checks.accesses.handlers import plan
from memlint.checks.accesses.record import Record, Verdict
from memlint.checks.accesses.scopes import unknowns_of
from memlint.checks.accesses.unwritten import find_unwritten_reads
from memlint.checks.accesses.values import interval_of
from memlint.checks.accesses.views import Buffer
from memlint.checks.accesses.walk import Handlers, Irreducible, Walk
from memlint.graphs.functions import Program
from memlint.ir import Value
from memlint.ir.functions import Function
from memlint.ir.types import Integer, MemRef, is_flag
from memlint.solve.expressions import Origin, Symbol

# How much text may be walked again for further calls: so many characters, and so many times the module.
_FIRST_BUDGET, _BUDGET_PER_CHARACTER = 500_000, 4
_REASONS = {
    Verdict.UNDECIDED: Reason("unknown-index", "an index or a size is not known"),
    Verdict.TOO_COMPLEX: Reason("too-complex", "it is past a limit of the analysis, or needs islpy"),
}


def walk_entries(program: Program, functions: list[Function]) -> Accesses:
    """Checks the accesses of these functions."""
    calls, module = program.calls, program.module
    record = Record(program, _FIRST_BUDGET + _BUDGET_PER_CHARACTER * (module.end - module.start))
    handlers = Handlers(partial(plan, program))
    concerned = calls.with_callers(functions)
    # Callers mostly come after their callees in the text.
    ordered = [function for function in reversed(calls.callees) if function in concerned]
    for function in ordered:
        if not calls.callers[function]:
            concerned.remove(function)
            _walk_from(Walk(record, handlers, not _is_named(program, function)), function)
    # The callers in the module have shown what these are meant for, but others may give them anything.
    for function in ordered:
        if function in concerned and (
            function.is_public or function not in record.entered or _is_named(program, function)
        ):
            record.skipped.append(function)
        while record.skipped:
            if (skipped := record.skipped.pop()) in concerned:
                concerned.remove(skipped)
                _walk_from(Walk(record, handlers, is_outermost=False), skipped)
    verdicts = list(record.verdicts.values())
    undecided = [item for item in record.verdicts.items() if Verdict.PROVED < item[1] < Verdict.FAULTY]
    return Accesses(
        list(record.faults.values()),
        proved=verdicts.count(Verdict.PROVED),
        faulty=verdicts.count(Verdict.FAULTY),
        undecided={op: _REASONS[verdict] for op, verdict in sorted(undecided, key=lambda it: it[0].start)},
    )


def _is_named(program: Program, function: Function) -> bool:
    """Something other than a call may run it, such as the launch of a kernel."""
    return function.name[1:] in program.referenced


def _walk_from(walk: Walk, function: Function) -> None:
    program, record = walk.program, walk.record
    record.entered.add(function)
    with suppress(Irreducible, RecursionError, OverflowError):
        if not function.is_damaged:
            _run(walk, function, {})
            if walk.integers.is_approximate:
                _try_samples(walk, function)
            return
    record.skipped += program.calls.callees[function]
    for ops in program.ops_of(function).values():
        for op in ops if program.effects(ops[0]).indexing.access else ():
            leave_undecided(walk, op)


def _try_samples(general: Walk, function: Function) -> None:
    """With numbers for its sizes the function is affine. That proves nothing, but what goes wrong is real."""
    record = general.record
    for sample in general.shapes.samples():
        trial = copy(record)
        trial.verdicts, trial.faults, trial.skipped = {}, dict(record.faults), []
        _run(Walk(trial, general.handlers, is_outermost=True), function, sample)
        record.budget = trial.budget
        for key, fault in trial.faults.items():
            is_judged = fault.kind is AccessKind.OUT_OF_BOUNDS and fault.op in general.exactly_judged
            if key not in record.faults and not is_judged and fault.allocation in general.shapes.allocations:
                inputs = (*sample.items(), *fault.witness.inputs)
                record.report(fault._replace(witness=Witness(False, inputs, fault.witness.trips)))


def _run(walk: Walk, function: Function, sample: Mapping[str, int]) -> None:
    for parameter in function.body.blocks[0].arguments:
        if parameter.name in sample:
            walk.frame.known[parameter] = sample[parameter.name]
        else:
            _bind(walk, parameter)
    for way in run_region(walk, function.body):
        for view in filter(None, map(walk.frame.view, way.values)):
            for buffer in view.buffers:
                buffer.outlives = True
    looped_over = unknowns_of(*walk.open_loops) if walk.postponed else set()
    for solve in walk.postponed:
        solve(looped_over)
    find_unwritten_reads(walk)


def _bind(walk: Walk, parameter: Value) -> None:
    type_, name = walk.program.type_of(parameter), parameter.name
    if isinstance(type_, Integer):
        origin = Origin.OPAQUE if not walk.is_outermost else Origin.FLAG if is_flag(type_) else Origin.NUMBER
        walk.frame.known[parameter] = Symbol(origin, 0, *interval_of(type_), name)
    elif isinstance(type_, MemRef):
        origin = Origin.SIZE if walk.is_outermost else Origin.OPAQUE
        axes = (axis for axis, size in enumerate(type_.shape or ()) if size is None)
        dynamic = [Symbol(origin, 0, 0, name=f"dimension {axis} of {name}") for axis in axes]
        buffer = Buffer(name, None, type_, walk.frame.sizes(parameter, type_, dynamic), walk.scope)
        buffer.outlives = True
        walk.frame.known[parameter] = buffer
        walk.track(buffer, is_full=True)
