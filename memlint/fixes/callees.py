"""Gives private functions a flag to return: that a result is new, or that an argument is not freed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from memlint.analysis.aliases import OUTSIDE
from memlint.analysis.summary import Asks
from memlint.dialects.effects import Control, Storage
from memlint.fixes.families import Family, families, made_by
from memlint.fixes.lifetimes import Lifetimes, Style
from memlint.fixes.owners import Owners, Question, Sites
from memlint.fixes.phrases import Phrases
from memlint.fixes.plans import Carried, Flag, Slot
from memlint.fixes.survey import Survey
from memlint.fixes.value_types import result_types
from memlint.fixes.wiring import Point, Wiring
from memlint.graphs.functions import Function
from memlint.ir import Operation, Value, walk

# A function, and the position of one of its arguments or, with None, its results.
_Subject = tuple[Function, int | None]


class Callees:
    def __init__(self, survey: Survey, phrases: Phrases, freeing: set[Function]) -> None:
        self.survey = survey
        self.phrases = phrases
        self.freeing = freeing
        self._families: dict[_Subject, Family] = {}
        self._slots: dict[tuple[_Subject, int], Slot] = {}

    # Before the survey

    def probe(self, caller: Wiring, family: Family) -> None:
        """Those that the family comes from or may be freed by, and theirs in turn."""
        pending = list(self._subjects(caller, family))
        while pending:
            if (subject := pending.pop()) not in self._families:
                wiring = self.survey.wiring(subject[0])
                inner = self._families[subject] = self._family(wiring, subject[1])
                self.survey.probes.add(Lifetimes(wiring, inner, Style.MOVING))
                pending += self._subjects(wiring, inner)

    def _subjects(self, caller: Wiring, family: Family) -> Iterator[_Subject]:
        for op in dict.fromkeys(family.events):
            if callee := caller.callee(op):
                if any(result in family.holders for result in op.results):
                    yield callee, None
                passed = op.operands[: len(callee.parameter_types)] if callee in self.freeing else ()
                yield from ((callee, at) for at, value in enumerate(passed) if value in family.holder_of)

    def _family(self, wiring: Wiring, argument: int | None) -> Family:
        body = wiring.function.body
        if argument is not None:
            [family] = families(wiring, [[value := body.blocks[0].arguments[argument]]])
            family.holders[value].is_pinned = True
            return family
        returned = set()
        for end in wiring.exits(body):
            if end.op:
                returned.update(end.op.operands)
                self.survey.probes.add_memrefs(wiring, end, end.op)
        made = families(wiring, (made_by(wiring, op) for op in wiring.positions))
        return Family(h for it in made if not returned.isdisjoint(it.holder_of) for h in it.holders.values())

    # After it

    def is_fresh(self, call: Operation, result: Value) -> Callable[[], Flag] | None:
        return self._flag(call, None, call.results.index(result), result)

    def survives(self, call: Operation, argument: int) -> Callable[[], Flag] | None:
        return self._flag(call, argument, argument, call.operands[argument])

    def _flag(self, call: Operation, argument: int | None, at: int, name: Value) -> Callable[[], Flag] | None:
        callee = self.survey.program.callee(call)
        if (
            not callee
            or (subject := (callee, argument)) not in self._families
            or not self._may_change(subject)
        ):
            return None
        if (subject, at) not in self._slots:
            self._slots[subject, at] = Slot(
                name, [*self._calls[callee]], partial(self._inputs, subject, at), callee
            )
        return lambda: Carried(self._slots[subject, at], call)

    @cached_property
    def _calls(self) -> dict[Function, list[Operation]]:
        program, calls = self.survey.program, defaultdict(list)
        for op in walk([program.module.body]):
            if program.effects(op).control is Control.CALL and (callee := program.callee(op)):
                calls[callee].append(op)
        return calls

    def _may_change(self, subject: _Subject) -> bool:
        """All its callers are here, their results are plain, and all that becomes of the buffers is seen."""
        function, survey = subject[0], self.survey
        if (
            function.is_public
            or function.name[1:] in survey.program.referenced
            or function not in survey.runs
        ):
            return False
        if any(holder.outlived_by for holder in self._families[subject].holders.values()):
            return False
        count = len(function.result_types)
        return all(len(call.results) == len(result_types(call)) == count for call in self._calls[function])

    def _inputs(self, subject: _Subject, at: int) -> dict[Point, Flag]:
        function, argument = subject
        wiring, family = self.survey.wiring(function), self._families[subject]
        owners = Owners(wiring, family, self.survey.runs[function], self._sites(subject), self.phrases, self)
        flags: dict[Point, Flag] = {}
        for end in wiring.exits(function.body):
            values = end.op.operands if end.op and argument is None else function.body.blocks[0].arguments
            holder = family.holder_of.get(values[at])
            flags[end] = owners.owns(Question(end, holder)) if holder else False
        return flags

    def _sites(self, subject: _Subject) -> Sites:
        function, argument = subject
        run = self.survey.runs[function]
        logic = run.logic
        if argument is None:
            heap = frozenset(n for n, site in enumerate(run.aliases.sites) if site.storage is Storage.HEAP)
            return Sites(logic.any_site(heap), logic.false, logic.false)
        is_another = logic.any(
            logic.variable(variable)
            for variable, fact in run.frames.inputs.items()
            if fact.asks is Asks.BUFFER and fact.position != argument
        )
        return Sites(logic.site(OUTSIDE), logic.false, run.freed_on_entry | is_another)
