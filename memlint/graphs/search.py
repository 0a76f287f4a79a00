"""Depth-first search along links that are at hand. Components and dominators are networkx's job."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def postorder(roots: Iterable[T], after: Callable[[T], Iterable[T]]) -> list[T]:
    """All that the roots lead to, each when the search leaves it."""
    seen = set[T]()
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
