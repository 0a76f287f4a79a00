"""Decides which findings of a later version are those of an earlier one.

Buffers are paired first, by ever weaker likenesses, and findings only within a pair. So mending one buffer
does not excuse breaking the next.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise, product
from typing import TypeVar

from memlint.compare.snapshots import ARGUMENT, CALL, BufferRecord, Outline, Snapshot, Symptom, symptoms_in
from memlint.passes.partition import Partition

Item = TypeVar("Item")
Likeness = Callable[[BufferRecord], Hashable]
# Pairs old and new buffers that are alike.
Choice = Callable[[list[BufferRecord], list[BufferRecord]], dict[BufferRecord, BufferRecord]]
_ANY_HOST, _NEW_HOST = "any", "new"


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
        self.was: dict[BufferRecord, BufferRecord] = {}
        self.became: dict[BufferRecord, BufferRecord] = {}
        # For a later finding, the earlier one that it continues.
        self.continues: dict[Symptom, Symptom] = {}
        # Earlier findings that go on as part of another.
        self.merged: set[Symptom] = set()
        if not any(buffer.symptoms for buffer in (*self.olds, *self.news)):
            return
        self._pair_buffers()
        for new, old in self.was.items():
            if new.symptoms and old.symptoms:
                self.continues |= paired(old.symptoms, new.symptoms, lambda it: (_rule(it), it.op), _rule)
        self._trace_aliasing()
        for new in self.news:
            self._trace_repeating(new)
        self._trace_lowering()
        self._trace_rewriting()
        self._trace_splitting()
        if is_one_pass:
            self._trace_unrolling()
            self._trace_inlining()

    def was_lowered(self, function: str) -> bool:
        old, new = (snapshot.get(function, Outline()) for snapshot in (self.before, self.after))
        return new.low_level_ops > old.low_level_ops

    def _pair_buffers(self) -> None:
        before, after = self.before, self.after
        # Code is renamed or outlined into a new function, and inlined in place of a call.
        self._hosts = {
            name for name in after if name not in before or before[name].callees - after[name].callees
        }
        rewritten = {name for name in after if self.is_one_pass or self.was_lowered(name)}
        self._pair(lambda b: (b.function, b.kind or b.maker), rewritten, _uneventful)
        self._pair(lambda b: (b.function, b.kind, b.origin) if b.origin else b, after, _unchanged)
        self._pair(_identity, after, _unchanged)
        self._pair(lambda b: (b.maker, b.type, *b.uses), self._hosts, _unchanged)
        self._pair(lambda b: (b.function, b.maker, b.type), after, _similar)
        self._pair(lambda b: (b.function, b.kind or b.maker, *(b.uses or [b.type])), after, _similar)
        self._pair(lambda b: (b.function, b.kind != "", b.type), after, _similar)
        self._pair(lambda b: (b.maker, b.type), self._hosts, _similar)
        self._pair(lambda b: (b.function, b.kind or b.maker), rewritten, _rewritten)
        self._pair(lambda b: (b.function, b.kind != "" or b.maker), rewritten, _rewritten)

    def _pair(self, likeness: Likeness, functions: Iterable[str], choose: Choice) -> None:
        groups: dict[Hashable, tuple[list[BufferRecord], list[BufferRecord]]] = defaultdict(lambda: ([], []))
        wanted = set(functions)
        for new in self.news:
            if new not in self.was and new.function in wanted:
                groups[likeness(new)][1].append(new)
        for old in self.olds:
            if old not in self.became and (group := groups.get(likeness(old))):
                group[0].append(old)
        for olds, news in groups.values():
            for new, old in choose(olds, news).items():
                self.was[new], self.became[old] = old, new

    def _unexplained(self) -> tuple[list[Symptom], list[Symptom]]:
        """The earlier findings that nothing continues so far, and the later ones that continue none."""
        lasting = set(self.continues.values())
        olds = [it for it in symptoms_in(self.before) if it not in lasting]
        return olds, [it for it in symptoms_in(self.after) if it not in self.continues]

    def _trace_aliasing(self) -> None:
        """A fault passes to another buffer that its op may be on, or along a copy that comes or goes."""
        olds, news = self._unexplained()
        if not (olds and news):
            return
        groups: list[Sequence[BufferRecord | Symptom]] = [*self.was.items()]
        groups += ((it, owner, *it.aliases) for owner in (*self.olds, *self.news) for it in owner.symptoms)
        for name in self.before.keys() & self.after.keys():
            if len(old := self.before[name].copies) != len(new := self.after[name].copies):
                earlier = {frozenset(self.was.get(it, it) for it in sides) for sides in new}
                groups += map(list, earlier.symmetric_difference(map(frozenset, old)))
        kin: Partition[BufferRecord | Symptom] = Partition()
        for group in groups:
            for pair in pairwise(group):
                kin.join(*pair)
        likenesses = (lambda it: (_rule(it), kin.find(it), it.op), lambda it: (_rule(it), kin.find(it)))
        self.continues |= paired(olds, news, *likenesses)

    def _trace_repeating(self, new: BufferRecord) -> None:
        """An op that was lowered to several, or unrolled, is faulty in each of them."""
        pairs = {it: self.continues[it] for it in new.symptoms if it in self.continues}
        sources = {_rule(now): was for now, was in pairs.items() if self.is_one_pass or now.op != was.op}
        for symptom in new.symptoms:
            source = sources.get(_rule(symptom))
            if source and symptom.finding.level.rank <= source.finding.level.rank:
                self.continues.setdefault(symptom, source)

    def _trace_lowering(self) -> None:
        """In lowered code, a fault on an argument or a call's result is found at the buffer's allocation."""
        lasting, news = set(self.continues.values()), symptoms_in(self.after)
        indirect = (
            old for old in self.olds if old.kind in (CALL, ARGUMENT) and self.was_lowered(old.function)
        )
        rules = set(map(_rule, news))
        moved = [it for old in indirect for it in old.symptoms if it not in lasting and _rule(it) in rules]
        self.merged.update(moved)
        # A call may return any of several allocations.
        originals = {_rule(it): it for it in moved}
        self.continues = {it: originals[_rule(it)] for it in news if _rule(it) in originals} | self.continues

    def _trace_rewriting(self) -> None:
        """A faulty op may become other ops, on buffers that it did not have, or move to a new function."""
        olds, news = ([it for it in symptoms if not it.is_lifetime] for symptoms in self._unexplained())
        if not (olds and news):
            return
        # A buffer that is still there, and is used as it was, would still show its own fault.
        settled = {
            symptom
            for new, old in self.was.items()
            if old.uses == new.uses
            for symptom in (*old.symptoms, *new.symptoms)
        }
        olds, news = ([it for it in symptoms if it not in settled] for symptoms in (olds, news))
        old_ops, new_ops = ({(_rule(it), it.finding.function, it.op) for it in its} for its in (olds, news))
        # So would an op that is as it was.
        olds = [it for it in olds if (_rule(it), it.finding.function, it.op) not in new_ops]
        news = [it for it in news if (_rule(it), it.finding.function, it.op) not in old_ops]
        moving = {it for it in news if it.finding.function not in self.before}.union(olds)
        pairs = paired(
            olds,
            news,
            lambda it: (_rule(it), it.finding.origin) if it.finding.origin else it,
            lambda it: (_rule(it), it.finding.function),
            lambda it: _rule(it) if it in moving else it,
        )
        self.continues.update(pairs)
        # Several ops may become one.
        traced = {(_rule(it), it.finding.function, it.op) for it in pairs.values()}
        self.merged.update(it for it in olds if (_rule(it), it.finding.function, it.op) in traced)

    def _trace_splitting(self) -> None:
        """An op has one finding on its accesses. As it becomes loops, each load and store gets its own."""
        split = {
            (_rule(new), new.finding.function): old
            for new, old in self.continues.items()
            if new.op != old.op and new.finding.corrupts and not new.is_lifetime
        }
        for symptom in symptoms_in(self.after):
            function = symptom.finding.function
            was, now = (it.get(function, Outline()).shapes[symptom.op] for it in (self.before, self.after))
            if now > was and (original := split.get((_rule(symptom), function))):
                self.continues.setdefault(symptom, original)

    def _trace_unrolling(self) -> None:
        """A further buffer that is just like a faulty one, and as faulty, is a copy of it."""
        originals = {
            (_rule(symptom), _identity(new)): self.continues[symptom]
            for new in self.was
            for symptom in new.symptoms
            if symptom in self.continues
        }
        for new in self.news.keys() - self.was.keys():
            for symptom in new.symptoms:
                if original := originals.get((_rule(symptom), _identity(new))):
                    self.continues[symptom] = original

    def _trace_inlining(self) -> None:
        """A host takes over the faults of the code that it is given, and of the calls that this replaces."""
        called = {callee for outline in self.before.values() for callee in outline.callees}
        lasting = set(self.continues.values())
        # By the host or the kind of host that may take them, then by what they are, then by where they were.
        offers: dict[Hashable, dict[str, Symptom]] = defaultdict(dict)
        for old in self.olds:
            for symptom in old.symptoms:
                home = symptom.finding.function
                takers = [_ANY_HOST] if home in called or home not in self.after else []
                takers += [_NEW_HOST] if symptom not in lasting else []
                for taker, key in product(takers + [home] * (old.kind == CALL), _keys(old, symptom)):
                    offers[taker, key]["" if taker == home else home] = symptom
        for host in self._hosts:
            takers = [host, _ANY_HOST] + [_NEW_HOST] * (host not in self.before)
            for new in self.after[host].buffers:
                for symptom in new.symptoms:
                    fitting = (offers[taker, key] for key, taker in product(_keys(new, symptom), takers))
                    originals = (it for offer in fitting for home, it in offer.items() if home != host)
                    if original := next(originals, None):
                        self.continues.setdefault(symptom, original)


def _keys(buffer: BufferRecord, symptom: Symptom) -> tuple[Hashable, ...]:
    return (_rule(symptom), symptom.op, buffer.type), _rule(symptom)


def _identity(buffer: BufferRecord) -> Hashable:
    return buffer.function, buffer.maker, buffer.type, *buffer.uses


def _uneventful(olds: list[BufferRecord], news: list[BufferRecord]) -> dict[BufferRecord, BufferRecord]:
    """However else they have changed, buffers with the same faults in the same order are the same."""
    return _rewritten(olds, news) if [*map(_rules, olds)] == [*map(_rules, news)] else {}


def _unchanged(olds: list[BufferRecord], news: list[BufferRecord]) -> dict[BufferRecord, BufferRecord]:
    """Buffers that not even their names tell apart may have changed places."""
    named = {it.name: it for it in olds}
    if len(named) == len(olds) > 1 and sorted(named) == sorted(it.name for it in news):
        return {it: named[it.name] for it in news}
    pairs = _rewritten(olds, news)
    has_moved = any(_rules(old) - _rules(new) for new, old in pairs.items())
    return _plausible(_by_faults(olds, news) if has_moved else pairs)


def _similar(olds: list[BufferRecord], news: list[BufferRecord]) -> dict[BufferRecord, BufferRecord]:
    return _plausible(_rewritten(olds, news))


def _rewritten(olds: list[BufferRecord], news: list[BufferRecord]) -> dict[BufferRecord, BufferRecord]:
    """A pass that rewrites each buffer keeps their order."""
    return dict(zip(news, olds, strict=True)) if len(olds) == len(news) else _by_faults(olds, news)


def _plausible(pairs: dict[BufferRecord, BufferRecord]) -> dict[BufferRecord, BufferRecord]:
    """If only one of two has a fault, and no free or alias explains that, a weaker likeness may do better."""
    return {
        new: old
        for new, old in pairs.items()
        if bool(old.symptoms) == bool(new.symptoms) or old.frees != new.frees or old.is_alias or new.is_alias
    }


def _by_faults(olds: list[BufferRecord], news: list[BufferRecord]) -> dict[BufferRecord, BufferRecord]:
    return paired(olds, news, _rules, lambda buffer: bool(buffer.symptoms), lambda _: None)


def _rule(symptom: Symptom) -> str:
    return symptom.finding.rule


def _rules(buffer: BufferRecord) -> frozenset[str]:
    return frozenset(map(_rule, buffer.symptoms))
