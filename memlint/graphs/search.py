"""Depth-first search along links that are at hand. Components and dominators are networkx's job."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def postorder(roots: Iterable[T], after: Callable[[T], Iterable[T]], seen: set[T] | None = None) -> list[T]:
    """All that the roots lead to and that is not `seen` yet, each when the search leaves it."""
    seen = set() if seen is None else seen
    finished, path, pending = list[T](), list[T](), [iter(roots)]
    while pending:
        for item in pending[-1]:
            if item not in seen:
                seen.add(item)
                path.append(item)
                pending.append(iter(after(item)))
                break
        else:
            pending.pop()
            finished += [path.pop()] if path else ()
    return finished
