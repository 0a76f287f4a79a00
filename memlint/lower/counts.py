"""Counts of references. Only that of an object which is made in the function, or an inlined one, is known."""

from collections.abc import Iterator

from memlint.core.graph import Kind, Term
from memlint.ir import Operation
from memlint.lower.builder import Builder
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Owner, Root
from memlint.lower.projection import select


class Counts:
    def __init__(self, build: Builder, memory: Memory) -> None:
        self.build = build
        self.memory = memory
        self.cells = memory.cells

    def start(self, root: Root, count: int) -> None:
        self.cells.write(self._counter(root), 0, self.build.terms.constant(count))

    def move(self, term: Term, change: int) -> list[Term]:
        """For each object that the term may be, the flag that it is that one and has no reference left."""
        build, ended = self.build, []
        for counter, here, before in self._counts(term):
            after = build.term(Kind.OFFSET, before, data=change)
            self.cells.write(counter, 0, select(here, after, before, build.node))
            ended.append(
                build.term(Kind.AND, here, build.term(Kind.COMPARE, after, build.flow.false, data="sle"))
            )
        return ended

    def is_last(self, op: Operation, term: Term) -> Term:
        build, is_last = self.build, self.build.unknown(op)
        for _, here, count in self._counts(term):
            is_one = build.term(Kind.COMPARE, count, build.terms.constant(1), data="eq")
            is_last = select(here, is_one, is_last, build.node)
        return is_last

    def _counter(self, root: Root) -> Root:
        return self.cells.shadow((root, "references"), root.home)

    def _counts(self, term: Term) -> Iterator[tuple[Root, Term, Term]]:
        """For each counted object that the term may be: its counter, when it is that one, and the count."""
        for root in self.cells.places(term):
            self.build.flow.interface.needs_context |= root.owner is Owner.CALLER
            count = self.cells.read(counter := self._counter(root), 0, None)
            if not (count.kind is Kind.NOTHING or self.memory.is_shared(root)):
                yield counter, self.cells.points_into(term, root), count
