"""Says, in values that the program has or can be given, whether a holder owns its buffer at a point.

It owns the buffer if that comes from a chosen site, is not yet freed, and is in none of the `others`.
The analysis knows when that is so. If flags in scope tell the same, they are the answer. If not, the question
is asked again before the last op that bears on it, and where ways join, a new flag carries the answers.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple, Protocol

from memlint.analysis.logic import Bit
from memlint.analysis.ownership import Run
from memlint.analysis.samples import Sample
from memlint.dialects.arithmetic import Computes
from memlint.dialects.effects import Storage
from memlint.fixes.conditions import Condition, separate
from memlint.fixes.families import Family
from memlint.fixes.phrases import Phrases
from memlint.fixes.plans import Carried, Flag, Formula, Formulas, Release, Slot
from memlint.fixes.value_types import type_of
from memlint.fixes.widening import check_can_carry
from memlint.fixes.wiring import Handover, NoFixError, Point, Target, Wiring
from memlint.ir import Block, Operation, Value

# The literals in a guard that is still easier to read than a new flag, and in one that has no alternative.
_SHORT, _LONG = 3, 40

_UNTOLD = "nothing in the program tells when it is still to be freed"


class Sites(NamedTuple):
    chosen: Bit
    # Those whose buffers no op of unknown effects takes over: their author freed them after such an op.
    only_lent: Bit
    # States in which any answer will do.
    ignored: Bit

    def owned(self, sample: Sample) -> Bit:
        return (sample.is_gone | self.only_lent.imp_strict(sample.may_be_gone)).imp_strict(self.chosen)


class Question(NamedTuple):
    point: Point
    value: Value
    others: tuple[Value, ...] = ()


class Clue(NamedTuple):
    """A flag that is made only if it is needed, and when it is true."""

    holds: Bit
    make: Callable[[], Flag]


class CallFlags(Protocol):
    """Each gives the maker of a flag that the callee returns, unless it cannot be given one."""

    def is_fresh(self, call: Operation, result: Value) -> Callable[[], Flag] | None: ...

    def survives(self, call: Operation, argument: int) -> Callable[[], Flag] | None: ...


class Owners:
    def __init__(
        self, wiring: Wiring, family: Family, run: Run, sites: Sites, phrases: Phrases, callees: CallFlags
    ) -> None:
        self.wiring = wiring
        self.family = family
        self.run = run
        self.sites = sites
        self.phrases = phrases
        self.callees = callees
        self.formulas = Formulas()
        self._answers: dict[Question, Flag] = {}
        self._slots: dict[tuple[tuple[Point, Question | None], ...], Slot] = {}

    def release(self, asked: Question, deallocator: str, compares: bool) -> Release | None:
        """What frees the holder just when it owns its buffer. If it `compares`, it may look at pointers."""
        if not (question := self._narrowed(asked)):
            return None
        point, value, others = question
        yes, no = self._cases(question)
        if (yes & self._sample(point).is_busy).satisfiable():
            raise NoFixError("an asynchronous op that uses it is not waited for")
        guard = self._from_flags(question, yes, no)
        if guard is None and compares and others and self._can_compare(point, value, *others):
            is_shared = self.run.logic.any(self._sample(point).buffers[other] for other in others)
            if (guard := self._from_flags(question, yes, is_shared.imp_strict(no))) is None:
                guard = self.owns(Question(point, value))
            if self.phrases.can_retain(deallocator):
                return Release(point, value, deallocator, guard, others)
            formulas = self.formulas
            differs = (formulas.negation(point, value, formulas.same(point, value, o)) for o in others)
            guard = formulas.joined(Formula.AND, point, value, (guard, *differs))
        return Release(point, value, deallocator, self.owns(question) if guard is None else guard)

    def owns(self, asked: Question | None) -> Flag:
        if not (question := asked and self._narrowed(asked)):
            return False
        if question not in self._answers:
            answer = self._from_flags(question, *self._cases(question))
            self._answers[question] = self._from_earlier(question) if answer is None else answer
        return self._answers[question]

    # What the analysis says

    def _sample(self, point: Point) -> Sample:
        return self.run.samples[point.block, point.position]

    def _narrowed(self, question: Question) -> Question | None:
        """Without the others that never matter; None if the answer is always no."""
        point, value, others = question
        is_reached = (point.block, point.position) in self.run.samples
        if not (is_reached and self._cases(question)[0].satisfiable()):
            return None
        owned, buffers = self._cases(Question(point, value))[0], self._sample(point).buffers
        rivals = (other for other in dict.fromkeys(others) if (owned & buffers[other]).satisfiable())
        return Question(point, value, tuple(sorted(rivals, key=self._order.__getitem__)))

    @cached_property
    def _order(self) -> dict[Value, int]:
        return {value: number for number, value in enumerate(self.family.holders)}

    def _cases(self, question: Question) -> tuple[Bit, Bit]:
        """The states in which the answer is yes, and those in which it is no."""
        point, value, _ = question
        sample = self._sample(point)
        here = self.sites.ignored.imp_strict(sample.when(point.way)) & sample.buffers[value]
        owned = self._is_owned(question)
        return here & owned, owned.imp_strict(here)

    def _is_owned(self, question: Question) -> Bit:
        sample = self._sample(question.point)
        is_shared = self.run.logic.any(sample.buffers[other] for other in question.others)
        return is_shared.imp_strict(self.sites.owned(sample))

    @cached_property
    def _losses(self) -> dict[Value, dict[Block, list[int]]]:
        """For each holder, the positions of the ops by or within which it may stop being owned."""
        losses: dict[Value, dict[Block, set[int]]] = defaultdict(lambda: defaultdict(set))
        for op in self.family.disturbers:
            point = self.wiring.before(op)
            before, after = (
                self.run.samples.get((op.block, at)) for at in (point.position, point.position + 1)
            )
            if before and after:
                lost = self.sites.owned(after).imp_strict(self.sites.owned(before)) & after.when()
                for value in (value for value, bit in before.buffers.items() if (bit & lost).satisfiable()):
                    for around in (op, *self.wiring.enclosing(op.block)):
                        losses[value][around.block].add(self.wiring.positions[around])
        return {value: {b: sorted(at) for b, at in blocks.items()} for value, blocks in losses.items()}

    # Answers from what is in scope

    def _flag_clues(self, point: Point) -> list[Clue]:
        return [Clue(bit, partial(_itself, flag)) for flag, bit in self._sample(point).flags.items()]

    def _from_flags(self, question: Question, yes: Bit, no: Bit) -> Flag | None:
        return self._from_clues(question, yes, no, self._flag_clues(question.point), _SHORT)

    def _from_clues(self, question: Question, yes: Bit, no: Bit, clues: list[Clue], most: int) -> Flag | None:
        condition = separate(yes, no, [clue.holds for clue in clues], most)
        return self._spell_out(question, condition, clues) if condition else None

    def _spell_out(self, question: Question, condition: Condition, clues: list[Clue]) -> Flag:
        formulas, point, value = self.formulas, question.point, question.value
        outer, inner = (Formula.AND, Formula.OR) if condition.is_negated else (Formula.OR, Formula.AND)

        def literal(index: int, truth: bool) -> Flag:
            flag = clues[index].make()
            return flag if truth != condition.is_negated else formulas.negation(point, value, flag)

        terms = [
            formulas.joined(inner, point, value, [literal(*it) for it in term]) for term in condition.terms
        ]
        return formulas.joined(outer, point, value, terms)

    def _can_compare(self, point: Point, *values: Value) -> bool:
        program = self.wiring.program
        are_memrefs = all(program.module.expand(type_of(v, program)).startswith("memref") for v in values)
        return are_memrefs and self.phrases.has_addresses and not self._sample(point).is_shifted

    # Answers from earlier points

    def _from_earlier(self, question: Question) -> Flag:
        (block, position, _), value, others = question
        losses = self._losses.get(value, {}).get(block, [])
        births = (self.wiring.definition(member) for member in (value, *others))
        earlier = losses[: bisect_left(losses, position)][-1:]
        latest = max([-1, *earlier, *(born.position - 1 for born in births if born.block is block)])
        question = question._replace(point=Point(block, latest + 1))
        if latest < 0:
            return self._on_entry(question, block)
        op = block.operations[latest]
        if op.regions:
            return self._on_arrival(question, op)
        if self.wiring.effects(op).computes is Computes.SELECT and len(op.operands) == 3:
            condition, *options = op.operands
            before = self.wiring.before(op)
            yes, no = (self.owns(self._moved(question, before, {op.results[0]: it})) for it in options)
            return self.formulas.choice(question.point, value, condition, yes, no)
        return self._after(question, op)

    def _moved(self, question: Question, point: Point, sources: dict[Value, Value | None]) -> Question | None:
        """The same question at an earlier point, where some values are still their sources."""
        holder_of = self.family.holder_of
        value, *others = (
            holder_of.get(source) if (source := sources.get(member, member)) else None
            for member in (question.value, *question.others)
        )
        return self._narrowed(Question(point, value, tuple(filter(None, others)))) if value else None

    def _after(self, question: Question, op: Operation) -> Flag:
        """After an op that frees, or a call."""
        point, value, others = question
        yes, no = self._cases(question)
        before, equals = self.wiring.before(op), self._pointer_clues(question, op, yes | no)
        clues = [*self._flag_clues(point), *equals.values()]
        if value.owner is op:
            clues += self._origin_clues(question, op, equals)
        else:
            earlier = Question(before, value, tuple(other for other in others if other.owner is not op))
            clues.insert(0, Clue(self._is_owned(earlier), partial(self.owns, earlier)))
        clues += self._survival_clues(question, op, equals)
        if (answer := self._from_clues(question, yes, no, clues, _LONG)) is None:
            raise NoFixError(_UNTOLD)
        return answer

    def _pointer_clues(self, question: Question, op: Operation, states: Bit) -> dict[Value, Clue]:
        """That the holder is each of the others that it may be."""
        point, value, _ = question
        clues = {}
        for rival, holds in self._sample(point).buffers.items():
            if (
                rival is not value
                and (states & holds).satisfiable()
                and self._can_compare(point, value, rival)
            ):
                # A pointer is best taken while the buffer is still there.
                at = point if op in (value.owner, rival.owner) else self.wiring.before(op)
                clues[rival] = Clue(holds, partial(self.formulas.same, at, value, rival))
        return clues

    def _origin_clues(self, question: Question, call: Operation, equals: dict[Value, Clue]) -> Iterator[Clue]:
        """A call's result is a buffer that was owned before, or a new one."""
        logic, sample = self.run.logic, self._sample(question.point)
        for rival, is_rival in equals.items():
            if rival.owner is not call and rival in self.family.holders:
                passed = Question(self.wiring.before(call), rival)
                yield self._both(question, is_rival, Clue(self._is_owned(passed), partial(self.owns, passed)))
        if is_fresh := self.callees.is_fresh(call, question.value):
            sites, numbers = self.run.aliases.sites, self.run.aliases.call_sites.get(call, ())
            heap = logic.any_site(frozenset(n for n in numbers if sites[n].storage is Storage.HEAP))
            is_older = logic.any(holds for value, holds in sample.buffers.items() if value.owner is not call)
            yield Clue(is_older.imp_strict(Sites(heap, logic.false, logic.false).owned(sample)), is_fresh)

    def _survival_clues(
        self, question: Question, call: Operation, equals: dict[Value, Clue]
    ) -> Iterator[Clue]:
        """The buffer was owned as an argument, and the callee says that it has not freed that."""
        is_left = self.sites.owned(self._sample(question.point))
        for position, operand in enumerate(call.operands):
            holder = self.family.holder_of.get(operand)
            if holder and (survives := self.callees.survives(call, position)):
                passed = Question(self.wiring.before(call), holder)
                was_owned = Clue(self._is_owned(passed), partial(self.owns, passed))
                is_owned = self._both(question, was_owned, Clue(is_left, survives))
                if holder is question.value:
                    yield is_owned
                elif holder in equals:
                    yield self._both(question, equals[holder], is_owned)

    def _both(self, question: Question, first: Clue, second: Clue) -> Clue:
        """The second need only be right where the first holds."""

        def make() -> Flag:
            return self.formulas.joined(
                Formula.AND, question.point, question.value, (first.make(), second.make())
            )

        return Clue(first.holds & second.holds, make)

    def _on_entry(self, question: Question, block: Block) -> Flag:
        wiring, losses = self.wiring, self._losses.get(question.value, {})
        incoming = wiring.incoming(block)
        is_entry = block is block.region.blocks[0]
        is_dominated = len(incoming) == 1 and (not is_entry or incoming[0].source.op is block.region.owner)
        if is_dominated:
            return self.owns(self._at_source(question, incoming[0]))
        if all(member.owner is not block for member in (question.value, *question.others)):
            if not is_entry:
                above = wiring.dominators(block.region).immediate[block]
                if losses.keys().isdisjoint(self._between(above, block)):
                    return self.owns(question._replace(point=wiring.end(above)))
            elif (op := block.region.owner) and wiring.positions[op] not in losses.get(op.block, ()):
                return self.owns(question._replace(point=wiring.before(op)))
        return self._on_arrival(question, block)

    def _between(self, dominator: Block, block: Block) -> set[Block]:
        found: set[Block] = set()
        pending = [block]
        while pending:
            for handover in self.wiring.incoming(pending.pop()):
                if (earlier := handover.source.block) is not dominator and earlier not in found:
                    found.add(earlier)
                    pending.append(earlier)
        return found

    def _at_source(self, question: Question, handover: Handover) -> Question | None:
        members = (question.value, *question.others)
        sources: dict[Value, Value | None] = {v: None for v in members if v.owner is handover.target}
        return self._moved(question, handover.source, sources | {new: old for old, new in handover.pairs()})

    def _on_arrival(self, question: Question, target: Target) -> Flag:
        incoming = self.wiring.incoming(target)
        if not incoming:
            raise NoFixError("it passes through a region whose control flow is not known")
        asked = tuple((handover.source, self._at_source(question, handover)) for handover in incoming)
        if asked not in self._slots:
            targets = self._fed_alike(target)
            for fed in targets:
                check_can_carry(fed, self.wiring)
            self._slots[asked] = Slot(question.value, targets, lambda: {at: self.owns(q) for at, q in asked})
        return Carried(self._slots[asked], target)

    def _fed_alike(self, target: Target) -> list[Target]:
        """A loop's yield, for one, feeds both its body and its results."""
        op = target if isinstance(target, Operation) else target.region.owner
        if not op or (isinstance(target, Block) and target is not target.region.blocks[0]):
            return [target]

        def sources(fed: Target) -> set[Point]:
            return {handover.source for handover in self.wiring.incoming(fed)}

        candidates: list[Target] = [op, *(region.blocks[0] for region in op.regions)]
        return [other for other in candidates if sources(other) == sources(target)]


def _itself(flag: Flag) -> Flag:
    return flag
