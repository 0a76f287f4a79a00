"""A progress bar for runs that turn out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# Seconds. A shorter run never imports rich for a bar.
PATIENCE = 1.0


def with_progress(items: Iterable[Item], total: int | None, description: str) -> Iterator[Item]:
    remaining = iter(items)
    deadline = time.monotonic() + PATIENCE
    for done, item in enumerate(remaining, 1):
        yield item
        if done != total and time.monotonic() >= deadline and sys.stderr.isatty():
            yield from _with_bar(remaining, done, total, description)


def _with_bar(items: Iterator[Item], done: int, total: int | None, description: str) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
