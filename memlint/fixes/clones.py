"""Removes a redundant clone and its free. The source takes its place, through a cast if the types differ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from memlint.fixes.phrases import Phrases
from memlint.fixes.text import Change, removal
from memlint.fixes.widening import head_of, tail_of
from memlint.ir import Operation, Value, walk
from memlint.predict.inventory import clone_types
from memlint.predict.redundancy import RedundantClone, redundant_clones
from memlint.syntax.grammar import Role
from memlint.unit import Unit


class CloneRemover:
    def __init__(self, unit: Unit, phrases: Phrases) -> None:
        self.unit = unit
        self.phrases = phrases
        self.text = unit.source.text

    @cached_property
    def users(self) -> dict[Value, list[Operation]]:
        users = defaultdict(list)
        for op in walk([self.unit.module.body]):
            for operand in dict.fromkeys(op.operands):
                users[operand].append(op)
        return users

    def removable(self) -> list[RedundantClone]:
        """A clone that is only freed stays: that is what the fix of its leak leaves behind."""
        return [it for it in redundant_clones(self.unit) if self.users[it.clone.results[0]] != [it.free]]

    def changes(self, removals: Sequence[RedundantClone]) -> Iterator[Change]:
        sources: dict[Value, Value] = {}
        casts = []
        for clone, free, _ in removals:
            source_type, type_ = ("".join(it.split()) for it in clone_types(self.unit.program, clone))
            if source_type == type_:
                sources[clone.results[0]] = clone.operands[0]
                yield removal(self.text, clone)
            else:
                casts.append(clone)
            yield removal(self.text, free)

        def name(value: Value) -> str:
            chain = []
            while value in sources:
                chain.append(value)
                value = sources[value]
            sources.update(dict.fromkeys(chain, value))
            return value.name

        yield from (self._cast(clone, name(clone.operands[0])) for clone in casts)
        rewritten = {op for it in removals for op in (it.clone, it.free)}
        for copy in list(sources):
            for user in self.users[copy]:
                if user not in rewritten:
                    yield from self._renamed(user, copy, name(copy))

    def _cast(self, clone: Operation, source: str) -> Change:
        words = head_of(self.text, clone)
        cast = self.phrases.cast((source, clone.types[0][0]), clone.result_type(0))
        return words.replace(clone.head.layout[Role.NAME][0], words.last_before_location, cast)

    def _renamed(self, user: Operation, old: Value, new: str) -> Iterator[Change]:
        for words in (head_of(self.text, user), tail_of(self.text, user))[: 1 + bool(user.regions)]:
            for index, token in enumerate(words.tokens):
                if token.removesuffix("#0") == old.name:
                    yield words.replace(index, index, new)
