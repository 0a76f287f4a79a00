"""Spreads work over processes, and outlives the death of any of them."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Sending items one by one costs more than checking a small file.
LARGEST_BATCH = 16
# Windows cannot wait for more processes at once.
MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize


def map_in_workers(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result | None]:
    """The results in the order of the items, with None for an item that kills its worker."""
    done = 0
    while done < len(items):
        batch = max(1, min(LARGEST_BATCH, (len(items) - done) // (jobs * 8)))
        try:
            for result in _map(work, items[done:], jobs, batch):
                done += 1
                yield result
        except BrokenProcessPool:
            # The pool does not say whose worker died. Taken one at a time, the next items show it.
            try:
                for result in _map(work, items[done : done + batch * jobs], jobs=1, batch=1):
                    done += 1
                    yield result
            except BrokenProcessPool:
                done += 1
                yield None


def _map(work: Callable[[Item], Result], items: Sequence[Item], jobs: int, batch: int) -> Iterator[Result]:
    prepare_for_workers()
    pool = ProcessPoolExecutor(min(jobs, len(items), MOST_WORKERS), initializer=enter_worker)
    try:
        yield from pool.map(work, items, chunksize=batch)
    finally:
        pool.shutdown(cancel_futures=True)


def prepare_for_workers() -> None:
    # Where workers start as new interpreters, they must not import modules from the tree being checked.
    os.environ["PYTHONSAFEPATH"] = "1"


def enter_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback.
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
