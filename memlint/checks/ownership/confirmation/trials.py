"""Confirms faults that are in doubt by executing the module on small inputs, the smallest first."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import cycle
from random import Random
from typing import NamedTuple

from memlint.checks.ownership.confirmation.execution import Execution, Sighting, Stuck
from memlint.checks.ownership.faults import Buffer, Fault, FaultKind
from memlint.checks.ownership.witness import abridged
from memlint.core.flow import Flow
from memlint.core.graph import Kind, Term
from memlint.graphs.functions import Program
from memlint.graphs.names import buffer_name
from memlint.ir.functions import Function
from memlint.ir.types import is_flag


class Effort(NamedTuple):
    # Of each function that outside code may call.
    trials: int
    # In evaluated terms, for all of them together.
    fuel: int


QUICK, THOROUGH = Effort(trials=100, fuel=30_000), Effort(trials=500, fuel=150_000)
_TRIALS_PER_NUMBER, _SMALL = 20, 12

# Each input that was asked for, or dimension of one, with the values that it had.
Inputs = dict[tuple[Term, int | None], set[int]]


class Trials:
    def __init__(self, program: Program, flows: Mapping[Function, Flow], roots: Iterable[Function]) -> None:
        self.program = program
        self.flows = flows
        self.roots = list(roots)
        self._seen: dict[Hashable, tuple[Sighting, Inputs]] = {}
        self._inputs: Inputs = {}
        self._random = Random(0)

    def confirm(self, faults: list[Fault], is_thorough: bool) -> list[Fault]:
        """The same faults. Each that an execution has shown is told as it happened there."""
        wanted, (trials, fuel) = set(map(_key, faults)), THOROUGH if is_thorough else QUICK
        callers = set(self.program.calls.with_callers({fault.function for fault in faults}))
        roots = [root for root in self.roots if root in callers]
        limits = sorted({limit for flow in self.flows.values() for limit in _limits(flow)})
        for trial, root in zip(range(trials * len(roots)), cycle(roots)):
            if fuel <= 0 or wanted <= self._seen.keys():
                break
            largest = 1 + trial // (_TRIALS_PER_NUMBER * len(roots))
            numbers = [*range(min(largest, _SMALL) + 1), *(limits if largest > _SMALL else ())]
            fuel = self._execute(root, numbers, fuel)
            if not self._inputs and len(roots) == 1:
                break
        return [self._retold(fault) if _key(fault) in self._seen else fault for fault in faults]

    def _execute(self, root: Function, numbers: list[int], fuel: int) -> int:
        """Gives the fuel that is left. Inputs on which the function never ends take only a part of it."""

        def pick(term: Term, dimension: int | None) -> int:
            number = self._random.choice((0, 1) if self._is_flag(term) else numbers)
            self._inputs.setdefault((term, dimension), set()).add(number)
            return number

        self._inputs = {}
        share = fuel // 2 + 1
        execution = Execution(self.flows, pick, share, self._note)
        with suppress(Stuck):
            execution.start(root)
        return fuel - share + execution.fuel

    def _is_flag(self, term: Term) -> bool:
        return bool(term.wording or (term.value and is_flag(self.program.type_of(term.value))))

    def _note(self, sighting: Sighting) -> None:
        kind, target, trace, _, is_interior = sighting
        # Where calls are inlined, a leak may be told at any of them.
        keys = (
            [(op, target.made_at[-1]) for op in trace]
            if kind is FaultKind.LEAK
            else [(trace[-1], is_interior)]
        )
        for key in keys:
            if (kind, key) not in self._seen:
                self._seen[kind, key] = sighting, {it: {*numbers} for it, numbers in self._inputs.items()}

    def _retold(self, fault: Fault) -> Fault:
        (kind, target, trace, freed_at, _), inputs = self._seen[_key(fault)]
        clauses = [self._clause(*it, numbers) for it, numbers in inputs.items()]
        fault = fault._replace(witness=abridged([*filter(None, clauses)], all(clauses)), doubts=())
        if kind is FaultKind.LEAK:
            return fault
        name = buffer_name(self.program, target.name.value) if target.name.value else fault.buffer.name
        buffer = Buffer(name, target.storage, target.allocation and target.allocation.op)
        return fault._replace(buffer=buffer, freed_at=freed_at, calls=trace[:-1])

    def _clause(self, term: Term, dimension: int | None, numbers: set[int]) -> str:
        """Nothing for an input that has no name, or more than one value."""
        if not term.value or len(numbers) > 1:
            return ""
        [number], name = numbers, term.value.name
        if dimension is not None:
            return f"dimension {dimension} of {name} is {number}"
        return f"{name} is {('false', 'true')[number] if self._is_flag(term) else number}"


def _key(fault: Fault) -> Hashable:
    origin = next(iter(fault.buffer.origins), fault.buffer.op)
    return fault.kind, (fault.op, origin if fault.kind is FaultKind.LEAK else fault.is_interior)


def _limits(flow: Flow) -> Iterable[int]:
    """The numbers at which a branch may begin to go the other way."""
    for edge in (edge for node in flow.nodes for edge in node.outgoing):
        for side in edge.condition.args if edge.condition.kind is Kind.COMPARE else ():
            if side.kind is Kind.CONSTANT and _SMALL <= side.data < 1 << 31:
                yield from range(side.data, side.data + 3)
