"""What becomes of a loaded value. Unwritten bits do no harm until they reach a result."""

from collections.abc import Iterator, Mapping, Sequence

from memlint.core.accesses import Consumer, Gives
from memlint.core.arithmetic import Computes
from memlint.core.flow import Flow
from memlint.core.graph import Kind, Node, Term, unknown
from memlint.dialects.indexing import Lanes, Moves, Narrows
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Vector, is_same
from memlint.lower.lanes import LaneReader
from memlint.lower.terms import Terms

# Of the ops that a result may pass through and still be found unused.
_MAX_DEAD_OPS = 100
_ON_BITS = (Computes.AND, Computes.OR)


def results_of(program: Program, op: Operation) -> Sequence[Value]:
    """An op that masks another gives that one's results as its own."""
    parent = op.parent
    is_masked = parent and program.effects(parent).indexing.narrows is Narrows.MASK
    return parent.results if parent and is_masked else op.results


def is_dead(program: Program, op: Operation) -> bool:
    """It only gives results, and those lead to no op that does more."""
    pending = [op]
    for it in pending:
        effects = program.effects(it)
        # The custom form may leave a result without a name.
        only_gives = effects.indexing.access is Moves.LOAD or (effects.indexing.reshapes and it.results)
        if not (only_gives or (effects.pure and it.results)) or it.regions or len(pending) > _MAX_DEAD_OPS:
            return False
        pending += (user for result in results_of(program, it) for user in result.users)
    return True


def consumers(
    terms: Terms, homes: Mapping[Block, Node], load: Operation, value: Value, lanes: Sequence[Term]
) -> list[Consumer]:
    """`homes` is as it was for the load. No other term can be trusted now, so only constants are read."""
    program, found = terms.program, []
    reader = LaneReader(Terms(program, Flow(None), terms.compute, False), terms.flow.entry)
    for user in value.users:
        is_here = user.block is load.block or user.parent is load or load.parent in (user, value.owner)
        if (is_here or user.block in homes) and not (
            _only_passes(program, load, user, value) or is_dead(program, user)
        ):
            node = None if is_here else homes[user.block]
            found += [Consumer(node, when) for when in _cases(reader, user, value, lanes)]
    return found


def _only_passes(program: Program, load: Operation, op: Operation, value: Value) -> bool:
    """It stores the value, or sets some of its bits and stores it back."""
    effects, parent = program.effects(op), op.parent
    if effects.indexing.access is Moves.STORE and effects.indexing.lanes is not Lanes.POINTERS:
        return value is stored_by(program, op) and not op.results
    if parent and op is op.block.operations[-1]:
        return program.effects(parent).indexing.access is Moves.STRUCTURED
    return _writes_back(program, load, op)


def _writes_back(program: Program, load: Operation, op: Operation) -> bool:
    effects = program.effects(op)
    if effects.indexing.access is Moves.STORE:
        return [*op.operands[1:2]] == [*load.operands[:1]]
    users = (user for result in op.results for user in result.users)
    return effects.computes in _ON_BITS and all(_writes_back(program, load, user) for user in users)


def stored_by(program: Program, op: Operation) -> Value | None:
    """The value is the first operand or the last."""
    roles = program.effects(op).indexing.roles
    return op.operands[0 if roles[0] == "value" else -1] if "value" in roles and op.operands else None


def _cases(reader: LaneReader, op: Operation, value: Value, lanes: Sequence[Term]) -> Iterator[Term | None]:
    """A select and an extraction drop some lanes."""
    effects = reader.program.effects(op)
    if effects.computes is Computes.SELECT and len(op.operands) == 3 and value is not op.operands[0]:
        flag = reader.lane(op.operands[0], lanes)
        ways = zip(op.operands[1:], (flag, Term(Kind.NOT, reader.home, (flag,))), strict=True)
        yield from (when for operand, when in ways if operand is value)
    elif effects.indexing.gives is Gives.EXTRACTION and value is op.operands[0]:
        position = reader.position(op) if len(lanes) == _rank(reader, value) else None
        yield unknown(reader.home, op) if position is None else reader.is_at(lanes, position)
    elif effects.indexing.gives is Gives.INSERTION and is_same(
        *map(reader.terms.type_of, (value, op.results[0]))
    ):
        yield unknown(reader.home, op)
    else:
        yield None


def _rank(reader: LaneReader, value: Value) -> int | None:
    type_ = reader.terms.type_of(value)
    return len(type_.shape or ()) if isinstance(type_, Vector) else None
