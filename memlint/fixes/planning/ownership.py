"""Says, in values that the program has or can be given, whether a base owns its buffer at a point.

It owns the buffer if that comes from a chosen site, is not yet freed, and is in none of the `others`.
The analysis knows when that is so. If flags in scope tell the same, they are the answer. If not, the question
is asked again before the last op that bears on it, and where ways join, a phi carries the answers.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from memlint.checks.ownership.logic import Bit
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.samples import Sample
from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.fixes.conventions import YIELDS
from memlint.fixes.planning.control_flow import NoFixError, SourceEdge, SourceFlow, check_can_split
from memlint.fixes.planning.escapes import AliasClass
from memlint.fixes.planning.guards import Candidate, FlagBuilder
from memlint.fixes.rewrites import Computed, Flag, FlagOperator, Phi, Point, Received, Target
from memlint.ir import Block, Operation, Value
from memlint.ir.types import MemRef

# The literals in a guard that is still easier to read than a new flag, and in one that has no alternative.
_SHORT, _LONG = 3, 40


class Sites(NamedTuple):
    chosen: Bit
    # Those whose buffers are taken to be only borrowed by ops of unknown effects.
    only_lent: Bit
    # States in which any answer will do.
    ignored: Bit

    def owned(self, sample: Sample) -> Bit:
        return (sample.is_gone | self.only_lent.imp_strict(sample.may_be_gone)).imp_strict(self.chosen)


class OwnershipQuestion(NamedTuple):
    point: Point
    value: Value
    others: tuple[Value, ...] = ()


# For a call and one of its results or, with a position, its arguments: what makes the flag that the callee is
# to return about it. None if the callee cannot be given one.
CallFlags = Callable[[Operation, Value, int | None], Callable[[], Flag] | None]


class Ownership:
    def __init__(
        self, flow: SourceFlow, aliases: AliasClass, run: Run, sites: Sites, flags: CallFlags
    ) -> None:
        self.flow = flow
        self.aliases = aliases
        self.run = run
        self.sites = sites
        self.call_flag = flags
        self._order = {value: number for number, value in enumerate(aliases.bases)}
        self._made: dict[tuple[FlagOperator, tuple[Flag, ...], Point], Computed] = {}
        self._answers: dict[OwnershipQuestion, Flag] = {}
        self._phis: dict[tuple[tuple[Point, OwnershipQuestion | None], ...], Phi] = {}

    def may_free(self, question: OwnershipQuestion) -> Flag:
        if self._narrowed(question):
            (yes, no), sample = self._cases(question), self._sample(question.point)
            if (yes & sample.is_busy).satisfiable():
                raise NoFixError("an asynchronous op that uses it is not waited for")
            if no.satisfiable() and type(self.flow.program.type_of(question.value)) is not MemRef:
                raise NoFixError("its pointer is not owned on every path to its last use")
        return self.owns(question)

    def owns(self, asked: OwnershipQuestion | None) -> Flag:
        if not (question := asked and self._narrowed(asked)):
            return False
        if question not in self._answers:
            candidates = self._flags(question.point)
            answer = self._builder(question).separating(*self._cases(question), candidates, _SHORT)
            self._answers[question] = self._from_earlier(question) if answer is None else answer
        return self._answers[question]

    def _builder(self, question: OwnershipQuestion) -> FlagBuilder:
        return FlagBuilder(self._made, question.point, question.value)

    # What the analysis says

    def _sample(self, point: Point) -> Sample:
        return self.run.samples[point.block, point.position]

    def _flags(self, point: Point) -> list[Candidate]:
        return [
            Candidate(bit, partial(lambda it: it, flag)) for flag, bit in self._sample(point).flags.items()
        ]

    def _narrowed(self, question: OwnershipQuestion) -> OwnershipQuestion | None:
        """Without the others that never matter; None if the answer is always no."""
        point, value, others = question
        if not ((point.block, point.position) in self.run.samples and self._cases(question)[0].satisfiable()):
            return None
        owned, buffers = self._cases(OwnershipQuestion(point, value))[0], self._sample(point).buffers
        rivals = (other for other in dict.fromkeys(others) if (owned & buffers[other]).satisfiable())
        return OwnershipQuestion(point, value, tuple(sorted(rivals, key=self._order.__getitem__)))

    def _cases(self, question: OwnershipQuestion) -> tuple[Bit, Bit]:
        """The states in which the answer is yes, and those in which it is no."""
        point, value, _ = question
        sample, owned = self._sample(point), self._is_owned(question)
        here = self.sites.ignored.imp_strict(sample.when(point.way)) & sample.buffers[value]
        return here & owned, owned.imp_strict(here)

    def _is_owned(self, question: OwnershipQuestion) -> Bit:
        sample = self._sample(question.point)
        is_shared = self.run.logic.any(sample.buffers[other] for other in question.others)
        return is_shared.imp_strict(self.sites.owned(sample))

    def _answer(self, question: OwnershipQuestion) -> Candidate:
        return Candidate(self._is_owned(question), partial(self.owns, question))

    @cached_property
    def _losses(self) -> dict[Value, dict[Block, list[int]]]:
        """For each base, the positions of the ops by or within which it may stop being owned."""
        losses: dict[Value, dict[Block, set[int]]] = defaultdict(lambda: defaultdict(set))
        for op in self.aliases.consumers:
            position = self.flow.before(op).position
            before, after = (self.run.samples.get((op.block, at)) for at in (position, position + 1))
            if before and after:
                lost = self.sites.owned(after).imp_strict(self.sites.owned(before)) & after.when()
                for value in (value for value, bit in before.buffers.items() if (bit & lost).satisfiable()):
                    for around in (op, *self.flow.enclosing(op.block)):
                        losses[value][around.block].add(self.flow.before(around).position)
        return {value: {b: sorted(at) for b, at in blocks.items()} for value, blocks in losses.items()}

    # Answers from earlier points

    def _from_earlier(self, question: OwnershipQuestion) -> Flag:
        (block, position, _), value, others = question
        losses = self._losses.get(value, {}).get(block, [])
        births = map(self.flow.definition, (value, *others))
        earlier = losses[: bisect_left(losses, position)][-1:]
        latest = max([-1, *earlier, *(born.position - 1 for born in births if born.block is block)])
        question = question._replace(point=Point(block, latest + 1))
        if latest < 0:
            return self._on_entry(question, block)
        op = block.operations[latest]
        if op.regions:
            return self._on_arrival(question, op)
        if self.flow.effects(op).computes is Computes.SELECT and len(op.operands) == 3:
            condition, *options = op.operands
            yes, no = (
                self.owns(self._moved(question, Point(block, latest), {op.results[0]: it})) for it in options
            )
            return self._builder(question).choice(condition, yes, no)
        return self._after(question, op)

    def _moved(
        self, question: OwnershipQuestion, point: Point, sources: dict[Value, Value | None]
    ) -> OwnershipQuestion | None:
        """The same question at an earlier point, where some values are still their sources."""
        value, *others = (
            self.aliases.base_of.get(source) if (source := sources.get(member, member)) else None
            for member in (question.value, *question.others)
        )
        return self._narrowed(OwnershipQuestion(point, value, tuple(filter(None, others)))) if value else None

    def _after(self, question: OwnershipQuestion, op: Operation) -> Flag:
        """After an op that frees, or a call."""
        point, value, others = question
        yes, no = self._cases(question)
        equals = dict(self._comparisons(question, op, yes | no))
        candidates = [*self._flags(point), *equals.values()]
        if value.owner is op:
            candidates += self._origins(question, op, equals)
        else:
            older = tuple(other for other in others if other.owner is not op)
            candidates.insert(0, self._answer(OwnershipQuestion(self.flow.before(op), value, older)))
        candidates += self._survivals(question, op, equals)
        if (answer := self._builder(question).separating(yes, no, candidates, _LONG)) is None:
            raise NoFixError("nothing in the program tells when it is still to be freed")
        return answer

    def _comparisons(
        self, question: OwnershipQuestion, op: Operation, states: Bit
    ) -> Iterator[tuple[Value, Candidate]]:
        """That the base is each of the other buffers that it may be."""
        point, value, _ = question
        sample, type_of = self._sample(point), self.flow.program.type_of
        if self.flow.conventions.has_addresses and not sample.is_shifted and type(type_of(value)) is MemRef:
            for rival, holds in sample.buffers.items():
                if rival is not value and type(type_of(rival)) is MemRef and (states & holds).satisfiable():
                    # A pointer is best taken while the buffer is still there.
                    at = point if op in (value.owner, rival.owner) else self.flow.before(op)
                    yield rival, Candidate(holds, partial(FlagBuilder(self._made, at, value).same, rival))

    def _origins(
        self, question: OwnershipQuestion, call: Operation, equals: dict[Value, Candidate]
    ) -> Iterator[Candidate]:
        """A call's result is a buffer that was owned before, or a new one."""
        logic, sample = self.run.logic, self._sample(question.point)
        for rival, is_rival in equals.items():
            if rival.owner is not call and rival in self.aliases.bases:
                yield self._builder(question).both(
                    is_rival, self._answer(OwnershipQuestion(self.flow.before(call), rival))
                )
        if is_fresh := self.call_flag(call, question.value, None):
            sites, numbers = self.run.aliases.sites, self.run.aliases.call_sites.get(call, ())
            heap = logic.any_site(frozenset(n for n in numbers if sites[n].storage is Storage.HEAP))
            is_older = logic.any(holds for value, holds in sample.buffers.items() if value.owner is not call)
            yield Candidate(
                is_older.imp_strict(Sites(heap, logic.false, logic.false).owned(sample)), is_fresh
            )

    def _survivals(
        self, question: OwnershipQuestion, call: Operation, equals: dict[Value, Candidate]
    ) -> Iterator[Candidate]:
        """The buffer was owned as an argument, and the callee says that it has not freed that."""
        is_left, both = self.sites.owned(self._sample(question.point)), self._builder(question).both
        for position, base in enumerate(map(self.aliases.base_of.get, call.operands)):
            if base and (survives := self.call_flag(call, call.operands[position], position)):
                is_owned = both(
                    self._answer(OwnershipQuestion(self.flow.before(call), base)),
                    Candidate(is_left, survives),
                )
                if base is question.value:
                    yield is_owned
                elif base in equals:
                    yield both(equals[base], is_owned)

    def _on_entry(self, question: OwnershipQuestion, block: Block) -> Flag:
        flow, losses = self.flow, self._losses.get(question.value, {})
        incoming, is_entry = flow.incoming(block), block is block.region.blocks[0]
        if len(incoming) == 1 and (not is_entry or incoming[0].source.op is block.region.owner):
            return self.owns(self._at_source(question, incoming[0]))
        if all(member.owner is not block for member in (question.value, *question.others)):
            if not is_entry:
                above = flow.program.blocks(block.region).dominators[block]
                sources = (edge.source.block for edge in incoming if edge.source.block is not above)
                if losses.keys().isdisjoint(flow.leading_to(sources, above)):
                    return self.owns(question._replace(point=flow.end(above)))
            elif (op := flow.owner(block)) and flow.before(op).position not in losses.get(op.block, ()):
                return self.owns(question._replace(point=flow.before(op)))
        return self._on_arrival(question, block)

    def _at_source(self, question: OwnershipQuestion, edge: SourceEdge) -> OwnershipQuestion | None:
        members = (question.value, *question.others)
        sources: dict[Value, Value | None] = {it: None for it in members if it.owner is edge.target}
        return self._moved(question, edge.source, sources | {new: old for old, new in edge.pairs()})

    def _on_arrival(self, question: OwnershipQuestion, target: Target) -> Flag:
        if not (incoming := self.flow.incoming(target)):
            raise NoFixError("it passes through a region whose control flow is not known")
        asked = tuple((edge.source, self._at_source(question, edge)) for edge in incoming)
        if asked not in self._phis:
            targets = self._fed_alike(target, {edge.source for edge in incoming})
            self._phis[asked] = Phi(question.value, targets, lambda: {at: self.owns(it) for at, it in asked})
        return Received(self._phis[asked], target)

    def _fed_alike(self, target: Target, sources: set[Point]) -> list[Target]:
        """All that gain a value if the target does. A loop's yield feeds both its body and its results."""
        op = target if isinstance(target, Operation) else target.region.owner
        if not op or (isinstance(target, Block) and target is not target.region.blocks[0]):
            for source in sources:
                check_can_split(source)
            return [target]
        if op.name not in YIELDS:
            raise NoFixError(f"{op.name} cannot be given an ownership flag")
        candidates: list[Target] = [op, *(region.blocks[0] for region in op.regions)]
        return [it for it in candidates if {edge.source for edge in self.flow.incoming(it)} == sources]
