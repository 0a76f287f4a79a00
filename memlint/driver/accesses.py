"""Runs the checks of accesses on a module, and counts every op that reads or writes memory."""

from collections.abc import Mapping
from contextlib import suppress

from memlint.checks.accesses.faults import Accesses, Reason, Tally, Verdict
from memlint.checks.accesses.record import Record
from memlint.checks.ownership.stack import on_deep_stack
from memlint.checks.races.log import Races
from memlint.core.accesses import Reshapes
from memlint.core.arithmetic import Computes
from memlint.core.flow import Flow
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.indexing import Moves, Part
from memlint.dialects.keys import select
from memlint.driver.races import Threading, count_regions
from memlint.errors import BudgetError
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import Box, MemRef, Pointer, Tensor, Type
from memlint.lower.groups import build_flows
from memlint.lower.tensors import is_on_tensors, is_settled


def check_accesses(program: Program, flows: Mapping[Function, Flow]) -> Accesses:
    """`flows` has those that are built already."""
    samples = {it: (ops[0] for ops in program.ops_of(it).values()) for it in program.functions}
    checked = [it for it, ops in samples.items() if any(_is_checked(program, op) for op in ops)]
    races, threading = None, Threading(program)
    if program.features.has_threads:
        races = Races(threading, program.features.has_tokens)
        regions = {it: threading.regions(it) for it in program.functions}
        checked = [*dict.fromkeys((*checked, *filter(regions.get, regions)))]
    found, record, walked = Accesses(), Record({}, set()), set[Function]()
    if checked:
        record = _walk(program, checked, flows, races)
        found.faults = [*map(record.judged, record.faults.values())]
        walked = set(checked) - program.calls.with_callees(record.given_up)
        if races:
            found.races = [*races.found.values()]
            found.regions = count_regions(
                threading, races, regions, record.entered - record.given_up, record.launched
            )
    for function in program.functions:
        for ops in program.notable_ops(function):
            if _touches_memory(program, ops[0]):
                _count_alike(program, record, found, ops, function in walked)
    return found


def _count_alike(
    program: Program, record: Record, found: Accesses, ops: list[Operation], is_walked: bool
) -> None:
    if is_settled(program, first := ops[0]):
        found.bounds.proved += len(ops)
        return
    access, is_value = program.effects(first).indexing.access, is_on_tensors(program, first)
    # What is understood, and was not met, lies where no path leads.
    is_understood = is_walked and (access or _calls_pointer(program, first)) and _is_checked(program, first)
    unmet = Verdict.PROVED if is_understood else Verdict.UNDECIDED
    best = Verdict.PROVED if is_walked else Verdict.UNDECIDED
    if access is Moves.SUBSCRIPT:
        ops = [op for op in ops if op in record.verdicts and op not in record.parts]
    verdicts = {op: record.verdicts.get(op, unmet) or best for op in ops}
    _count(found.bounds, verdicts, record.reasons, "unknown-elements")
    if not is_value:
        reading = ops if unmet and _reads(program, first) else filter(record.reads.__contains__, ops)
        _count(found.reads, {op: record.reads.get(op, unmet) or best for op in reading}, {}, "unknown-writes")


def _count(
    tally: Tally, verdicts: Mapping[Operation, Verdict], reasons: Mapping[Operation, Reason], otherwise: str
) -> None:
    for op, verdict in verdicts.items():
        if not verdict:
            tally.proved += 1
        elif verdict is Verdict.FAULTY:
            tally.faulty += 1
        elif verdict is Verdict.TOO_COMPLEX:
            tally.undecided[op] = Reason("too-complex", None)
        else:
            tally.undecided[op] = reasons.get(op) or Reason(otherwise, None)


