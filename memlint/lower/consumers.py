"""What becomes of a loaded value. Unwritten bits do no harm until they reach a result."""

from collections.abc import Iterator, Mapping, Sequence

from memlint.core.accesses import Consumer, Gives
from memlint.core.arithmetic import Computes
from memlint.core.flow import Flow
from memlint.core.graph import Kind, Node, Term, unknown
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.indexing import Lanes, Moves, Narrows, Part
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
    uses = [(value, user) for user in value.users]
    # LLVM computes ahead of the test that says whether a value is needed.
    is_speculated = not lanes and Part.POINTER in program.effects(load).indexing.roles
    for used, user in uses:
        is_here = user.block is load.block or user.parent is load or load.parent in (user, value.owner)
        if is_dead(program, user) or (used is value and _only_passes(program, user, value)):
            continue
        if used is value and (_writes_back(program, load, user) or _takes_a_struct(program, user)):
            found.append(Consumer(None, is_followed=False))
        elif is_speculated and is_here and _only_computes(program, user) and len(uses) < _MAX_DEAD_OPS:
            uses += [(result, it) for result in user.results for it in result.users]
        elif is_here or user.block in homes:
            node = None if is_here else homes[user.block]
            found += [Consumer(node, when) for when in _cases(reader, user, used, lanes)]
        elif results_of(program, user) is not user.results and user.parent and user.parent.block in homes:
            # Its mask may drop any lane.
            node = None if user.parent.block is load.block else homes[user.parent.block]
            found.append(Consumer(node, unknown(reader.home, user)))
        elif user.block.region is not load.block.region:
            # A region that only computes is not lowered.
            found.append(Consumer(None, is_followed=False))
    return found


def _takes_a_struct(program: Program, op: Operation) -> bool:
    """Clang marks each argument but the words of a struct, whose members need not all be written."""
    if program.effects(op).control is not Control.CALL or not program.features.marks_defined:
        return False
    return spelling.text_of(op).rpartition("->")[0].count("llvm.noundef") < len(op.operands)


def _only_computes(program: Program, op: Operation) -> bool:
    effects = program.effects(op)
    return (
        effects.pure and len(op.results) == 1 and effects.computes is not Computes.SELECT and not op.regions
    )


def _only_passes(program: Program, op: Operation, value: Value) -> bool:
    effects, parent = program.effects(op), op.parent
    if effects.indexing.access is Moves.STORE and effects.indexing.lanes is not Lanes.POINTERS:
        return value is stored_by(program, op) and not op.results
    is_last = op is op.block.operations[-1]
    return bool(parent and is_last and program.effects(parent).indexing.access is Moves.STRUCTURED)


def _writes_back(program: Program, load: Operation, op: Operation) -> bool:
    """It sets some bits, as of a bit-field, and stores the others back as they were."""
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
