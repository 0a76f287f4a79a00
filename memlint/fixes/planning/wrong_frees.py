"""Takes away the free that a fault comes from."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.tables import current_name
from memlint.fixes.rewrites import Erase, KeepEntries, MoveToHeap, Repair, Rewrite, located
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value, walk
from memlint.ir.types import MemRef
from memlint.unit import Unit

_TOO_EARLY = (FaultKind.USE_AFTER_FREE, FaultKind.RACE)


def drop_frees(unit: Unit, faults: list[Fault]) -> Iterator[Repair]:
    """Even if these buffers leaked on other paths before, they must not afterwards."""
    culprits = {fault: _culprit(unit, fault) for fault in faults}
    # Without a free that comes too early, a later one is often no longer the second.
    hasty = {fault.function for fault, op in culprits.items() if op and fault.kind in _TOO_EARLY}
    blamed: dict[Operation, list[Fault]] = defaultdict(list)
    for fault, op in culprits.items():
        if not op:
            subject = f"{fault.kind.name.lower().replace('_', ' ')} of {located(fault.name, fault.function)}"
            yield Repair(fault.function, [], "", [], [f"the {subject} stays, because no free can be dropped"])
        elif fault.kind in _TOO_EARLY or fault.function not in hasty:
            blamed[op].append(fault)
    for op, causes in blamed.items():
        leaks = [(FaultKind.LEAK.name, fault.buffer.op.start) for fault in causes if fault.buffer.op]
        yield Repair(causes[0].function, leaks, "", [_undo(unit, op, causes)])


def _culprit(unit: Unit, fault: Fault) -> Operation | None:
    if fault.kind is FaultKind.STACK_ESCAPE:
        made = (*fault.buffer.origins, fault.buffer.op)
        return next((op for op in made if op and current_name(op.name) == "memref.alloca"), None)
    own = () if fault.kind in _TOO_EARLY else (*fault.calls, fault.op)
    suspects = chain(own, fault.freed_at, _before_return(unit, fault))
    return next((op for op in suspects if _only_frees(unit.program, op)), None)


def _makers(unit: Unit, user: Operation, value: Value) -> list[Operation | None]:
    return [buffer.op for buffer in unit.analysis.buffers_in(unit.program.function_of(user), value)]


def _before_return(unit: Unit, fault: Fault) -> Iterator[Operation]:
    """If a callee returned the buffer freed: the ops there that have it."""
    call = fault.buffer.op
    if call and call in fault.freed_at[-1:] and (callee := unit.program.callee(call)):
        for op in walk([callee.body]):
            if any(maker in fault.buffer.origins for it in op.operands for maker in _makers(unit, op, it)):
                yield op


def _only_frees(program: Program, op: Operation) -> bool:
    """A free of a raw pointer is left alone, since it could not always be put back."""
    effects = program.behaviour(op)
    if not any(isinstance(program.type_of(operand), MemRef) for operand in op.operands):
        return False
    if effects.control is Control.CALL and not op.results and (callee := program.callee(op)):
        inside = map(program.behaviour, walk([callee.body]))
        return not any(it.reads or it.writes or it.allocates or it.control is Control.CALL for it in inside)
    return effects.frees_unless_retained or bool(effects.frees and not op.results and not effects.writes)


def _undo(unit: Unit, op: Operation, faults: list[Fault]) -> Rewrite:
    effects = unit.program.effects(op)
    if effects.allocates:
        return MoveToHeap(op)
    if effects.frees_unless_retained and ((kept := _innocent(unit, op, faults)) or op.results):
        return KeepEntries(op, kept)
    return Erase(_with_guard(unit.program, op))


def _with_guard(program: Program, op: Operation) -> Operation:
    """The `if` around the op, if that is there for nothing else, not even a comment."""
    guard = op.parent
    if not guard or guard.results or program.effects(guard).control is not Control.IF:
        return op
    is_bare = all(inner is op or program.effects(inner).control is Control.YIELD for inner in guard.walk())
    return guard if is_bare and "//" not in program.text[guard.start : guard.end] else op


def _innocent(unit: Unit, op: Operation, faults: list[Fault]) -> list[int]:
    """The positions of the listed memrefs that have no part in the faults."""
    listed = spelling.dealloc_lists(op).memrefs
    guilty: set[int] = set()
    for fault in faults:
        named = [at for at, it in enumerate(listed) if fault.op is op and it.name == fault.name]
        aliases = [at for at, it in enumerate(listed) if fault.buffer.op in _makers(unit, op, it)]
        guilty.update(named[-1:] or aliases or range(len(listed)))
    return [at for at in range(len(listed)) if at not in guilty]
