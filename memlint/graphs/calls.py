"""The call graph of a module. A function that takes the address of another counts as its caller."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from memlint.graphs.search import postorder

if TYPE_CHECKING:
    import networkx as nx

F = TypeVar("F")


class CallGraph(Generic[F]):
    """Get it from `Program.calls`. Only a recursion of several functions loads networkx."""

    def __init__(self, callees: dict[F, dict[F, None]]) -> None:
        # In the order of the text.
        self.callees = callees
        self.callers: dict[F, list[F]] = {function: [] for function in callees}
        for caller, called in callees.items():
            for callee in called:
                self.callers[callee].append(caller)

    @cached_property
    def graph(self) -> nx.DiGraph[F]:
        import networkx as nx

        return nx.DiGraph({caller: list(called) for caller, called in self.callees.items()})

    @cached_property
    def groups(self) -> list[list[F]]:
        """The groups of mutually recursive functions, each after the groups that it calls."""
        finished = {it: at for at, it in enumerate(postorder(self.callees, self.callees.__getitem__))}
        if all(finished[callee] <= at for caller, at in finished.items() for callee in self.callees[caller]):
            return [[function] for function in finished]
        import networkx as nx

        groups = [sorted(it, key=finished.__getitem__) for it in nx.strongly_connected_components(self.graph)]
        return sorted(groups, key=lambda group: finished[group[-1]])

    @cached_property
    def recursive(self) -> set[F]:
        return {
            function
            for group in self.groups
            for function in group
            if len(group) > 1 or function in self.callees[function]
        }

    @cached_property
    def uncalled(self) -> set[F]:
        """The functions of the groups that no other group calls."""
        return {
            function
            for group in map(set, self.groups)
            if all(group.issuperset(self.callers[member]) for member in group)
            for function in group
        }

    def with_callees(self, functions: Iterable[F]) -> set[F]:
        """The functions, and all that they lead to."""
        return set(postorder(functions, self.callees.__getitem__))

    def with_callers(self, functions: Iterable[F]) -> set[F]:
        return set(postorder(functions, self.callers.__getitem__))
