"""Disjoint sets. The one of networkx would cost each run the time to import it."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Partition(Generic[T]):
    def __init__(self) -> None:
        self._parents: dict[T, T] = {}

    def find(self, item: T) -> T:
        parents = self._parents
        while (parent := parents.get(item, item)) is not item:
            grandparent = parents[item] = parents.get(parent, parent)
            item = grandparent
        return item

    def join(self, first: T, second: T) -> bool:
        """Whether they were apart."""
        first, second = self.find(first), self.find(second)
        if first is not second:
            self._parents[first] = second
        return first is not second
