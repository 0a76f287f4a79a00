"""Runs the analysis on a thread of its own, which has a deep stack and can be left behind.

The diagram library recurses natively, as deep as a function has variables, and one of its operations can take
very long without using up any budget. It cannot be interrupted, but it does not hold the interpreter's lock.
"""

import mmap
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from memlint.errors import MemlintError

_STACK_BYTES = 255 << 20
# For the helper thread of each manager of diagrams, which stays idle, and would otherwise reserve 1 GiB.
os.environ.setdefault("OXIDD_STACK_SIZE", str(2 << 20))
_MAX_PYTHON_DEPTH = 100_000
_TICK_SECONDS = 0.25

Job = tuple[Callable[[], None], SimpleQueue[BaseException | None]]


class Stalled(Exception):
    """The work made no progress in time."""


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="memlint analysis", daemon=True)
        self.jobs: SimpleQueue[Job] = SimpleQueue()
        self.is_left_behind = False
        require_room(_STACK_BYTES + (1 << 20))
        usual = threading.stack_size(_STACK_BYTES)
        self.start()
        threading.stack_size(usual)

    def run(self) -> None:
        while not self.is_left_behind:
            work, answer = self.jobs.get()
            try:
                work()
                answer.put(None)
            except BaseException as error:
                answer.put(error)
            del work


_worker: _Worker | None = None
_one_at_a_time = threading.Lock()


def guarded(work: Callable[[], None], progress: Callable[[], object], seconds: float) -> None:
    """Do the work, but raise Stalled once `progress` has given the same answer for that much CPU time."""
    global _worker
    if isinstance(threading.current_thread(), _Worker):
        work()
        return
    with _one_at_a_time, deep_recursion():
        if not (_worker and _worker.is_alive() and not _worker.is_left_behind):
            _worker = _Worker()
        answer: SimpleQueue[BaseException | None] = SimpleQueue()
        _worker.jobs.put((work, answer))
        try:
            error = _wait(answer, progress, seconds)
        except BaseException:
            _worker.is_left_behind = True
            raise
    if error:
        raise error


def _wait(
    answer: SimpleQueue[BaseException | None], progress: Callable[[], object], seconds: float
) -> BaseException | None:
    # CPU time, so that a busy machine or a suspended process loses nothing. Other threads' time is part of
    # it, so no tick counts for more than its length.
    last, idle = None, 0.0
    while idle < seconds:
        before = time.process_time()
        with suppress(Empty):
            return answer.get(timeout=_TICK_SECONDS)
        now, spent = progress(), min(time.process_time() - before, _TICK_SECONDS)
        last, idle = now, idle + spent if now == last else 0.0
    raise Stalled


def require_room(size: int) -> None:
    """Where the diagram library cannot reserve memory, it ends the process. So ask first."""
    try:
        mmap.mmap(-1, size).close()
    except OSError as error:
        raise MemlintError(
            f"the analysis cannot reserve {size >> 20} MiB more of address space; raise `ulimit -v`"
        ) from error


def stop_if_left_behind() -> None:
    if getattr(threading.current_thread(), "is_left_behind", False):
        raise Stalled


@contextmanager
def deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(_MAX_PYTHON_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
