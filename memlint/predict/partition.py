"""Union-find. That of networkx would cost small files its start-up time."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Partition(Generic[T]):
    def __init__(self) -> None:
        self._parents: dict[T, T] = {}

    def find(self, item: T) -> T:
        """The one that stands for all in its set."""
        parents = self._parents
        while item in parents:
            parents[item] = parents.get(parents[item], parents[item])
            item = parents[item]
        return item

    def join(self, item: T, others: Iterable[T]) -> None:
        for other in others:
            if (root := self.find(other)) is not self.find(item):
                self._parents[root] = self.find(item)