def _walk(
    program: Program, checked: list[Function], built: Mapping[Function, Flow], races: Races | None
) -> Record:
    from memlint.checks.accesses.entries import walk_entries

    calls = program.calls
    launches = [
        (function, kernel)
        for function in (program.functions if program.features.has_threads else ())
        for op, *_ in program.notable_ops(function)
        if program.effects(op).concurrency.launches and (kernel := program.kernel(op))
    ]
    launched = {kernel for _, kernel in launches}
    concerned = calls.with_callers([*checked, *launched, *(function for function, _ in launches)])
    ordered = [function for group in reversed(calls.groups) for function in group if function in concerned]
    needed, flows = [it for it in calls.with_callees(concerned) if not it.is_damaged], dict[Function, Flow]()
    record = Record(flows, launched)
    record.races = races
    record.launches = {it: stated for it in ordered if (stated := program.launches(it))}
    named = {it for it in ordered if it.name[1:] in program.referenced} - launched
    record.left_over = set(filter(program.is_left_over, ordered)) - named
    uncalled = {it for it in ordered if not calls.callers[it]} - launched - record.left_over

    def work() -> None:
        flows.update(build_flows(program, needed, lambda _: suppress(BudgetError, RecursionError), built))
        walk_entries(record, ordered, uncalled, named, set(calls.uncalled) - record.left_over)

    on_deep_stack(work)
    return record


def _touches_memory(program: Program, op: Operation) -> bool:
    """Unknown ops are counted apart, and so is what a function does with a memref that it is given."""
    effects = program.behaviour(op)
    if is_on_tensors(program, op):
        # A slice of a tensor is no view, but a copy of its elements.
        return effects.indexing.reshapes in (None, Reshapes.SLICE)
    if program.effects(op).indexing.access:
        return effects.indexing.access is not Moves.STRUCTURED or any(
            map(_is_memory, map(program.type_of, op.operands))
        )
    if effects.unknown or effects.regions or effects.allocates or effects.frees or effects.control:
        return False
    if effects.concurrency.launches and program.kernel(op):
        return False
    if program.effects(op).control is Control.CALL:
        written = () if effects.guessed else select(op.operands, effects.writes)
        return (
            _is_copy(effects)
            or _calls_pointer(program, op)
            or any(isinstance(program.type_of(it), Pointer) for it in written)
        )
    touched = (*select(op.operands, effects.reads), *select(op.operands, effects.writes))
    return bool(effects.loads or effects.stores) or any(_is_memory(program.type_of(it)) for it in touched)


def _calls_pointer(program: Program, op: Operation) -> bool:
    is_indirect = program.effects(op).control is Control.CALL and not spelling.symbol(op)
    return is_indirect and any(isinstance(program.type_of(it), Pointer) for it in op.operands[:1])


def _is_copy(effects: Effects) -> bool:
    is_listed = effects.indexing.access in (Moves.DESCRIPTOR_COPY, Moves.STRING_COPY)
    return bool(is_listed or effects.copies or effects.fills or effects.scans)


def _is_memory(type_: Type | None) -> bool:
    element = type_.element if isinstance(type_, Tensor) else type_
    return isinstance(element, MemRef | Pointer | Box)


def _reads(program: Program, op: Operation) -> bool:
    effects = program.behaviour(op)
    if effects.indexing.access is Moves.WHOLE:
        return any(map(_is_memory, map(program.type_of, select(op.operands, effects.reads))))
    if program.effects(op).control is Control.CALL and not _is_copy(effects):
        return False
    return effects.indexing.access is not Moves.STORE and not (effects.stores or effects.fills)


def _is_checked(program: Program, op: Operation) -> bool:
    if is_on_tensors(program, op):
        return not is_settled(program, op)
    effects = program.behaviour(op)
    indexing = program.effects(op).indexing
    if _calls_pointer(program, op):
        return True
    if not (
        indexing.access or indexing.reshapes or _is_copy(effects) or effects.computes is Computes.DIMENSION
    ):
        return False
    types = map(program.type_of, op.operands)
    is_of_handles = (
        Part.POINTER in indexing.roles or indexing.access is Moves.RANGES or indexing.is_of_variable
    )
    return is_of_handles or any(isinstance(it, MemRef | Pointer | None) for it in types)
