"""What the walks through one module share: their budget, their verdicts and their faults."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from memlint.checks.accesses.faults import AccessFault, AccessKind, Act, Witness
from memlint.checks.accesses.points import Solver
from memlint.checks.accesses.views import Buffer, View, route
from memlint.dialects.indexing import Access, Narrows
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function

# Of the ops that a result may pass through and still be found unused.
_MAX_DEAD_OPS = 100


class Verdict(IntEnum):
    PROVED = 0
    UNDECIDED = 1
    TOO_COMPLEX = 2
    FAULTY = 3


class Site(NamedTuple):
    """What an op does to one operand, in one call of its function."""

    op: Operation
    calls: tuple[Operation, ...]
    act: Act
    name: str
    view: View

    def fault(
        self, kind: AccessKind, witness: Witness, buffer: Buffer, origin: Buffer | None = None
    ) -> AccessFault:
        """The operand is a view of the buffer, to which the element may have been copied from its origin."""
        origin, views = origin or buffer, route(self.view, buffer)
        return AccessFault(
            kind, self.act, self.op, self.calls, witness, self.name, origin.name, origin.op, views
        )


class Record:
    def __init__(self, program: Program, budget: int) -> None:
        self.program = program
        # How many more characters of text may be walked again, for further calls of a function.
        self.budget = budget
        self.solver = Solver()
        # The worst over all the calls that lead to each access.
        self.verdicts: dict[Operation, Verdict] = {}
        self.faults: dict[tuple[Operation, AccessKind], AccessFault] = {}
        self.entered: set[Function] = set()
        # Those with a call that was not followed.
        self.skipped: list[Function] = []

    def count(self, op: Operation, verdict: Verdict) -> None:
        if verdict >= self.verdicts.get(op, 0):
            self.verdicts[op] = verdict

    def settle(self, site: Site, verdict: Verdict) -> bool:
        """Counts the access, and says whether it is proved to stay in its buffer."""
        self.count(site.op, verdict if verdict or site.view.is_proved else Verdict.UNDECIDED)
        return not verdict and site.view.is_proved

    def has_error(self, op: Operation, kind: AccessKind) -> bool:
        return (op, kind) in self.faults and self.faults[op, kind].witness.is_certain

    def report(self, fault: AccessFault) -> None:
        key = fault.op, fault.kind
        if fault.kind is AccessKind.OUT_OF_BOUNDS:
            self.count(fault.op, Verdict.FAULTY)
        if key not in self.faults or fault.witness.is_certain > self.faults[key].witness.is_certain:
            self.faults[key] = fault

    def results_of(self, op: Operation) -> Sequence[Value]:
        """An op that masks another gives that one's results as its own."""
        parent = op.parent
        is_masked = parent and self.program.effects(parent).indexing.narrows is Narrows.MASK
        return parent.results if parent and is_masked else op.results

    def is_dead(self, op: Operation) -> bool:
        """It only gives results, and those lead to no op that does more."""
        pending = [op]
        for it in pending:
            effects = self.program.effects(it)
            # The custom form may leave a result without a name.
            only_gives = effects.indexing.access is Access.LOAD or effects.indexing.reshapes
            if (
                not (only_gives or (effects.pure and it.results))
                or it.regions
                or len(pending) > _MAX_DEAD_OPS
            ):
                return False
            pending += (user for result in self.results_of(it) for user in result.users)
        return True
