"""Gives the analysis a deep stack: the diagram library recurses natively, once for each variable."""

import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from queue import Empty, SimpleQueue

from memlint.errors import MemlintError

_STACK_BYTES = 255 << 20
_MAX_PYTHON_DEPTH = 100_000

_interrupted = threading.Event()

Job = tuple[Callable[[], None], SimpleQueue[BaseException | None]]


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="memlint analysis", daemon=True)
        self.jobs: SimpleQueue[Job] = SimpleQueue()
        require_room(_STACK_BYTES + (1 << 20))
        usual = threading.stack_size(_STACK_BYTES)
        self.start()
        threading.stack_size(usual)

    def run(self) -> None:
        while True:
            work, answer = self.jobs.get()
            try:
                with deep_recursion():
                    work()
                answer.put(None)
            except BaseException as error:
                answer.put(error)
            del work


@cache
def _worker(process: int) -> _Worker:
    """Threads do not survive a fork."""
    return _Worker()


def on_deep_stack(work: Callable[[], None]) -> None:
    if isinstance(threading.current_thread(), _Worker):
        work()
        return
    answer: SimpleQueue[BaseException | None] = SimpleQueue()
    jobs = _worker(os.getpid()).jobs
    try:
        jobs.put((work, answer))
        error = _awaited(answer)
    except KeyboardInterrupt:
        # A thread that is within the library when the interpreter ends takes the process down.
        _interrupted.set()
        answer.get()
        raise
    finally:
        _interrupted.clear()
    if error:
        raise error


def _awaited(answer: SimpleQueue[BaseException | None]) -> BaseException | None:
    """A signal that comes just before a wait begins does not end it, so none is long."""
    while True:
        with suppress(Empty):
            return answer.get(timeout=0.1)


def stop_if_interrupted() -> None:
    if _interrupted.is_set():
        raise KeyboardInterrupt


def require_room(size: int) -> None:
    """Where the diagram library cannot reserve memory, it ends the process. So ask first."""
    try:
        mmap.mmap(-1, size).close()
    except OSError as error:
        raise MemlintError(
            f"the analysis cannot reserve {size >> 20} MiB more of address space; raise `ulimit -v`"
        ) from error


@contextmanager
def deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(_MAX_PYTHON_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
