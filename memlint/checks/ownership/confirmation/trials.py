"""Confirms faults that are in doubt by executing the module on small inputs, the smallest first."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from random import Random

from memlint.checks.ownership.faults import Fault, FaultKind, Lookups, Referent
from memlint.checks.ownership.witness import abridged
from memlint.core.flow import Flow
from memlint.core.graph import Kind, Term
from memlint.ir.functions import Function
from memlint.ir.types import is_flag
from memlint.solve.execution import Execution, Mistake, Sighting, Stuck

# Of each function that outside code may call; and in evaluated terms, for all of them together.
_TRIALS, _FUEL = 500, 40_000
_TRIALS_PER_NUMBER, _SMALL = 20, 12

# Each input that was asked for, or dimension of one, with the values that it had.
Inputs = dict[tuple[Term, int | None], set[int]]


class Trials:
    def __init__(self, lookups: Lookups, flows: Mapping[Function, Flow]) -> None:
        self.lookups = lookups
        self.flows = flows
        self._seen: dict[tuple[str, Hashable], tuple[Sighting, Inputs]] = {}
        self._inputs: Inputs = {}
        self._random = Random(0)

    def confirm(self, faults: list[Fault], roots: Sequence[Function], limits: Iterable[Flow]) -> list[Fault]:
        """The faults of one function, which the roots lead to. `limits` are the flows to take numbers from.

        One that an execution shows is told as it happened there. One that is missing from the only
        execution that there is, is none.
        """
        wanted, fuel, self._seen = set(map(_key, faults)), _FUEL, {}
        self._random.seed(0)
        turns = sorted({limit for flow in limits for limit in _limits(flow)})
        pending, is_exhaustive, greatest = deque(roots), bool(roots), list[int]()
        for trial in range(_TRIALS * len(roots)):
            if fuel <= 0 or not pending or wanted <= self._seen.keys():
                break
            largest = 1 + trial // (_TRIALS_PER_NUMBER * len(roots))
            numbers = [*range(min(largest, _SMALL) + 1), *(turns if largest > _SMALL else greatest)]
            # Inputs on which the function never ends take only a part of the fuel.
            execution = Execution(
                self.flows, partial(self._pick, numbers), fuel // 2 + 1, self._note, self.lookups.symbol
            )
            root, fuel, self._inputs = pending.popleft(), fuel - execution.fuel, {}
            try:
                execution.start(root)
            except Stuck:
                execution.is_the_only_one = False
                greatest = turns[-1:] if execution.fuel <= 0 else greatest
            fuel += execution.fuel
            is_exhaustive &= execution.is_the_only_one and not self._inputs
            pending += [root] if self._inputs else []
        absent = (
            {it.name for it in Mistake} - {kind for kind, _ in self._seen}
            if is_exhaustive and not pending
            else ()
        )
        faults = [fault for fault in faults if fault.kind.name not in absent]
        return [self._retold(fault) if _key(fault) in self._seen else fault for fault in faults]

    def _pick(self, numbers: list[int], term: Term, dimension: int | None) -> int:
        number = self._random.choice((0, 1) if self._is_flag(term) else numbers)
        self._inputs.setdefault((term, dimension), set()).add(number)
        return number

    def _is_flag(self, term: Term) -> bool:
        return bool(term.wording or (term.value and is_flag(self.lookups.type_of(term.value))))

    def _note(self, sighting: Sighting) -> None:
        kind, target, trace, _, is_interior = sighting
        # Where calls are inlined, a leak may be told at any of them.
        keys = (
            [(op, target.made_at[-1]) for op in trace] if kind is Mistake.LEAK else [(trace[-1], is_interior)]
        )
        for key in keys:
            if (kind.name, key) not in self._seen:
                self._seen[kind.name, key] = (
                    sighting,
                    {it: {*numbers} for it, numbers in self._inputs.items()},
                )

    def _retold(self, fault: Fault) -> Fault:
        (kind, target, trace, freed_at, _), inputs = self._seen[_key(fault)]
        clauses = [self._clause(*it, numbers) for it, numbers in inputs.items()]
        fault = fault._replace(witness=abridged([*filter(None, clauses)], all(clauses)), doubts=())
        if kind is Mistake.LEAK:
            return fault
        name = self.lookups.buffer_name(target.name.value) if target.name.value else fault.buffer.name
        buffer = Referent(name, target.storage, target.allocation and target.allocation.op)
        return fault._replace(buffer=buffer, freed_at=freed_at, calls=trace[:-1])

    def _clause(self, term: Term, dimension: int | None, numbers: set[int]) -> str:
        """Nothing for an input that has no name, or more than one value."""
        if not term.value or len(numbers) > 1:
            return ""
        [number], name = numbers, term.value.name
        if dimension is not None:
            return f"dimension {dimension} of {name} is {number}"
        return f"{name} is {('false', 'true')[number] if self._is_flag(term) else number}"


def _key(fault: Fault) -> tuple[str, Hashable]:
    origin = next(iter(fault.buffer.origins), fault.buffer.op)
    return fault.kind.name, (fault.op, origin if fault.kind is FaultKind.LEAK else fault.is_interior)


def _limits(flow: Flow) -> Iterable[int]:
    """The numbers at which a branch may begin to go the other way."""
    for edge in (edge for node in flow.nodes for edge in node.outgoing):
        for side in edge.condition.args if edge.condition.kind is Kind.COMPARE else ():
            if side.kind is Kind.CONSTANT and _SMALL <= side.data < 1 << 31:
                yield from range(side.data, side.data + 3)
