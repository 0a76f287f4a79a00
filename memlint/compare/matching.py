"""Decides which findings of a later version are those of an earlier one.

Buffers are paired first, by ever weaker likenesses, and findings only within a pair. So mending one buffer
does not excuse breaking the next.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from memlint.compare.snapshots import Buffer, Outline, Snapshot, Symptom

Item = TypeVar("Item")
Likeness = Callable[[Buffer], Hashable]


def paired(
    olds: Iterable[Item], news: Iterable[Item], *likenesses: Callable[[Item], Hashable]
) -> dict[Item, Item]:
    """For each new item the first old one that is still free and alike, trying each likeness in turn."""
    free, unpaired, pairs = dict.fromkeys(olds), list(news), {}
    for likeness in likenesses:
        waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
        for old in free:
            waiting[likeness(old)].append(old)
        for new in unpaired:
            if queue := waiting.get(likeness(new)):
                pairs[new] = queue.popleft()
                del free[pairs[new]]
        unpaired = [new for new in unpaired if new not in pairs]
    return pairs


class Matching:
    """One pass is allowed more than an edit is: to rewrite a buffer beyond recognition, or to copy it."""

    def __init__(self, before: Snapshot, after: Snapshot, is_one_pass: bool) -> None:
        self.before, self.after, self.is_one_pass = before, after, is_one_pass
        self.olds, self.news = (
            dict.fromkeys(buffer for outline in snapshot.values() for buffer in outline.buffers)
            for snapshot in (before, after)
        )
        self.was: dict[Buffer, Buffer] = {}
        self.became: dict[Buffer, Buffer] = {}
        # For a later finding, the earlier one that it continues.
        self.continues: dict[Symptom, Symptom] = {}
        self._pair_buffers()
        for new, old in self.was.items():
            if new.symptoms and old.symptoms:
                self._pair_symptoms(old, new)
        if is_one_pass:
            self._trace_copies()

    def hides(self, old: Buffer, symptom: Symptom) -> bool:
        """Whether a fault that is no longer found may still be there."""
        if any(self.after.get(name, Outline()).is_unchecked for name in ("", old.function)):
            return True
        new = self.became.get(old)
        if new and symptom.finding.is_provisional and new.frees > old.frees:
            return False
        if new and symptom.is_lifetime and new.is_followed is not None:
            return not new.is_followed and old.is_followed is not False
        is_less_decided = new and not symptom.is_lifetime and new.undecided_accesses > old.undecided_accesses
        return bool(is_less_decided) or self._was_lowered(symptom.finding.function)

    def reveals(self, new: Buffer, symptom: Symptom) -> bool:
        """Whether a fault that was not found before may have been there."""
        if not (old := self.was.get(new)):
            return False
        if symptom.is_lifetime:
            return old.is_followed is False and not old.symptoms and new.frees == old.frees
        return new.undecided_accesses < old.undecided_accesses

    def _was_lowered(self, function: str) -> bool:
        old, new = (snapshot.get(function, Outline()) for snapshot in (self.before, self.after))
        return new.low_level_ops > old.low_level_ops

    def _pair_buffers(self) -> None:
        before, after = self.before, self.after
        # Code is renamed or outlined into a new function, and inlined in place of a call.
        self._hosts = {
            name for name in after if name not in before or before[name].callees - after[name].callees
        }
        rewritten = {name for name in after if self.is_one_pass or self._was_lowered(name)}
        self._pair(lambda b: (b.function, b.maker, b.type, *b.uses), after, is_exact=True)
        self._pair(lambda b: (b.maker, b.type, *b.uses), self._hosts, is_exact=True)
        self._pair(lambda b: (b.function, b.maker, b.type), after)
        self._pair(lambda b: (b.function, b.kind or b.maker, *(b.uses or [b.type])), after)
        self._pair(lambda b: (b.function, b.kind != "", b.type), after)
        self._pair(lambda b: (b.maker, b.type), self._hosts)
        self._pair(lambda b: (b.function, b.kind or b.maker), rewritten)
        self._pair(lambda b: (b.function, b.kind != "" or b.maker), rewritten)

    def _pair(self, likeness: Likeness, functions: Iterable[str], is_exact: bool = False) -> None:
        groups: dict[Hashable, tuple[list[Buffer], list[Buffer]]] = defaultdict(lambda: ([], []))
        wanted = set(functions)
        for new in self.news:
            if new not in self.was and new.function in wanted:
                groups[likeness(new)][1].append(new)
        for old in self.olds:
            if old not in self.became and (group := groups.get(likeness(old))):
                group[0].append(old)
        for olds, news in groups.values():
            for new, old in _pair_alike(olds, news, is_exact):
                self.was[new], self.became[old] = old, new

    def _pair_symptoms(self, old: Buffer, new: Buffer) -> None:
        pairs = paired(old.symptoms, new.symptoms, lambda s: (_rule(s), s.op), _rule)
        self.continues.update(pairs)
        # An op that was lowered to several, or unrolled, is faulty in each of them.
        sources = {_rule(now): was for now, was in pairs.items() if self.is_one_pass or now.op != was.op}
        for symptom in new.symptoms:
            source = sources.get(_rule(symptom))
            if source and symptom.finding.level.rank <= source.finding.level.rank:
                self.continues.setdefault(symptom, source)

    def _trace_copies(self) -> None:
        """A pass copies a faulty buffer as it unrolls a loop, and moves or copies one as it inlines."""
        lasting = set(self.continues.values())
        originals: dict[Hashable, Symptom] = {}
        for old in self.olds:
            for symptom in old.symptoms:
                rule, function = _rule(symptom), symptom.finding.function
                if symptom in lasting:
                    originals[rule, old.function, old.maker, old.type, *old.uses] = symptom
                if symptom in lasting or old not in self.became:
                    originals[rule, symptom.op, old.type] = symptom
                if function not in self.after:
                    originals[rule] = symptom
        for new in self.news:
            for symptom in new.symptoms:
                rule, function = _rule(symptom), symptom.finding.function
                keys: list[Hashable] = []
                if new not in self.was:
                    keys.append((rule, new.function, new.maker, new.type, *new.uses))
                for key in keys + ([(rule, symptom.op, new.type), rule] if function in self._hosts else []):
                    original = originals.get(key)
                    if original and (key in keys or original.finding.function != function):
                        self.continues.setdefault(symptom, original)


def _pair_alike(
    olds: Sequence[Buffer], news: Sequence[Buffer], is_exact: bool
) -> Iterator[tuple[Buffer, Buffer]]:
    """A pass that rewrites buffers keeps their order, and one that leaves them as they are may not."""
    in_order = list(zip(news, olds, strict=False))
    if len(olds) == len(news) and not (is_exact and any(_rules(old) - _rules(new) for new, old in in_order)):
        return iter(in_order)
    return iter(paired(olds, news, _rules, lambda b: bool(b.symptoms), lambda b: None).items())


def _rule(symptom: Symptom) -> str:
    return symptom.finding.rule


def _rules(buffer: Buffer) -> frozenset[str]:
    return frozenset(map(_rule, buffer.symptoms))
