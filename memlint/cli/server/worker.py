"""Runs the server's checks in another process, since only a process can be ended at any point."""

import multiprocessing
import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from memlint.errors import MemlintError, internal_error
from memlint.run.workers import enter_worker, prepare_for_workers

Answer = TypeVar("Answer")

# A job that nobody waits for gets about as long to finish as a new process needs to be of use.
GRACE_SECONDS = 0.4


class Worker:
    def __init__(self) -> None:
        prepare_for_workers()
        self._start()

    def _start(self) -> None:
        # Not by forking, which the server's threads would not survive.
        context = multiprocessing.get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end,))
        self._process.start()
        other_end.close()

    def run(self, job: Callable[[], Answer], is_wanted: Callable[[], bool]) -> Answer | None:
        """None if the job was dropped. It must be picklable, and so must its answer."""
        if not is_wanted():
            return None
        with suppress(EOFError, OSError):
            if not self._process.is_alive():
                self._start()
            self._pipe.send(job)
            while not (has_answered := self._pipe.poll(GRACE_SECONDS)) and is_wanted():
                pass
            if has_answered:
                answer = self._pipe.recv()
                if isinstance(answer, MemlintError):
                    raise answer
                return cast(Answer, answer)
        self._process.kill()
        self._process.join()
        self._start()
        if is_wanted():
            raise MemlintError("its worker was killed, perhaps for lack of memory")
        return None


def _serve(pipe: Connection) -> None:
    enter_worker()
    # What a rule file prints must not reach the editor as a message.
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = pipe.recv()
            try:
                answer = job()
            except Exception as error:
                answer = MemlintError(internal_error(error))
            pipe.send(answer)
