"""Finds, for an op of a later version, the op that it was; and so the vanished clone behind a fault."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from memlint.checks.ownership.faults import FaultKind
from memlint.compare.changes import common
from memlint.compare.matching import paired
from memlint.compare.snapshots import shape
from memlint.findings import Finding
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import is_scalar
from memlint.predict.attribution import Attribution
from memlint.predict.inventory import inventories, operations
from memlint.predict.removal import CONVENTIONS
from memlint.unit import Unit


class Alignment:
    """Functions are aligned when first asked about."""

    def __init__(self, before: Sequence[Unit], after: Sequence[Unit]) -> None:
        self._after = after
        old, new = dict(_by_name(before)), dict(_by_name(after))
        self._was = {function: old[name] for name, (_, function) in new.items() if name in old}
        self._became = {function: new[name] for name, (_, function) in old.items() if name in new}
        self._pairs = cache(self._align)
        self._lost_clones = cache(self._find_lost_clones)

    def vanished_clone(self, finding: Finding) -> tuple[Unit, Operation] | None:
        """The clone of the earlier version that kept the fault from happening."""
        unit = self._after[bisect_right(self._after, finding.offset, key=lambda it: it.module.start) - 1]
        fault = unit.fault_of(finding)
        if not fault or fault.kind in CONVENTIONS or fault.function not in self._was:
            return None
        old_unit = self._was[fault.function][0]
        attribution, unpaired = self._lost_clones(old_unit)
        if not unpaired:
            return None
        buffer = self._earlier(unit, (fault.buffer.op, *fault.buffer.origins))
        use, free = self._earlier(unit, (fault.op, *fault.calls)), self._earlier(unit, fault.freed_at)
        if fault.kind is FaultKind.LEAK:
            clones = [clone for clone in attribution.clones_of(buffer) if clone in unpaired]
        elif len(use) <= len(fault.calls) or bool(free) != bool(fault.freed_at):
            # A use or a free that was not there before is a cause of its own.
            return None
        else:
            one_sided, shared = attribution.involved(use, free, next(iter(buffer), None))
            clones = sorted(one_sided, key=lambda clone: clone not in unpaired)
            clones += [clone for clone in shared if clone in unpaired]
        return (old_unit, clones[0]) if clones else None

    def _earlier(self, unit: Unit, ops: Sequence[Operation | None]) -> list[Operation]:
        homes = ((op, unit.program.function_of(op)) for op in ops if op)
        return [was for op, home in homes if home in self._was and (was := self._pairs(unit, home).get(op))]

    def _find_lost_clones(self, old_unit: Unit) -> tuple[Attribution, set[Operation]]:
        """Of several like clones the wrong one may stay unpaired, so all beside it are suspects."""
        suspects: list[Operation] = []
        unpaired: set[Operation] = set()
        for inventory in inventories(old_unit):
            became = self._became.get(inventory.function)
            if became and (lost := set(inventory.clones).difference(self._pairs(*became).values())):
                suspects += inventory.clones
                unpaired |= lost
        return Attribution(old_unit, dict.fromkeys(suspects)), unpaired

    def _align(self, unit: Unit, function: Function) -> dict[Operation, Operation]:
        old_unit, old_function = self._was[function]
        old, new = _describe(old_unit.program, old_function), _describe(unit.program, function)
        old_ops, new_ops, keys = list(old), list(new), old | new
        pairs = {new_ops[to]: old_ops[at] for at, to in common([*old.values()], [*new.values()]).items()}
        # What is left has moved, or has other operands now.
        taken = set(pairs.values())
        olds, news = (op for op in old if op not in taken), (op for op in new if op not in pairs)
        return pairs | paired(olds, news, keys.__getitem__, lambda op: keys[op][0])


def _by_name(units: Sequence[Unit]) -> Iterator[tuple[tuple[str, int], tuple[Unit, Function]]]:
    """Chunks and nested modules may repeat a name."""
    seen: Counter[str] = Counter()
    for unit in units:
        for function in unit.program.functions:
            seen[function.name] += 1
            yield (function.name, seen[function.name]), (unit, function)


def _describe(program: Program, function: Function) -> dict[Operation, tuple[Hashable, ...]]:
    """The ops that may bear on buffers, each with its buffers' sources behind any views and clones."""
    sources: dict[Value, Hashable] = {
        argument: position
        for position, argument in enumerate(function.body.blocks[0].arguments)
        if not is_scalar(program.type_of(argument))
    }
    described = {}
    for op in operations(program, function):
        effects = program.effects(op)
        given = [sources[operand] for operand in op.operands if operand in sources]
        if effects.aliases or effects.clones:
            sources.update(zip(op.results, given[:1], strict=False))
        elif effects.allocates:
            sources.update(dict.fromkeys(op.results, shape(program, op)))
        if not (effects.pure or effects.aliases) or (effects.control and op.operands):
            described[op] = (shape(program, op), *given)
    return described
