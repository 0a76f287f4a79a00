"""Finds a module's clones, and the ops around them that bear on removing one."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter

from memlint.dialects import spelling
from memlint.dialects.effects import Control, ViewKind
from memlint.dialects.keys import select
from memlint.dialects.tables import current_name
from memlint.graphs.functions import OWN_CODE, Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import Type
from memlint.unit import Unit


def operations(program: Program, function: Function) -> list[Operation]:
    """The function's own ops in the order of the text, without the functions and modules within it."""
    groups = program.ops_of(function).values()
    own = (ops for ops in groups if not (ops[0].regions and program.effects(ops[0]).control in OWN_CODE))
    return sorted(chain.from_iterable(own), key=attrgetter("start"))


def cast_types(program: Program, op: Operation) -> tuple[Type | None, Type | None]:
    """Of the source and of the result of a clone or a cast."""
    return next(iter(spelling.signature(op).inputs), None), program.type_of(op.results[0])


def viewed(program: Program, value: Value) -> Value:
    """The value that a chain of views begins with."""
    seen = set()
    while isinstance(op := value.owner, Operation) and op not in seen:
        effects = program.effects(op)
        sources = select(op.operands, effects.aliases)
        is_memory = effects.view not in (ViewKind.ADDRESS, ViewKind.TENSOR)
        if not (is_memory and len(sources) == 1 and value is op.results[0]):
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

    def freed(self, free: Operation) -> Sequence[Value]:
        return select(free.operands, self.program.effects(free).frees)

    def is_partner(self, clone: Operation, free: Operation) -> bool:
        """Whatever the op frees comes from the clone's allocator."""
        partners = self.program.effects(clone).freed_by
        return not partners or (self.program.effects(free).frees_like or current_name(free.name)) in partners


@lru_cache(maxsize=1)
def inventories(unit: Unit) -> list[Inventory]:
    """Of the functions that have a clone and could be analysed, in the order of the text."""
    program, given_up = unit.program, dict(unit.analysis.incomplete)
    return [
        Inventory(unit, function)
        for function in sorted(program.functions, key=lambda function: function.body.start)
        if not (function.is_damaged or function in given_up)
        and any(program.effects(op).clones for op, *_ in program.ops_of(function).values())
    ]
