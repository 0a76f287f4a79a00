"""Finds a module's clones, and the ops around them that bear on removing one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from memlint.dialects.effects import Control, View
from memlint.dialects.keys import select
from memlint.dialects.tables import current_name
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Value
from memlint.unit import Unit


def operations(program: Program, function: Function) -> Iterator[Operation]:
    """The function's own ops in the order of the text, without those of functions and modules within it."""
    pending = [op for block in function.body.blocks for op in block.operations][::-1]
    while pending:
        op = pending.pop()
        if op.regions:
            if program.effects(op).control in (Control.FUNCTION, Control.MODULE):
                continue
            pending += [x for region in op.regions for block in region.blocks for x in block.operations][::-1]
        yield op


def callers_in(functions: list[Function]) -> defaultdict[Function, list[Function]]:
    callers = defaultdict(list)
    for function in functions:
        for callee in function.callees:
            callers[callee].append(function)
    return callers


def clone_types(program: Program, clone: Operation) -> tuple[str, str]:
    """The types of the source and of the result."""
    expand = program.module.expand
    return expand("".join(clone.types[0][:1])), expand(clone.result_type(0))


def viewed(program: Program, value: Value) -> Value:
    """The value that a chain of views begins with."""
    seen = set()
    while isinstance(op := value.owner, Operation) and op not in seen:
        effects = program.effects(op)
        sources = select(op.operands, effects.aliases)
        if len(sources) != 1 or value is not op.results[0] or effects.view in (View.ADDRESS, View.TENSOR):
            break
        seen.add(op)
        value = sources[0]
    return value


def any_between(offsets: Sequence[int], first: Operation, last: Operation) -> bool:
    """Whether one of the sorted offsets lies between two ops."""
    at = bisect_right(offsets, first.start)
    return at < len(offsets) and offsets[at] < last.start


class Inventory:
    """The clones, frees and branches of one function, in the order of the text."""

    def __init__(self, unit: Unit, function: Function) -> None:
        self.program = program = unit.program
        self.function = function
        self.clones: list[Operation] = []
        # The ops that declare a free of an operand, which are the only frees that MLIR's patterns see.
        self.frees: list[Operation] = []
        # Where any op stands that may free something, calls included.
        self.may_free: list[int] = []
        self.branches: list[Operation] = []
        for op in operations(program, function):
            effects = program.effects(op)
            if op.successors:
                self.branches.append(op)
            elif effects.clones and op.operands and op.results:
                self.clones.append(op)
            elif effects.frees and self.freed(op):
                self.frees.append(op)
                self.may_free.append(op.start)
            elif effects.frees_unless_retained or (
                effects.control is Control.CALL
                and (program.callee(op) in unit.analysis.freeing or program.behaviour(op).frees)
            ):
                self.may_free.append(op.start)

    @cached_property
    def only_branches_forward(self) -> bool:
        """Whatever runs between two ops of one region then stands between them in the text."""
        return all(op.start < block.start for op in self.branches for block in op.successors)

    def freed(self, free: Operation) -> Sequence[Value]:
        return select(free.operands, self.program.effects(free).frees)

    def is_partner(self, clone: Operation, free: Operation) -> bool:
        """Whatever the op frees comes from the clone's allocator."""
        partners = self.program.effects(clone).freed_by
        return not partners or (self.program.effects(free).frees_like or current_name(free.name)) in partners


@lru_cache(maxsize=1)
def inventories(unit: Unit) -> list[Inventory]:
    """Of the functions that have a clone and were analysed."""
    given_up = {function for function, _ in unit.analysis.incomplete}
    analysed = (f for f in unit.analysis.referents if not f.is_damaged and f not in given_up)
    every = (Inventory(unit, function) for function in analysed)
    return sorted((one for one in every if one.clones), key=lambda one: one.function.body.start)
