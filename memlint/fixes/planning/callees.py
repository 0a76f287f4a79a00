"""Gives private functions a flag to return: that a result is new, or that an argument is not freed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.summary import Asks
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.fixes.planning.control_flow import results_of
from memlint.fixes.planning.escapes import AliasClass, EscapeAnalysis
from memlint.fixes.planning.liveness import Liveness
from memlint.fixes.planning.ownership import Ownership, OwnershipQuestion, Sites
from memlint.fixes.planning.sampling import Sampler
from memlint.fixes.rewrites import Flag, Phi, Point, Received
from memlint.ir import Operation, Value, walk
from memlint.ir.functions import Function

# A function, and the position of one of its arguments or, with None, its results.
_Subject = tuple[Function, int | None]


class Callees:
    def __init__(self, escapes: EscapeAnalysis, sampler: Sampler, freeing: set[Function]) -> None:
        self.escapes = escapes
        self.flow = escapes.flow
        self.freeing = freeing
        self.sampler = sampler
        self._classes: dict[_Subject, AliasClass] = {}
        self._phis: dict[tuple[_Subject, int], Phi] = {}

    # Before sampling

    def add(self, aliases: AliasClass) -> None:
        """Those that the class's buffers come from or may be freed by. What they let escape, it does."""
        seen = set(pending := list(self._subjects(aliases)))
        for subject in pending:
            if not (inner := self._classes.get(subject)):
                inner = self._classes[subject] = self._class_of(*subject)
                self.sampler.add(Liveness(self.flow, inner))
            aliases.assumption = aliases.assumption or inner.assumption
            aliases.escapes_through = aliases.escapes_through or inner.escapes_through
            pending += (further := [it for it in self._subjects(inner) if it not in seen])
            seen.update(further)

    def _subjects(self, aliases: AliasClass) -> Iterator[_Subject]:
        for op in dict.fromkeys(aliases.events):
            if callee := self.flow.callee(op):
                if any(result in aliases.bases for result in op.results):
                    yield callee, None
                passed = op.operands[: len(callee.body.blocks[0].arguments)] if callee in self.freeing else ()
                yield from ((callee, at) for at, value in enumerate(passed) if value in aliases.base_of)

    def _class_of(self, function: Function, argument: int | None) -> AliasClass:
        if argument is not None:
            [aliases] = self.escapes.around([[value := function.body.blocks[0].arguments[argument]]])
            aliases.bases[value].lives_to_end = True
            return aliases
        returned: set[Value] = set()
        for end in self.flow.exits(function.body):
            if end.op:
                returned.update(end.op.operands)
                self.sampler.add_operands(end, end.op)
        made = self.escapes.around(map(self.escapes.made_by, walk([function.body])))
        return AliasClass([b for it in made if returned & it.base_of.keys() for b in it.bases.values()])

    # After it

    def flag(self, call: Operation, name: Value, argument: int | None) -> Callable[[], Flag] | None:
        at = call.results.index(name) if argument is None else argument
        if not ((callee := self.flow.callee(call)) and self._may_change(subject := (callee, argument))):
            return None
        phi = Phi(name, [*self._calls[callee]], partial(self._inputs, subject, at), callee)
        return partial(Received, self._phis.setdefault((subject, at), phi), call)

    @cached_property
    def _calls(self) -> dict[Function, list[Operation]]:
        calls = defaultdict(list)
        for op in walk([self.flow.program.module.body]):
            if callee := self.flow.callee(op):
                calls[callee].append(op)
        return calls

    def _may_change(self, subject: _Subject) -> bool:
        """All its callers are here, and their results are plain."""
        function = subject[0]
        if not (subject in self._classes and function in self.sampler.runs):
            return False
        if function.is_public or function.name[1:] in self.flow.program.referenced:
            return False
        if not all(end.op for end in self.flow.exits(function.body)):  # Its return is yet to be typed.
            return False
        count = len(function.type.results)
        return all(
            len(results_of(call)) == len(spelling.signature(call).results) == count
            and call.name != "llvm.call"
            for call in self._calls[function]
        )

    def _inputs(self, subject: _Subject, at: int) -> dict[Point, Flag]:
        function, argument = subject
        aliases = self._classes[subject]
        ownership = Ownership(
            self.flow, aliases, self.sampler.runs[function], self._sites(subject), self.flag
        )
        flags: dict[Point, Flag] = {}
        for end in self.flow.exits(function.body):
            values = end.op.operands if end.op and argument is None else function.body.blocks[0].arguments
            base = aliases.base_of.get(values[at])
            flags[end] = ownership.owns(OwnershipQuestion(end, base) if base else None)
        return flags

    def _sites(self, subject: _Subject) -> Sites:
        function, argument = subject
        run = self.sampler.runs[function]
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
