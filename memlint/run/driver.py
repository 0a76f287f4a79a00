"""Checks many files: from the cache where it can, in workers where that pays, and past any that fails."""

import codecs
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memlint.config.project import Project
from memlint.config.settings import Settings
from memlint.errors import MemlintError, internal_error
from memlint.findings import Outcome
from memlint.fixes.requests import Action, Request
from memlint.run.reading import decode, read_bytes
from memlint.syntax.source import Source

if TYPE_CHECKING:
    from memlint.run.cache import Entry

# With less text than this for each, workers take longer to start than they save.
BYTES_PER_WORKER = 100_000


class Task(NamedTuple):
    path: str
    settings: Settings
    fixes: Request | None = None
    entry: "Entry | None" = None

    @property
    def makes_fixes(self) -> bool:
        return bool(self.fixes and self.fixes.action is not Action.SUGGEST)


def check_files(
    paths: Sequence[str],
    project: Project,
    jobs: int | None = 1,
    cache: Path | None = None,
    fixes: Request | None = None,
) -> Iterator[Outcome]:
    """One outcome for each path, in order. With `jobs=None`, as many cores are used as the work is worth."""
    tasks = [Task(path, project.settings_for(path), fixes) for path in paths]
    if cache:
        from memlint.run.cache import cache_entry

        tasks = [task._replace(entry=cache_entry(cache, task.path, task.settings, fixes)) for task in tasks]
    remembered = list(map(_remembered, tasks))
    fresh = _run([task for task, known in zip(tasks, remembered, strict=True) if not known], jobs)
    for known in remembered:
        yield known or next(fresh)


def _remembered(task: Task) -> Outcome | None:
    known = task.entry.load() if task.entry else None
    return None if known and known.findings and task.makes_fixes else known


def check_input(task: Task, read: Callable[[], bytes | bytearray]) -> Outcome:
    """Never raises: what goes wrong becomes a failure that names the input."""
    try:
        content = read()
        source = decode(task.path, content)
        key = task.entry.key(content) if task.entry else b""
        if task.fixes and task.makes_fixes:
            outcome = _fix(source, content, task.settings, task.fixes)
        else:
            del content  # A file of weights should be in memory once.
            outcome = _lint(source, task.settings, task.fixes)
    except MemlintError as error:
        return Outcome(failures=[str(error)])
    except MemoryError:
        return Outcome(failures=[f"{task.path}: not enough memory to check it"])
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in the BDD library is no `Exception`.
        return Outcome(failures=[f"{task.path}: {internal_error(error)}"])
    if not source.text or source.text.isspace():
        outcome.notices.append(f"{task.path}: the file is empty")
    is_plain = not (task.makes_fixes and (outcome.findings or outcome.fixed))
    if task.entry and is_plain and not outcome.failures:
        task.entry.store(key, outcome)
    return outcome


def _lint(source: Source, settings: Settings, fixes: Request | None) -> Outcome:
    if fixes:
        from memlint.fixes.fixing import lint_and_suggest

        return lint_and_suggest(source, settings, fixes.unsafe)
    from memlint.run.linting import lint

    return lint(source, settings)


def _fix(source: Source, content: bytes | bytearray, settings: Settings, request: Request) -> Outcome:
    from memlint.fixes.files import replace_content
    from memlint.fixes.fixing import fix
    from memlint.fixes.patches import patch

    revision, outcome = fix(
        source, settings, request.unsafe, request.baseline.hide if request.baseline else None
    )
    mark = "\ufeff" if content.startswith(codecs.BOM_UTF8) else ""
    if request.action is Action.PRINT:
        outcome.printed.append(_encode(mark + revision.text))
    elif revision.changes and request.action is Action.DIFF:
        outcome.printed.append(_encode(patch(source.path, revision, mark)))
    elif revision.changes:
        try:
            replace_content(source.path, content, _encode(mark + revision.text))
        except MemlintError as error:
            outcome = _lint(source, settings, None)
            outcome.failures.append(str(error))
    return outcome


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _check_file(task: Task) -> Outcome:
    return check_input(task, partial(read_bytes, task.path))


def _run(tasks: list[Task], jobs: int | None) -> Iterator[Outcome]:
    jobs = min(jobs or _jobs_worth_starting(tasks), len(tasks))
    if jobs <= 1:
        yield from map(_check_file, tasks)
        return
    from memlint.run.workers import map_in_workers

    # Forked workers share this import. Analyse nothing here first: the BDD library's threads do not fork.
    import_module("memlint.run.linting")
    for task, outcome in zip(tasks, map_in_workers(_check_file, tasks, jobs), strict=True):
        yield outcome or Outcome(failures=[f"{task.path}: its worker was killed, perhaps for lack of memory"])


def _jobs_worth_starting(tasks: list[Task]) -> int:
    size = 0
    for task in tasks:
        with suppress(OSError):
            size += Path(task.path).stat().st_size
    return min(os.cpu_count() or 1, size // BYTES_PER_WORKER)
