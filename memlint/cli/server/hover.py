"""What there is to say of the buffer under the cursor: where it is allocated, who owns and who frees it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from memlint.checks.ownership.faults import Referent
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.keys import select
from memlint.driver.assumptions import gap_text
from memlint.findings import Label, listed
from memlint.ir import Block, Operation, Region, Value
from memlint.ir.functions import Function
from memlint.ir.types import MemRef, is_scalar
from memlint.predict.inventory import operations, viewed
from memlint.syntax.source import EXCERPT_REACH
from memlint.syntax.tokens import token_spans
from memlint.unit import Unit

MOST_LISTED = 5
_NOT_ON_THE_HEAP = {
    Storage.STACK: ("Allocated on the stack", "its scope, which releases it"),
    Storage.GLOBAL: ("A global, taken", "the module"),
    Storage.BORROWED: ("Obtained", "whoever lent it"),
    Storage.LASTING: ("Allocated", "the runtime, which counts its references"),
    Storage.POISON: ("Poison, which is no buffer, made", "nobody"),
}


def describe(units: Sequence[Unit], offset: int) -> Label | None:
    unit = next((unit for unit in units if unit.module.start <= offset < unit.module.end), None)
    if not unit or not (op := _op_at(unit.module.body, offset)):
        return None
    source = unit.source
    spans = token_spans(source.text, source.line_start(offset), min(op.end, offset + EXCERPT_REACH))
    start, end = next((span for span in spans if offset < span[1]), (offset, offset))
    name = source.text[start:end] if start <= offset else ""
    value = next((it for it in _values_of(op, offset) if it.name in (name, f"{name}#0")), None)
    if not value or is_scalar(unit.program.type_of(value)):
        return None
    is_parameter = isinstance(value.owner, Block) and unit.program.effects(op).control is Control.FUNCTION
    inner = next(op.walk(), op) if is_parameter else op
    text = _Story(unit, unit.program.function_of(inner)).tell(value)
    return Label(source.place(start, end), text) if text else None


def _op_at(region: Region, offset: int) -> Operation | None:
    """The innermost op whose text holds the offset."""
    found, regions = None, [region]
    while ops := [op for region in regions for block in region.blocks for op in block.operations]:
        op = ops[bisect_right(ops, offset, key=lambda op: op.start) - 1]
        if not op.start <= offset < op.end:
            break
        found, regions = op, list(op.regions)
    return found


def _values_of(op: Operation, offset: int) -> Iterator[Value]:
    yield from (*op.results, *op.operands)
    blocks = [block for region in op.regions for block in region.blocks]
    # Blocks of two regions may use one name, so the nearest label before the cursor goes first.
    for block in sorted(blocks, key=lambda block: (block.start > offset, -block.start)):
        yield from block.arguments


class _Story:
    def __init__(self, unit: Unit, function: Function) -> None:
        self.unit, self.program, self.function = unit, unit.program, function
        self._is_freed: dict[tuple[Function, int], bool] = {}

    def tell(self, value: Value) -> str:
        buffers = list({buffer.op: buffer for buffer in self._referents(self.function, value)}.values())
        stories = ["\n".join(self._lines(value, buffer)) for buffer in buffers[:MOST_LISTED]]
        if len(buffers) > 1:
            stories.insert(0, f"{value.name} may be any of {len(buffers)} buffers.")
        return "\n\n".join(stories)

    def _referents(self, function: Function, value: Value) -> list[Referent]:
        """A function that only borrows is not analysed, but its arguments are still buffers."""
        root, buffers_in = viewed(self.program, value), self.unit.analysis.buffers_in
        if found := buffers_in(function, value) or buffers_in(function, root):
            return found
        if isinstance(root.owner, Operation) and self.program.effects(root.owner).storage is Storage.GLOBAL:
            return [Referent(root.name, Storage.GLOBAL, root.owner)]
        is_argument = root.owner is function.body.blocks[0] and isinstance(self.program.type_of(root), MemRef)
        return [Referent(root.name, Storage.BORROWED, None)] if is_argument else []

    def _lines(self, value: Value, buffer: Referent) -> Iterator[str]:
        home, op = self.function.name or "the module", buffer.op
        users = self._users(self.function, value, op)
        returns = [user for user, _ in users if self._is_return(user)]
        if not op:
            yield f"Allocated by the caller of {home}"
            yield "Owned by the caller"
        elif buffer.storage is Storage.HEAP:
            is_call = self.program.effects(op).control is Control.CALL
            yield f"Allocated at {self._at([op])}, by {'@' + spelling.symbol(op) if is_call else op.name}"
            yield f"Owned by {home}" + (
                f", and by its caller once returned at {self._at(returns)}" if returns else ""
            )
        else:
            origin, owner = _NOT_ON_THE_HEAP[buffer.storage]
            yield f"{origin} at {self._at([op])}"
            yield f"Owned by {owner}"
        frees = [user for user, position in users if self._frees(user, position)]
        yield f"Freed at {self._at(frees)}" if frees else f"Not freed in {home}"
        if op and (doubt := self.unit.analysis.coverage.unfollowed.get(op)):
            yield f"Not followed past {self._at([doubt.op])}: {gap_text(self.program, doubt)}"

    def _users(
        self, function: Function, value: Value, maker: Operation | None
    ) -> list[tuple[Operation, int]]:
        """The ops that may free or hand on the buffer, each with the position of its operand for it."""
        entry, root = function.body.blocks[0], viewed(self.program, value)

        def may_be_it(operand: Value) -> bool:
            # The analysis does not say which argument a value is.
            other = viewed(self.program, operand)
            is_another = root.owner is entry and other.owner is entry and other is not root
            return not is_another and any(it.op is maker for it in self._referents(function, operand))

        return [
            (op, position)
            for op in operations(self.program, function)
            if (effects := self.program.behaviour(op)).frees
            or effects.frees_unless_retained
            or effects.control
            for position, operand in enumerate(op.operands)
            if may_be_it(operand)
        ]

    def _frees(self, op: Operation, position: int) -> bool:
        effects, operand = self.program.behaviour(op), op.operands[position]
        if effects.frees_unless_retained:
            return operand in spelling.dealloc_lists(op)[0]
        callee = self.program.callee(op) if effects.control is Control.CALL else None
        if not callee or callee not in self.unit.analysis.freeing:
            return operand in select(op.operands, effects.frees)
        if (callee, position) not in self._is_freed:
            # A recursive call frees nothing that its other ops do not.
            self._is_freed[callee, position] = False
            for argument in callee.body.blocks[0].arguments[position : position + 1]:
                self._is_freed[callee, position] = any(
                    self._frees(*user) for user in self._users(callee, argument, None)
                )
        return self._is_freed[callee, position]

    def _is_return(self, op: Operation) -> bool:
        return self.program.effects(op).control is Control.YIELD and op.block.region is self.function.body

    def _at(self, ops: list[Operation]) -> str:
        lines = [str(line) for line in sorted({self.unit.source.line_of(op.start) for op in ops})]
        return ("lines " if len(lines) > 1 else "line ") + listed(lines, most=MOST_LISTED)
