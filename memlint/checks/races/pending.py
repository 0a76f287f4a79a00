"""Races between asynchronous work and what comes after its start, unless that has waited for it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from memlint.checks.accesses.views import NOWHERE, Buffer
from memlint.checks.races.log import Contact, Mark
from memlint.checks.races.meeting import Referee, Rivalry, Setting, conflict
from memlint.checks.races.order import Side, another, between, endings, may_precede, precedes, shared_loops
from memlint.core.graph import Kind, Node, Term
from memlint.core.threads import Enter, Runs, Spawn
from memlint.solve.expressions import Index, all_of, equal, negation
from memlint.solve.isl import GaveUp


def check_pending(referee: Referee) -> None:
    by_buffer, by_task = defaultdict[Buffer, list[Contact]](list), defaultdict[Mark, list[Contact]](list)
    for contact in referee.log.contacts:
        by_buffer[contact.buffer].append(contact)
        if contact.task:
            by_task[contact.task].append(contact)
    for mark, contacts in by_task.items():
        try:
            task = _Task(referee, mark)
            for a in contacts:
                for b in referee.log.contacts if a.is_unfollowed else by_buffer[a.buffer]:
                    task.compare(a, b)
        except GaveUp:
            referee.races.leave_open(mark.op, "too-complex")


class _Task:
    def __init__(self, referee: Referee, mark: Mark) -> None:
        assert isinstance(mark.step, Spawn)
        self.referee = referee
        self.mark = mark
        self.step = mark.step
        self.tokens = _Tokens(referee, mark.step) if mark.step.token else None
        # Other threads are for the check of their counter.
        self.depth = max((it.depth for it in mark.counters if it.parallel), default=0)

    def compare(self, a: Contact, b: Contact) -> None:
        mark, referee = self.mark, self.referee
        if mark in b.marks and not mark.counters:
            return
        referee.spend()
        depth = max(
            a.buffer.scope.loops, self.depth if b.counters[: self.depth] == mark.counters[: self.depth] else 0
        )
        start = mark if mark in b.marks else b
        if not (conflict(a, b) and may_precede(mark, start, depth)) or (self.tokens and a.private_to):
            return
        later = Side(b, another(b, depth, b.place.condition, *(b.place.coordinates or ())))
        is_later = precedes(Side(mark), later.at(start))
        setting = Setting(mark.op, depth, lambda *_: (mark.op, "", (), ()))
        for condition, doubt in self._unordered(b, later, depth):
            if a.buffer is b.buffer is not NOWHERE:
                rivalry = partial(self._rivalry, a, later, depth, all_of(is_later, condition), doubt)
                referee.compare(setting, Side(a), later, rivalry)
            elif referee.may_alias(b):
                referee.races.leave_open(mark.op, "unknown-memory", a.operand)

    def _unordered(self, b: Contact, later: Side, depth: int) -> Iterator[tuple[Index, str]]:
        """The trips in which no token may lie between the two, each with the doubt that none does."""
        mark, tokens = self.mark, self.tokens
        if not tokens:
            yield 1, ""
            return
        is_inside = mark in b.marks
        calls = mark.calls[: len(mark.calls) - len(self.step.node.calls)]
        waited = (
            self.step.waited if is_inside else b.waited.get(calls) if b.calls[: len(calls)] == calls else None
        )
        is_after = mark.number < b.number and not is_inside
        if not waited:
            yield 1, "unknown-order"
        elif not tokens.may_have(waited, every=True):
            yield 1, ""
        elif not tokens.has(waited, is_after, every=True):
            loops = shared_loops(mark, b, depth)
            is_near = is_after and loops == shared_loops(mark, mark, depth)
            same = all_of(int(is_near), *(equal(it, later.of(it)) for it in loops))
            if same != 0 and not tokens.has(waited, is_after, every=False):
                yield same, "unknown-order" if tokens.may_have(waited, every=False) else ""
            yield negation(same), "unknown-order"

    def _rivalry(self, a: Contact, later: Side, depth: int, condition: Index, doubt: str) -> Rivalry:
        log, task = self.referee.log, Side(self.mark)
        waits = [] if self.tokens else [*endings(log, task, depth)]
        self.referee.spend(len(waits) + len(log.fences))
        # What other tasks wait for does not hold up this one.
        own = log.marks_of(later.moment.scope)
        tasks = ((it, {m for m in log.marks_of(it.scope) if isinstance(m.step, Spawn)}) for it in log.fences)
        fences = (it for it, around in tasks if around.issubset(own))
        maybe = [it for it in fences if may_precede(self.mark, it, depth)]
        maybe += (wait.moment for wait, ends in waits if ends is None)
        # It may have to wait, in a way that is not followed, before it starts.
        is_gated = any(isinstance(it.step, Enter) and it.step.runs is Runs.UNKNOWN for it in (*a.marks, *own))
        if is_gated or any(may_precede(it, later.moment, depth) for it in maybe):
            doubt = "unknown-order"
        holes = [between(task, later, [wait], ends) for wait, ends in waits if ends is not None]
        return Rivalry(condition, holes, doubt, self.mark.counters)


class _Tokens:
    """Which runs of a task a set of tokens stands for: the last one alone, or `every` one so far."""

    def __init__(self, referee: Referee, step: Spawn) -> None:
        self.referee = referee
        self.step = step
        self._answers: dict[tuple[Term, bool, bool], bool] = {}
        self.reach = cache(self._reach)
        self.may_have = cache(self._may_have)

    def _reach(self, every: bool) -> set[Node]:
        """The nodes that follow the start in one trip, or in any."""
        found = {self.step.node}
        for node in (pending := [self.step.node]):
            targets = {it.target for it in node.outgoing if every or it.target.order > node.order} - found
            found |= targets
            pending += targets
        self.referee.spend(len(found) // 10)
        return found

    def _is_earlier(self, term: Term) -> bool:
        return term.kind is Kind.PHI and term.home.order <= self.step.node.order

    def _may_have(self, tokens: Term, every: bool) -> bool:
        seen = {tokens}
        for term in (pending := [tokens]):
            if term is self.step.token:
                return True
            parts = (
                [it for it in term.inputs() if it not in seen] if every or not self._is_earlier(term) else []
            )
            seen.update(parts)
            pending += parts
        self.referee.spend(len(seen) // 10)
        return False

    def has(self, tokens: Term, is_after: bool, every: bool) -> bool:
        """On all paths, for one who asks after the start in the text or else before it."""
        if (key := (tokens, is_after, every)) not in self._answers:
            # It is assumed of a loop's header. If that fails, so may what was concluded from it.
            known, self._answers[key] = len(self._answers), True
            if not self._has(*key):
                while tokens.kind is Kind.PHI and tokens.home.is_header and len(self._answers) > known:
                    self._answers.popitem()
                self._answers[key] = False
        return self._answers[key]

    def _has(self, tokens: Term, is_after: bool, every: bool) -> bool:
        step, parts = self.step, tokens.inputs()
        self.referee.spend()
        if tokens is step.token:
            return not (every and step.node.loop) or bool(step.waited and self.has(step.waited, False, True))
        if tokens.kind is Kind.PHI:
            ways = ((edge.source, it) for edge, it in zip(tokens.home.incoming, parts, strict=True))
            return not (is_after and self._is_earlier(tokens)) and all(
                self.has(it, node in self.reach(False), every)
                for node, it in ways
                if node in self.reach(every)
            )
        if tokens.kind is Kind.SELECT:
            return all(self.has(it, is_after, every) for it in parts[1:])
        return any(self.has(it, is_after, every) for it in reversed(parts)) or (
            every
            and is_after
            and any(self.has(it, True, False) for it in parts)
            and any(self.has(it, False, True) for it in parts)
        )
