"""Walks each function that may be called from outside, with unknown arguments."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy

from memlint.checks.accesses.control import run_function
from memlint.checks.accesses.environment import GuessLog
from memlint.checks.accesses.faults import AccessKind, Verdict, Witness
from memlint.checks.accesses.launches import enter_launch
from memlint.checks.accesses.record import Record
from memlint.checks.accesses.threads import settle
from memlint.checks.accesses.unwritten import find_unwritten_reads
from memlint.checks.accesses.views import Buffer
from memlint.checks.accesses.walk import Walk
from memlint.checks.races.log import Races
from memlint.core.flow import Flow
from memlint.core.graph import Term
from memlint.core.launch import Launch
from memlint.errors import BudgetError
from memlint.ir.functions import Function
from memlint.ir.types import Array, Box, Integer, MemRef, Named, Tensor, Type, is_flag
from memlint.solve.arithmetic import interval_of
from memlint.solve.counters import unknowns_of
from memlint.solve.expressions import Origin, Symbol

_MAX_SAMPLED_WORK, _MAX_GUESSED_WORK, _MAX_CARRIED, _MAX_ROUNDS = 500, 1_000, 14, 6


def walk_entries(
    record: Record,
    functions: Sequence[Function],
    uncalled: Collection[Function],
    named: Collection[Function],
    roots: Collection[Function],
) -> None:
    """Callers come first. Something other than a call may run those that are `named`.

    The `roots` have no callers outside their own recursion. Any other that no walk meets is dead code.
    """
    waiting, roots = (
        dict.fromkeys(functions),
        set(roots).union(*(it.passed_over for it in record.flows.values())),
    )
    for function in functions:
        if function in uncalled:
            del waiting[function]
            _walk_from(record, function, is_outermost=function not in named)
    # The callers in the module have shown what these are meant for, but others may give them anything.
    for function in functions:
        is_missed = function not in record.entered and (function in roots or record.given_up)
        if record.is_open(function) or function in named or is_missed:
            record.skipped.append(function)
        while record.skipped:
            if (skipped := record.skipped.pop()) in waiting:
                del waiting[skipped]
                _walk_from(record, skipped, is_outermost=False)
    record.entered.update(waiting)


def _walk_from(record: Record, function: Function, is_outermost: bool) -> None:
    if flow := record.flows.get(function):
        with suppress(RecursionError, OverflowError, BudgetError):
            for launch in record.launches.get(function, ()):
                _run(Walk(record, function, is_outermost=True), flow, {}, launch)
            if function in record.launches:
                return
            record.opened = {}
            _run(walk := Walk(record, function, is_outermost), flow, {})
            if _is_worth_guessing(walk):
                _try_invariants(walk, function, flow)
            if walk.integers.is_approximate and _is_worth_sampling(walk):
                _try_samples(walk, function, flow)
            return
    record.given_up.add(function)


def _is_worth_guessing(walk: Walk) -> bool:
    """The guesses grow with the square of what the loops carry."""
    is_small = walk.work < _MAX_GUESSED_WORK and len(walk.guesses.carried) <= _MAX_CARRIED
    return walk.guesses.may_help and is_small and not walk.solver.is_spent


def _is_worth_sampling(walk: Walk) -> bool:
    """Numbers for the sizes do nothing about what lies behind pointers."""
    return not (walk.has_pointers and (walk.solver.is_spent or walk.work > _MAX_SAMPLED_WORK))


def _apart(record: Record) -> Record:
    """For a walk whose verdicts do not count."""
    trial = copy(record)
    trial.verdicts, trial.opened, trial.reads, trial.nests = {}, {}, {}, {}
    trial.faults, trial.skipped, trial.races = dict(record.faults), [], None
    return trial


def _try_invariants(first: Walk, function: Function, flow: Flow) -> None:
    record, guesses = first.record, GuessLog(set(first.guesses.carried.values()))
    for _ in range(_MAX_ROUNDS):
        guesses.has_failed = False
        _run(Walk(trial := _apart(record), function, first.is_outermost, guesses), flow, {})
        if not guesses.has_failed:
            record.skipped += trial.skipped
            for op, before in record.opened.items():
                if op not in trial.opened and record.verdicts[op] is not Verdict.FAULTY:
                    record.verdicts[op] = before
            return


def _try_samples(general: Walk, function: Function, flow: Flow) -> None:
    """With numbers for its sizes the function is affine. That proves nothing, but what goes wrong is real."""
    record = general.record
    for sample in general.shapes.samples():
        trial = _apart(record)
        trial.races = record.races and Races(record.races.ops, record.races.is_asynchronous)
        _run(Walk(trial, function, is_outermost=True), flow, sample)
        for key, fault in trial.faults.items():
            is_judged = fault.kind is AccessKind.OUT_OF_BOUNDS and fault.op in general.exactly_judged
            if key not in record.faults and not is_judged and fault.allocation in general.shapes.allocations:
                inputs = (*sample.items(), *fault.witness.inputs)
                record.report(fault._replace(witness=Witness(False, inputs, fault.witness.trips)))


def _run(walk: Walk, flow: Flow, sample: Mapping[str, int], launch: Launch | None = None) -> None:
    environment, walk.is_trial = walk.environment, bool(sample)
    # Its ports stand for what lies in memory, which is data.
    own = len(flow.parameters) - len(flow.interface.inputs)
    for parameter, type_ in zip(flow.parameters[:own], flow.interface.parameter_types, strict=False):
        if parameter.value and parameter.value.name in sample:
            environment.bind(parameter, sample[parameter.value.name])
        elif parameter.value:
            _bind(walk, parameter, parameter.value.name, type_)
    walk.shapes.sizes |= {environment.number(it): walk.scope for it in flow.parameters if it in flow.sizes}
    walk.shapes.maybe_negative += (
        environment.number(it) for it in flow.parameters if it in flow.maybe_negative
    )
    for port in (it for it in flow.parameters[own:] if walk.is_outermost and not it.doubt):
        environment.unknown(port).is_free = True
    for pointer, (each, numbers) in flow.stated.items():
        if pointer not in environment.views:
            _bind(walk, pointer, "", None)
        [buffer] = environment.views[pointer].buffers
        buffer.described = each, [*map(environment.number, numbers)]
    if launch and not enter_launch(walk, flow, walk.entered[0].body.blocks[0].arguments, launch):
        return
    returned = run_function(walk, flow, environment)
    if walk.guesses.loops:
        return
    for _, where, step in returned:
        for term, type_ in zip(step.terms, flow.interface.result_types, strict=False):
            for buffer in where.view(term, type_).buffers if isinstance(type_, MemRef) else ():
                buffer.outlives = True
    looped_over = unknowns_of(*walk.open_loops) if walk.postponed else set()
    for solve in walk.postponed:
        solve(looped_over)
    find_unwritten_reads(walk)
    if not sample:
        settle(walk)


def _bind(walk: Walk, parameter: Term, name: str, type_: Type | None) -> None:
    environment = walk.environment
    if isinstance(type_, Integer):
        origin = Origin.OPAQUE if not walk.is_outermost else Origin.FLAG if is_flag(type_) else Origin.NUMBER
        environment.bind(parameter, symbol := Symbol(origin, 0, *interval_of(type_), name))
        symbol.value, symbol.is_free = parameter.value, True
        return
    sizes, content = None, type_.content if isinstance(type_, Box) else None
    type_ = content if isinstance(content, Array) else type_
    if isinstance(type_, MemRef | Tensor | Array) and type_.shape is not None:
        origin = Origin.SIZE if walk.is_outermost else Origin.OPAQUE
        axes = (axis for axis, size in enumerate(type_.shape) if size is None)
        dynamic = [Symbol(origin, 0, 0, name=f"dimension {axis} of {name}") for axis in axes]
        for symbol in dynamic:
            symbol.value, symbol.is_free = parameter.value, True
        sizes = environment.sizes(parameter, type_.shape, dynamic)
    buffer = Buffer(
        name, None, type_ if isinstance(type_, MemRef | Tensor | Array) else None, sizes, walk.scope
    )
    buffer.outlives = True
    # Accesses through a dialect's own pointers count in elements.
    buffer.is_of_bytes &= not isinstance(type_, Named)
    environment.define(parameter, buffer)
    walk.track(buffer, is_full=True)
