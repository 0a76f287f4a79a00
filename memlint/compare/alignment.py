"""Finds, for an op of a later version, the op that it was; and so the vanished clone behind a fault."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache

from memlint.analysis.faults import Fault, FaultKind
from memlint.compare.versions import shape
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Value
from memlint.predict.attribution import Attribution
from memlint.predict.inventory import inventories, operations, viewed
from memlint.predict.removal import CONVENTIONS
from memlint.unit import Unit

# Past this many pairs of ops, the frequent shapes are aligned by their order alone.
_MOST_COMPARISONS = 1_000_000


class Alignment:
    """Functions are aligned when first asked about."""

    def __init__(self, before: Sequence[Unit], after: Sequence[Unit]) -> None:
        old, new = dict(_by_name(before)), dict(_by_name(after))
        self._was = {function: old[name] for name, (_, function) in new.items() if name in old}
        self._became = {function: new[name] for name, (_, function) in old.items() if name in new}
        self._pairs = cache(self._align)
        self._frees = cache(_frees_by_buffer)
        self._lost_clones = cache(self._find_lost_clones)

    def earlier(self, unit: Unit, op: Operation) -> tuple[Unit, Operation] | None:
        function = unit.program.function_of(op)
        was = self._pairs(unit, function).get(op) if function in self._was else None
        return (self._was[function][0], was) if was else None

    def vanished_clone(self, unit: Unit, fault: Fault) -> tuple[Unit, Operation] | None:
        """The clone of the earlier version that kept the fault from happening."""
        if fault.kind in CONVENTIONS or fault.function not in self._was:
            return None
        old_unit = self._was[fault.function][0]
        attribution, unpaired = self._lost_clones(old_unit)
        if not unpaired:
            return None

        def olds(ops: Sequence[Operation | None]) -> list[Operation]:
            return [found[1] for op in ops if op and (found := self.earlier(unit, op))]

        buffer = olds((fault.buffer.op, *fault.buffer.origins))
        use, free = olds((fault.op, *fault.calls)), olds(fault.freed_at)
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

    def former_frees(self, unit: Unit, fault: Fault) -> list[tuple[Unit, Operation]]:
        """For a leak: the ops that freed the buffer or a view of it."""
        was = self.earlier(unit, fault.op) if fault.kind is FaultKind.LEAK else None
        if not was:
            return []
        old_unit, maker = was
        frees = self._frees(old_unit.program, old_unit.program.function_of(maker))
        return [(old_unit, free) for result in maker.results for free in frees.get(result, ())]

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
        old, new = _outline(old_unit.program, old_function), _outline(unit.program, function)
        old_ops, new_ops = list(old), list(new)
        is_large = len(old) * len(new) > _MOST_COMPARISONS
        pairs: dict[Operation, Operation] = {}
        for at, to, size in SequenceMatcher(
            None, [*old.values()], [*new.values()], is_large
        ).get_matching_blocks():
            pairs.update(zip(new_ops[to : to + size], old_ops[at : at + size], strict=True))
        # What is left has moved, or has other operands now.
        for part in (slice(None), slice(1)):
            taken = set(pairs.values())
            waiting: dict[Hashable, deque[Operation]] = defaultdict(deque)
            for op in old_ops:
                if op not in taken:
                    waiting[old[op][part]].append(op)
            for op in new_ops:
                if op not in pairs and (queue := waiting.get(new[op][part])):
                    pairs[op] = queue.popleft()
        return pairs


def _by_name(units: Sequence[Unit]) -> Iterator[tuple[tuple[str, int], tuple[Unit, Function]]]:
    """Chunks and nested modules may repeat a name."""
    seen: Counter[str] = Counter()
    for unit in units:
        for function in unit.program.functions:
            seen[function.name] += 1
            yield (function.name, seen[function.name]), (unit, function)


def _frees_by_buffer(program: Program, function: Function) -> dict[Value, list[Operation]]:
    frees = defaultdict(list)
    for op in operations(program, function):
        effects = program.effects(op)
        for operand in op.operands if effects.frees or effects.frees_unless_retained else ():
            frees[viewed(program, operand)].append(op)
    return frees


def _outline(program: Program, function: Function) -> dict[Operation, tuple[str, ...]]:
    """The ops that may bear on buffers, each with its buffers' sources behind any views and clones."""
    sources: dict[Value, str] = {
        argument: f"argument {position}"
        for position, argument in enumerate(function.body.blocks[0].arguments)
        if "memref" in function.parameter_types[position]
    }
    outline = {}
    for op in operations(program, function):
        effects = program.effects(op)
        given = [sources[operand] for operand in op.operands if operand in sources]
        if effects.aliases or effects.clones:
            sources.update(zip(op.results, given[:1], strict=False))
        elif effects.allocates:
            sources.update(dict.fromkeys(op.results, shape(program, op)))
        if not (effects.pure or effects.aliases) or (effects.control and op.operands):
            outline[op] = (shape(program, op), *given)
    return outline
