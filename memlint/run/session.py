"""The way in for every command, the editor server and the Python API."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from memlint.checking.relays import all_takers, proved_borrowers, takers_among
from memlint.config.paths import is_stream
from memlint.config.project import Project
from memlint.errors import MemlintError
from memlint.findings import Outcome
from memlint.rule import Rule
from memlint.run.discovery import Discovery
from memlint.run.reading import STDIN, STDIN_NAME, read_bytes, read_stdin
from memlint.run.tasks import Job, Request, Task
from memlint.syntax.source import Source

if TYPE_CHECKING:
    from memlint.checking.checker import Checker

# With less text than this for each, workers take longer to start than they save.
BYTES_PER_WORKER = 100_000

# Is given the outcomes as they come and their number, and hands them on.
Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]


@dataclass
class Session:
    """One run. It reads each settings file and op table once, so a new session sees what has changed."""

    project: Project
    # With None, as many cores are used as the work is worth.
    jobs: int | None = 1
    cache: Path | None = None
    force_exclude: bool = False
    stdin_name: str = STDIN_NAME
    progress: Progress | None = None
    # The files that were named or found.
    inputs: list[str] = field(default_factory=list, init=False)

    def checker(self, path: str) -> "Checker":
        """For a text of that name, which need not exist."""
        return self._task(path, None).checker()

    def rules(self) -> Iterator[Rule]:
        return self.project.rules()

    def excludes(self, path: str) -> bool:
        return Discovery(self.project).is_excluded(path)

    def check_source(self, source: Source, fixes: Request | None = None) -> Outcome:
        """`fixes` can only ask for suggestions here."""
        return self._task(source.path, fixes).check(source)

    def check_paths(self, paths: Sequence[str], fixes: Request | None = None) -> Outcome:
        """Files, folders and `-`. An input that cannot be checked becomes a failure, and the rest go on."""
        discovery = Discovery(self.project, self.force_exclude)
        files = discovery.files(path for path in paths if path != STDIN)
        self.inputs += files
        total, tasks = discovery.outcome, []
        if not (files or total.failures or STDIN in paths or self.force_exclude):
            total.notices.append(f"no MLIR files to check in {', '.join(paths)}")
        for file in files:
            task = self._task(file, fixes)
            with _noting_failure(total):
                tasks.append(task._replace(content=read_bytes(file)) if is_stream(file) else task)
        if STDIN in paths:
            task = self._task(self.stdin_name, fixes)
            with _noting_failure(total):
                tasks += self._on_stdin(task, total)
        return _sum([total, *self._settle(tasks)])

    def _task(self, path: str, fixes: Request | None) -> Task:
        return Task(path, self.project.settings_for(path), fixes, self.cache)

    def _on_stdin(self, task: Task, total: Outcome) -> list[Task]:
        fixes = task.fixes
        if fixes and fixes.action is Job.WRITE:
            fixes = fixes._replace(action=Job.PRINT)
        if not (self.force_exclude and self.excludes(task.path)):
            return [task._replace(fixes=fixes, content=read_stdin())]
        if fixes and fixes.action is Job.PRINT:
            # An editor puts the output in place of its text, so an excluded file comes back as it was.
            total.printed.append(bytes(read_stdin()))
        return []

    def _settle(self, tasks: list[Task]) -> list[Outcome]:
        """Checks each input alone, and then once more the few that another one has a bearing on."""
        if len(tasks) == 1:
            return list(self._carry_out([tasks[0]._replace(takers={})]))
        first = self._carry_out(tasks)
        outcomes = list(self.progress(first, len(tasks)) if self.progress else first)
        total = _sum(outcomes)
        takers = proved_borrowers(total) | all_takers(total)
        for index, (task, outcome) in enumerate(zip(tasks, outcomes, strict=True)):
            known = takers_among(outcome.borrowers, takers)
            if known or task.waits_for_others(outcome):
                (outcomes[index],) = self._carry_out([task._replace(takers=known)])
        return outcomes

    def _carry_out(self, tasks: list[Task]) -> Iterator[Outcome]:
        """One outcome for each task, in order."""
        remembered = [task.recall() for task in tasks]
        fresh = self._run([task for task, known in zip(tasks, remembered, strict=True) if not known])
        return (known or next(fresh) for known in remembered)

    def _run(self, tasks: list[Task]) -> Iterator[Outcome]:
        jobs = min(self.jobs or _jobs_worth_starting(tasks), len(tasks))
        if jobs <= 1:
            yield from map(Task.run, tasks)
            return
        from memlint.run.workers import map_in_workers

        # Forked workers share this import. Analyse nothing here first: the BDD library's threads do not fork.
        import_module("memlint.config.checkers")
        for task, outcome in zip(tasks, map_in_workers(Task.run, tasks, jobs), strict=True):
            yield outcome or Outcome(
                failures=[f"{task.path}: its worker was killed, perhaps for lack of memory"]
            )


def _sum(outcomes: Iterable[Outcome]) -> Outcome:
    total = Outcome()
    for outcome in outcomes:
        total.add(outcome)
    return total


@contextmanager
def _noting_failure(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except MemlintError as error:
        outcome.failures.append(str(error))


def _jobs_worth_starting(tasks: list[Task]) -> int:
    size = 0
    for task in tasks:
        with suppress(OSError):
            size += Path(task.path).stat().st_size
    return min(os.cpu_count() or 1, size // BYTES_PER_WORKER)
