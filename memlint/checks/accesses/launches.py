"""Runs a walk in each thread of a grid, and begins one with what a user has stated about its function."""

from collections.abc import Sequence

from memlint.checks.accesses.views import Buffer, Indices, frozen
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Gives
from memlint.core.flow import Flow
from memlint.core.graph import Parallel
from memlint.core.launch import Launch
from memlint.ir import Operation, Value
from memlint.ir.affine import Expression
from memlint.solve.counters import Counter
from memlint.solve.expressions import Index


def enter_launch(walk: Walk, flow: Flow, arguments: Sequence[Value], launch: Launch) -> bool:
    """The parameters are bound to unknowns already. Says whether anything runs."""
    environment = walk.environment
    terms = {it.value: it for it in flow.parameters}
    inputs = [environment.numbers.get(terms.get(it), 0) for it in arguments]

    def values(expressions: Sequence[Expression]) -> list[Index]:
        return [walk.integers.affine(it, inputs) for it in expressions]

    for argument, number in zip(launch.numbers, values([*launch.numbers.values()]), strict=True):
        environment.bind(terms[argument], number)
    for argument, sizes in launch.sizes.items():
        if isinstance(buffer := environment.views.get(terms[argument]), Buffer):
            buffer.sizes = frozen(values(sizes))
    runs = enter_grid(walk, walk.entered[0].op, values(launch.grid), values(launch.block))
    environment.scope = walk.scope
    return runs


def enter_grid(walk: Walk, op: Operation | None, blocks: Indices, threads: Indices) -> bool:
    """Says whether it has a thread."""
    environment = walk.environment
    for sizes, parallel, size, position in (
        (blocks, Parallel.BLOCKS, Gives.GRID_SIZE, Gives.BLOCK_ID),
        (threads, Parallel.THREADS, Gives.BLOCK_SIZE, Gives.THREAD_ID),
    ):
        ids: list[Index] = []
        for axis, count in zip("xyz", sizes, strict=False):
            if (counter := walk.enter_loop(0, count, 1, op, parallel)) is None:
                return False
            if isinstance(counter, Counter):
                counter.name = f"the {position.replace('-', ' ')} {axis}"
                counter.axis = len(ids)
            ids.append(counter)
        if ids:
            environment.answers = {**environment.answers, size: sizes, position: ids}
    return True
