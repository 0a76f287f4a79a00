"""Kernels: the grid that a launch gives one, or that one states when it is seen alone, and the ids in it."""

from collections.abc import Iterable

from memlint.core.accesses import IDS, Declare, Gives, Operand
from memlint.core.steps import Call
from memlint.core.threads import Grid
from memlint.dialects import spelling
from memlint.dialects.indexing import Narrows
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import MemRef
from memlint.lower import arithmetic
from memlint.lower.builder import Builder

# For blocks and for threads: the id, the size, the attributes that state it, and the hardware's limit.
_LEVELS = (
    (Gives.BLOCK_ID, Gives.GRID_SIZE, ("known_grid_size", "gpu.known_grid_size"), 65_535),
    (
        Gives.THREAD_ID,
        Gives.BLOCK_SIZE,
        ("known_block_size", "gpu.known_block_size", "nvvm.reqntid", "rocdl.reqd_work_group_size"),
        1024,
    ),
)


def is_kernel(op: Operation | None) -> bool:
    return bool(op and spelling.has_flag(op, "kernel", "gpu.kernel", "nvvm.kernel", "rocdl.kernel"))


def add_launch(build: Builder, op: Operation) -> bool:
    """Says whether the kernel has a body."""
    kernel, (sizes, values), terms = build.program.kernel(op), spelling.launched(op), build.terms
    if not kernel or len(sizes) != 6:
        return False
    args = [part for it in values for part in terms.aggregates.parts(terms.of(it), terms.type_of(it))]
    build.emit(Grid(op, [*map(terms.of, sizes)], Call(op, kernel, args, [], (), (), None, {})))
    return True


def declare_own_memory(build: Builder, op: Operation, arguments: Iterable[Value]) -> None:
    """The buffers that a kernel has for each block or thread."""
    for value in arguments:
        if isinstance(type_ := build.terms.type_of(value), MemRef) and build.program.private_to(value):
            build.emit(Declare(op, Operand(build.terms.of(value), value, type_), ()))


def questions(program: Program, function: Function) -> list[Operation]:
    """The ops that ask about the grid of a function which may be a kernel, if any asks for an id."""
    if not function.op or (program.calls.callers[function] and not is_kernel(function.op)):
        return []
    reached = sorted(program.calls.with_callees([function]), key=lambda it: it.body.start)
    found = {ops[0]: program.effects(ops[0]).indexing for it in reached for ops in program.notable_ops(it)}
    is_meant = is_kernel(function.op) or any(it.gives in IDS for it in found.values())
    if not is_meant or any(it.narrows is Narrows.GRID for it in found.values()):
        return []
    return [op for op, it in found.items() if it.gives in (*IDS, Gives.GRID_SIZE, Gives.BLOCK_SIZE)]


def add_own_grid(build: Builder) -> None:
    """An axis of which nothing is stated or asked is taken to have size 1."""
    program, terms, op = build.program, build.terms, build.function.op
    if not (op and (asking := questions(program, build.function))):
        return
    sizes, asked = [], [(program.effects(it).indexing.gives, spelling.axis(it) or 0, it) for it in asking]
    for id_, size, keys, limit in _LEVELS:
        stated = spelling.integers_attribute(op, *keys) or (
            _blocks(program, op) if id_ is Gives.BLOCK_ID else ()
        )
        kinds = (id_, size, Gives.GLOBAL_ID, *[Gives.LANE_ID] * (id_ is Gives.THREAD_ID))
        for axis in range(3):
            ops = [(gives, it) for gives, its, it in asked if gives in kinds and its == axis]
            bounds = [(bound, gives) for gives, it in ops if (bound := spelling.upper_bound(it))]
            bound, gives = min((it for it in bounds if it[1] in (id_, size)), default=(0, None))
            count = terms.given(op, size, axis) if ops else build.flow.true
            if stated[axis:] or (gives is id_ and bound < limit):
                count = terms.constant(stated[axis] if stated[axis:] else bound)
            elif bound:
                count = arithmetic.least(terms, count, terms.constant(bound), build.node)
            sizes.append(count)
    build.emit(Grid(op, sizes))


def _blocks(program: Program, kernel: Operation) -> tuple[int, ...]:
    """What an op beside the kernel, or beside its module, yields for it, if those are constants."""
    beside = (it for op in (kernel, kernel.parent) if op for it in op.block.operations)
    for op in beside:
        if (
            op.regions
            and program.effects(op).indexing.states_grid
            and spelling.symbol(op) == spelling.symbol(kernel)
        ):
            owners = [it.owner for last in op.regions[0].blocks[-1].operations[-1:] for it in last.operands]
            counts = [arithmetic.constant(program, it) for it in owners if isinstance(it, Operation)]
            if len(known := tuple(filter(None, counts))) == len(owners) and len(op.regions[0].blocks) == 1:
                return known
    return ()
