"""What a leak costs: how many bytes it loses, and how often."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from memlint.checks.ownership.faults import Fault, Referent
from memlint.core.arithmetic import evaluate
from memlint.dialects.effects import Control
from memlint.dialects.keys import select
from memlint.dialects.spelling import element_type
from memlint.dialects.subscripts import element_indices
from memlint.findings import Cost, Recurrence
from memlint.graphs.blocks import BlockLoop
from memlint.graphs.functions import Program
from memlint.graphs.regions import region_order
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.layout import LP64
from memlint.ir.types import Integer, MemRef, Pointer, Shaped
from memlint.lower.arithmetic import calculation, constant

# Where a C program and a Fortran program begin.
MAIN_FUNCTIONS = frozenset(("@main", "@_QQmain"))
_DEEPEST_SUM = 32
# No allocator can give more.
_LARGEST = 1 << 63

Loop = Operation | BlockLoop


class Scales:
    def __init__(self, program: Program, entry_points: set[str], line_of: Callable[[int], int]) -> None:
        self._program = program
        self._entry_points = MAIN_FUNCTIONS | entry_points
        self._line_of = line_of
        self._numbers: dict[Value, int | None] = {}
        self._once: dict[Function, bool] = {}

    def cost(self, leak: Fault) -> Cost:
        size = self._size(leak.buffer)
        if loop := self._losing_loop(leak):
            start = (loop.header.operations[0] if isinstance(loop, BlockLoop) else loop).start
            return Cost(Recurrence.TRIP, size, self._line_of(start))
        return Cost(Recurrence.ONCE if self._runs_once(leak.function) else Recurrence.CALL, size)

    def _losing_loop(self, leak: Fault) -> Loop | None:
        """The innermost loop that both makes the buffer and loses it."""
        made = [loop for op in (leak.op, *reversed(leak.calls)) for loop in self._loops_around(op)]
        if not (made and leak.lost_at):
            # An inlined callee loses it before it returns.
            return next(iter(made), None)
        lost = {leak.lost_at, *self._loops_around(leak.lost_at)}
        holder = self._program.function_of(leak.lost_at)
        for call in leak.calls:
            if self._program.function_of(call) is holder:
                break
            lost.update(self._loops_around(call))
        return next((loop for loop in made if loop in lost), None)

    def _loops_around(self, op: Operation) -> Iterator[Loop]:
        """From the innermost."""
        while True:
            region = op.block.region
            loop = self._program.blocks(region).loops.get(op.block) if len(region.blocks) > 1 else None
            while loop:
                yield loop
                loop = loop.parent
            if (
                not region.owner
                or (effects := self._program.effects(region.owner)).control is Control.FUNCTION
            ):
                return
            op = region.owner
            if region_order(effects.regions).headers:
                yield op

    def _runs_once(self, function: Function) -> bool:
        """It is an entry point, or is private with one call that runs once."""
        chain = []
        while function not in self._once:
            is_entry = function.name in self._entry_points or not function.op
            uses = self._uses.get(function, []) if is_entry or not function.is_public else []
            self._once[function] = is_entry and not uses
            chain.append(function)
            is_called = len(uses) == 1 and self._program.effects(uses[0]).control is Control.CALL
            if is_called and not any(self._loops_around(uses[0])):
                function = self._program.function_of(uses[0])
        self._once.update(dict.fromkeys(chain, self._once[function]))
        return self._once[function]

    @cached_property
    def _uses(self) -> dict[Function, list[Operation]]:
        """The ops that call each function, or take its address."""
        program = self._program
        uses: dict[Function, list[Operation]] = defaultdict(list)
        for caller, callees in program.calls.callees.items():
            for ops in program.ops_of(caller).values() if callees else ():
                if (callee := program.callee(ops[0])) in callees:
                    uses[callee] += ops
        return uses

    def _size(self, buffer: Referent) -> int | None:
        """That of the allocation or, if the buffer comes from a call, the one that its origins agree on."""
        sizes = {self._allocated(op, buffer.name) for op in buffer.origins}
        size = sizes.pop() if len(sizes) == 1 else None
        size = self._allocated(buffer.op, buffer.name) if size is None and buffer.op else size
        return size if size is not None and 0 <= size < _LARGEST else None

    def _allocated(self, op: Operation, name: str) -> int | None:
        program = self._program
        effects = program.behaviour(op)
        if effects.size:
            return _product(*map(self._number, select(op.operands, effects.size)))
        results = [result for result in op.results if result.name == name] or op.results
        type_ = program.type_of(results[0]) if results else None
        is_call = program.effects(op).control is Control.CALL
        extents = [value for value in op.operands if isinstance(program.type_of(value), Integer)]
        # What a call returns a pointer to may be the first of many, and other results are only handles.
        if isinstance(type_, Pointer) and not is_call:
            type_ = type_.pointee
        elif not isinstance(type_, MemRef):
            return None
        shape = (type_.shape or ()) if isinstance(type_, Shaped) else ()
        if None not in shape:
            return LP64.size_of(type_) if isinstance(type_, MemRef) or not extents else None
        if is_call or len(extents) < shape.count(None) or not isinstance(type_, Shaped):
            return None
        given = map(self._number, extents)
        return _product(LP64.size_of(type_.element), *(next(given) if n is None else n for n in shape))

    def _number(self, value: Value, depth: int = 0) -> int | None:
        """What a value always is, if ops compute it from constants."""
        if value not in self._numbers:
            self._numbers[value] = None
            if isinstance(op := value.owner, Operation) and depth < _DEEPEST_SUM:
                self._numbers[value] = self._computed(op, depth + 1)
        return self._numbers[value]

    def _computed(self, op: Operation, depth: int) -> int | None:
        program = self._program
        if not op.operands:
            return constant(program, op)
        numbers = {value: n for value in op.operands if (n := self._number(value, depth)) is not None}
        if not all(value in numbers for value in op.operands):
            return None
        if how := calculation(program, op):
            return evaluate(how, [numbers[value] for value in op.operands])
        # Lowered code finds the size of n elements as the address of element n of a null pointer.
        base = op.operands[0]
        if not (program.effects(op).aliases and isinstance(program.type_of(base), Pointer)):
            return None
        match element_indices(op):
            case []:
                return numbers[base]
            case [index] if numbers[base] == 0:
                return _product(
                    LP64.size_of(element_type(op)), index if isinstance(index, int) else numbers[index]
                )
        return None


def _product(*factors: int | None) -> int | None:
    known = [factor for factor in factors if factor is not None]
    return math.prod(known) if len(known) == len(factors) else None
