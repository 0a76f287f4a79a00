"""Runs a part of a walk in each thread of a grid."""

from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Gives
from memlint.core.graph import Parallel
from memlint.core.threads import Grid


def enter_grid(walk: Walk, step: Grid) -> bool:
    """Says whether it has a thread."""
    environment, ids = walk.environment, []
    sizes = [*map(environment.number, step.sizes)]
    for at, size in enumerate(sizes):
        ids.append(
            id_ := walk.enter_loop(0, size, 1, step.op, Parallel.BLOCKS if at < 3 else Parallel.THREADS)
        )
        if id_ is None:
            return False
    known = [it for it in ids if it is not None]
    environment.answers = {
        Gives.BLOCK_ID: known[:3],
        Gives.THREAD_ID: known[3:],
        Gives.GRID_SIZE: sizes[:3],
        Gives.BLOCK_SIZE: sizes[3:],
    }
    return True
