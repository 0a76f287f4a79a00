"""What the walks through one module share: their verdicts and their faults."""

from collections.abc import Container, Hashable, Mapping, Sequence
from typing import NamedTuple

from memlint.checks.accesses.faults import AccessFault, AccessKind, Reason, Verdict, Witness
from memlint.checks.accesses.views import Buffer, View, route
from memlint.checks.races.log import Races
from memlint.core.accesses import Act
from memlint.core.flow import Flow
from memlint.core.launch import Launch
from memlint.ir import Operation, Value
from memlint.ir.functions import Function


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
        fault = AccessFault(
            kind, self.act, self.op, self.calls, witness, self.name, origin.name, origin.op, views
        )
        return fault._replace(
            is_in_bytes=not origin.type if kind is AccessKind.UNINITIALIZED_READ else self.view.is_of_bytes
        )


class Record:
    def __init__(self, flows: Mapping[Function, Flow], launched: Container[Function]) -> None:
        self.flows = flows
        self.launches: Mapping[Function, Sequence[Launch]] = {}
        self.launched = launched
        # Only if two ops of the module may run at once.
        self.races: Races | None = None
        # The worst over all the calls that lead to each access.
        self.verdicts: dict[Operation, Verdict] = {}
        # What each was before the present walk left it open.
        self.opened: dict[Operation, Verdict] = {}
        self.reads: dict[Operation, Verdict] = {}
        self.reasons: dict[Operation, Reason] = {}
        # For the op of each view that is not proved, the first access that goes through it.
        self.users: dict[Operation, Operation] = {}
        self.faults: dict[tuple[Operation, AccessKind], AccessFault] = {}
        # The loops in any trip of which an unknown may end the program.
        self.may_stop: set[Operation | None] = set()
        # The subscripts that count as part of the accesses which go through them.
        self.parts: set[Operation] = set()
        self.left_over: set[Function] = set()
        self.entered: set[Function] = set()
        self.given_up: set[Function] = set()
        # What is known of nests, by their shape and arguments.
        self.nests: dict[Hashable, object] = {}
        # Those with a call that was not followed.
        self.skipped: list[Function] = []

    def enter(self, function: Function) -> None:
        if function not in self.entered:
            self.entered |= {function, *self.flows[function].inlined}

    def is_open(self, function: Function) -> bool:
        """Other modules may call it too. They cannot reach the kernels that this one launches."""
        return function.is_public and function not in self.launched and function not in self.left_over

    def count(self, op: Operation, verdict: Verdict) -> None:
        if verdict:
            self.opened.setdefault(op, self.verdicts.get(op, Verdict.PROVED))
        if verdict >= self.verdicts.get(op, 0):
            self.verdicts[op] = verdict

    def count_read(self, op: Operation, verdict: Verdict) -> None:
        if verdict >= self.reads.get(op, 0):
            self.reads[op] = verdict

    def leave_open(self, op: Operation, kind: str, unknown: Value | None) -> None:
        self.count(op, Verdict.UNDECIDED)
        self.reasons.setdefault(op, Reason(kind, unknown))

    def settle(self, site: Site, verdict: Verdict) -> bool:
        """Counts the access, and says whether it is proved to stay in its buffer."""
        self.count(site.op, verdict)
        for op in () if site.view.is_proved else route(site.view, site.view.buffers[0]):
            self.users.setdefault(op, site.op)
        if not (verdict or site.view.is_proved):
            self.leave_open(
                site.op, "unknown-view", next(iter(site.view.op.results if site.view.op else ()), None)
            )
        return not verdict and site.view.is_proved

    def has_error(self, op: Operation, kind: AccessKind) -> bool:
        return (op, kind) in self.faults and self.faults[op, kind].witness.is_certain

    def report(self, fault: AccessFault) -> Verdict:
        # A callee's test may well be there to keep just this call away from the op.
        is_open = fault.witness.may_be_dead and fault.calls and not _is_in_one_function(fault)
        key, verdict = (fault.op, fault.kind), Verdict.UNDECIDED if is_open else Verdict.FAULTY
        if fault.kind is AccessKind.UNINITIALIZED_READ:
            self.count_read(fault.op, verdict)
        elif fault.kind is not AccessKind.WRITE_TO_CONSTANT:
            self.count(fault.op, verdict)
        is_better = key not in self.faults or fault.witness.is_certain > self.faults[key].witness.is_certain
        if is_better and not is_open:
            self.faults[key] = fault
        return verdict

    def judged(self, fault: AccessFault) -> AccessFault:
        """Only after the walks is it known whether the program gets to the fault's trip."""
        fault = fault._replace(used_at=self.users.get(fault.op))
        if any(it.number > 1 and it.loop in self.may_stop for it in fault.witness.trips):
            return fault._replace(witness=fault.witness._replace(is_certain=False, may_be_dead=True))
        return fault


def _is_in_one_function(fault: AccessFault) -> bool:
    """The buffer is made in a region around the op."""
    region, op = fault.allocation and fault.allocation.block.region, fault.op
    while op.block.region is not region and op.parent:
        op = op.parent
    return op.block.region is region
