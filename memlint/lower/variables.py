"""Variables whose earlier states can be returned to, and compared, at the cost of what changed since."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import reduce
from typing import Generic, TypeVar

from memlint.core.graph import Term

Key = TypeVar("Key", bound=Hashable)


class VariableState(Generic[Key]):
    """Its parent with one variable changed."""

    __slots__ = ("before", "depth", "key", "parent", "term")

    def __init__(self, parent: VariableState[Key] | None, key: Key, term: Term, before: Term | None) -> None:
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 1
        self.key = key
        self.term = term
        self.before = before


def _common(first: VariableState[Key] | None, second: VariableState[Key] | None) -> VariableState[Key] | None:
    while first is not second and first and second:
        first, second = (first.parent, second) if first.depth > second.depth else (first, second.parent)
    return first and second


def _since(
    ancestor: VariableState[Key] | None, version: VariableState[Key] | None
) -> list[VariableState[Key]]:
    """The newest first."""
    changes = []
    while version and version is not ancestor:
        changes.append(version)
        version = version.parent
    return changes


class Variables(Generic[Key]):
    def __init__(self) -> None:
        self.current: dict[Key, Term | None] = {}
        self.version: VariableState[Key] | None = None

    def write(self, key: Key, term: Term) -> None:
        self.version = VariableState(self.version, key, term, self.current.get(key))
        self.current[key] = term

    def restore(self, version: VariableState[Key] | None) -> None:
        if version is self.version:
            return
        ancestor = _common(self.version, version)
        for change in _since(ancestor, self.version):
            self.current[change.key] = change.before
        for change in reversed(_since(ancestor, version)):
            self.current[change.key] = change.term
        self.version = version

    def differences(self, versions: Sequence[VariableState[Key] | None]) -> dict[Key, list[Term | None]]:
        """Goes back to what the versions share, and gives each one's value of all that changed since."""
        ancestor = reduce(_common, versions)
        self.restore(ancestor)
        changes = [{it.key: it.term for it in reversed(_since(ancestor, version))} for version in versions]
        keys = dict.fromkeys(key for changed in changes for key in changed)
        return {key: [changed.get(key) or self.current.get(key) for changed in changes] for key in keys}
