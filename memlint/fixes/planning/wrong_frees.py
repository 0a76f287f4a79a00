"""Takes away the free that a fault comes from."""

from collections import defaultdict
from collections.abc import Iterator

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.tables import current_name
from memlint.fixes.rewrites import Erase, KeepEntries, MoveToHeap, Repair, Rewrite, located
from memlint.graphs.functions import Program
from memlint.ir import Operation, walk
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
    return next((op for op in (*own, *fault.freed_at) if _only_frees(unit.program, op)), None)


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
    function = unit.program.function_of(op)
    makers = [{buffer.op for buffer in unit.analysis.buffers_in(function, it)} for it in listed]
    for fault in faults:
        named = [at for at, it in enumerate(listed) if fault.op is op and it.name == fault.name]
        aliases = [at for at, ops in enumerate(makers) if fault.buffer.op in ops]
        guilty.update(named[-1:] or aliases or range(len(listed)))
    return [at for at in range(len(listed)) if at not in guilty]
