"""The ops that give a buffer: allocations, clones and the addresses of globals."""

from functools import partial

from memlint.checks.accesses.faults import Act
from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import Buffer, Indices, View, frozen
from memlint.checks.accesses.walk import Handler, Walk
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Effects
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.types import Integer, MemRef
from memlint.solve.expressions import Origin, Symbol, minimum


def plan_allocation(program: Program, op: Operation, effects: Effects) -> Handler | None:
    type_ = program.type_of(op.results[0]) if op.results else None
    if not isinstance(type_, MemRef):
        return None
    if effects.storage is Storage.GLOBAL:
        return partial(_global, type_)
    if not effects.indexing.blank:
        return None
    # Threads share the memory of some spaces, so another one may have written it.
    is_tracked = type_.shape is not None and program.needs_free(op.results[0])
    return partial(_copy if effects.clones or effects.indexing.moves else _allocate, type_, is_tracked)


def _allocate(type_: MemRef, is_tracked: bool, walk: Walk, op: Operation, dynamic: Indices = ()) -> None:
    frame, result = walk.frame, op.results[0]
    if op.operands and not dynamic:
        dynamic = [
            frame.integer(it) for it in op.operands if isinstance(walk.program.type_of(it), Integer | None)
        ]
    buffer = frame.known[result] = Buffer(
        result.name, op, type_, frame.sizes(result, type_, dynamic), walk.scope
    )
    if is_tracked:
        walk.track(buffer, is_full=False)


def _copy(type_: MemRef, is_tracked: bool, walk: Walk, op: Operation) -> None:
    """The new buffer starts with the elements of operand 0. Without other operands, it has its sizes too."""
    source = walk.frame.view(op.operands[0]) if op.operands else None
    if not source or source.sizes is None or type_.shape is None or len(source.sizes) != len(type_.shape):
        return
    inherited = [size for size, fixed in zip(source.sizes, type_.shape, strict=True) if fixed is None]
    _allocate(type_, is_tracked, walk, op, inherited if len(op.operands) == 1 else ())
    buffer, outer = walk.frame.known[op.results[0]], walk.scope
    assert isinstance(buffer, View)
    is_clone = walk.program.effects(op).clones
    sizes = buffer.sizes or ()
    if (indices := walk.enter_elements(sizes if is_clone else map(minimum, sizes, source.sizes))) is not None:
        read = walk.read(walk.site(op, Act.READS, op.operands[0], source), indices, source.is_proved, None)
        walk.write(walk.site(op, Act.WRITES, op.results[0], buffer), indices, read)
    walk.leave(outer)


def _global(type_: MemRef, walk: Walk, op: Operation) -> None:
    definition, result = walk.program.global_(op), op.results[0]
    if not definition:
        return
    if definition not in walk.globals:
        # An empty global stands for memory that is sized elsewhere, as a kernel's dynamic shared memory is.
        sizes = [size or Symbol(Origin.OPAQUE, 0, 0) for size in type_.shape or ()]
        buffer = Buffer(result.name, op, type_, frozen(sizes), Scope(None))
        walk.globals[definition] = buffer
        if spelling.is_constant(definition):
            buffer.constant, buffer.may_be_constant = definition, True
        else:
            buffer.outlives = True
            walk.track(buffer, is_full=True)
            walk.exposed.append(buffer)
    walk.frame.known[result] = walk.globals[definition]
