"""What becomes of a loaded value. Unwritten bits do no harm until they reach a result."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from memlint.core.accesses import Access, Consumer, Gives
from memlint.core.arithmetic import CASTS, Computes
from memlint.core.flow import Flow
from memlint.core.graph import Node, Term, unknown
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.indexing import Lanes, Moves
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Array, Integer, Pointer, Struct, vector_row
from memlint.lower.blanks import Blanks, computed_by, encloses, passed_through, receivers, results_of
from memlint.lower.reloads import reloads
from memlint.lower.terms import Terms

# Of the ops that a result may pass through and still be found unused.
_MAX_DEAD_OPS = 100
_MAX_ENDS, _MAX_CALLS = 16, 3
_ON_BITS = (Computes.AND, Computes.OR)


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


class Standpoint(NamedTuple):
    """Of a load, and how the lowering stood there."""

    node: Node
    homes: Mapping[Block, Node]
    # Empty where a loop is unrolled, since they are then those of its last trip.
    known: Mapping[Value, Term]
    answers: Mapping[Gives, Sequence[Term]]


class _TermsAtLoad(Terms):
    """The walk has not got past the load, so later numbers are worked out from earlier ones, or unknown."""

    def __init__(self, terms: Terms, place: Standpoint, load: Operation) -> None:
        super().__init__(terms.program, Flow(None), terms.compute, False)
        self.flow.entry.loop, self.answers = place.node.loop, place.answers
        self._earlier, self._start = place.known, load.start

    def of(self, value: Value) -> Term:
        owner = value.owner
        if not (owner and value in self._earlier and isinstance(self.type_of(value), Integer)):
            return super().of(value)
        defined_at = owner.operations[0].start if isinstance(owner, Block) else owner.end
        return self._earlier[value] if defined_at <= self._start else super().of(value)


def consumers(
    terms: Terms, place: Standpoint, masked: Container[Operation], load: Access, value: Value
) -> list[Consumer]:
    """`masked` has the stores that may leave out some lanes."""
    program, found, ends = terms.program, list[Consumer](), list[tuple[Value, Operation]]()
    tainted, type_, reloaded = {value}, program.type_of(value), list[tuple[Value, Value]]()
    # Its padding is never written, and which of its members are used is not followed.
    has_members = isinstance(type_, Struct | Array) and not vector_row(type_)
    for used in (pending := [value]):
        for user in dict.fromkeys(used.users):
            is_copy = used is value and _only_passes(program, user, value)
            if is_copy or is_dead(program, user):
                continue
            uses = {_is_used(program, it) for it in _across_calls(program, user, used)}
            if not all(uses):
                # Which call is meant, or which way the callee goes, is not followed.
                found += [Consumer(None, is_followed=False)] * (uses != {False})
                continue
            if used is value and (
                has_members or _writes_back(program, load.op, user) or _takes_a_struct(program, user)
            ):
                found.append(Consumer(None, is_followed=False))
                continue
            passed = [receivers(program, user, at) for at, it in enumerate(user.operands) if it is used]
            if computed_by(program, user) or passed_through(program, user) is used:
                passed = [[*results_of(program, user)]]
            elif (loads := reloads(program, user, load.op.block)) is not None:
                sure = [it for it in loads if loads[it]]
                reloaded += ((it, used) for it in sure)
                passed = [sure] * bool(sure) + [[]] * (len(sure) < len(loads))
            if len(tainted) > _MAX_DEAD_OPS or len(ends) > _MAX_ENDS:
                return [*found, Consumer(None, is_vague=isinstance(value.owner, Operation))]
            ends += [] if all(passed) else [(used, user)]
            pending += (new := [it for values in passed for it in values if it not in tainted])
            tainted.update(new)
    lanes = load.lanes if isinstance(value.owner, Operation) else ()
    blanks = Blanks(_TermsAtLoad(terms, place, load.op), value, lanes, tainted, reloaded)
    return found + [it for end in ends for it in _consumer(blanks, place, masked, load.op, *end)]


def _consumer(
    blanks: Blanks,
    place: Standpoint,
    masked: Container[Operation],
    load: Operation,
    used: Value,
    op: Operation,
) -> Iterator[Consumer]:
    program, block = blanks.program, op.block
    lanes = blanks.some_lane(used) if op in masked else ()
    now, later = blanks.reaching(op, used, lanes)
    if reloads(program, op):
        now, later = blanks.terms.flow.false, blanks.either(now, later)
    if not later.is_constant(False):
        # One guess stands for all trips. Of a vector, a mask may have dropped the lanes by then.
        yield Consumer(None, blanks.both(later, unknown(Node(op), op)), is_followed=not blanks.lanes)
    flags = [now]
    effects = program.effects(op)
    is_filler = effects.indexing.lanes and used is not stored_by(program, op)
    may_drop = is_filler or (op not in masked and blanks.takes_mask(op))
    may_drop |= bool(blanks.lanes and op.results and not (effects.control or effects.indexing.access))
    if may_drop and not isinstance(program.type_of(used), Integer | Pointer):
        # A load gives it only in place of the lanes that it leaves out, and other ops may only move lanes.
        flags.append(unknown(blanks.home, op))
    # A region that only computes is not lowered, and a nest is lowered apart.
    while not (block in place.homes or encloses(block, load) or block.region.owner is load):
        flags.append(blanks.is_entered(block))
        block = block.region.owner.block if block.region.owner else load.block
    node = None if encloses(block, load) else place.homes.get(block)
    if not (when := blanks.both(*flags)).is_constant(False):
        yield Consumer(node, when, store=op if op in masked else None, lanes=lanes)


def _across_calls(program: Program, op: Operation, value: Value) -> list[Value]:
    """What the value becomes in the function that the op calls, or in all that it returns to."""
    control, lists = program.effects(op).control, list[Sequence[Value]]()
    if control is Control.CALL and (callee := program.callee(op)):
        lists = [callee.body.blocks[0].arguments]
    elif control is Control.YIELD and (function := program.function_of(op)).body is op.block.region:
        is_open = function.is_public or function.name[1:] in program.referenced
        callers = () if is_open else program.calls.callers[function]
        alike = (ops for it in callers for ops in program.notable_ops(it))
        lists = [call.results for ops in alike if program.callee(ops[0]) is function for call in ops]
    if any(len(it) != len(op.operands) for it in lists):
        return []
    return [its[at] for its in lists for at, operand in enumerate(op.operands) if operand is value]


def _is_used(program: Program, value: Value, depth: int = 0) -> bool | None:
    """None if only some ways or lanes use it. To pass an argument that Clang has marked is to use it."""
    users = [it for it in value.users if not (is_dead(program, it) or reloads(program, it) == {})]
    is_argument, values, uses = isinstance(value.owner, Block), [value], set[bool | None]()
    if is_argument and program.features.marks_defined:
        return bool(users)
    for op in users:
        effects = program.effects(op)
        may_drop = effects.computes is Computes.SELECT or effects.indexing.gives or op.successors
        if may_drop or (is_argument and op.block is not value.owner) or depth > _MAX_CALLS:
            uses.add(None)
        elif results := computed_by(program, op):
            values += results
            users += (it for result in results for it in result.users if it not in users)
        elif onward := [it for passed in values for it in _across_calls(program, op, passed)]:
            uses.add(_agreed({_is_used(program, it, depth + 1) for it in onward}))
        else:
            return True
    return True in uses or (None if None in uses else False)


def _agreed(uses: set[bool | None]) -> bool | None:
    return next(iter(uses)) if len(uses) == 1 else None


def _takes_a_struct(program: Program, op: Operation) -> bool:
    """Clang marks each argument but the words of a struct, whose members need not all be written."""
    if program.effects(op).control is not Control.CALL or not program.features.marks_defined:
        return False
    return spelling.text_of(op).rpartition("->")[0].count("llvm.noundef") < len(op.operands)


def _only_passes(program: Program, op: Operation, value: Value) -> bool:
    effects, parent = program.effects(op), op.parent
    if effects.indexing.access is Moves.STORE and effects.indexing.lanes is not Lanes.POINTERS:
        return value is stored_by(program, op) and not op.results
    is_last = op is op.block.operations[-1]
    return bool(parent and is_last and program.effects(parent).indexing.access is Moves.STRUCTURED)


def _writes_back(program: Program, load: Operation, op: Operation, sets_bits: bool = False) -> bool:
    """It sets some bits, as of a bit-field or a bit set, and stores the others back as they were."""
    effects = program.effects(op)
    if effects.indexing.access is Moves.STORE:
        # Before optimization, one address is computed anew for each access.
        places = {
            getattr(it.owner, "head", it) if isinstance(program.type_of(it), Pointer) else it
            for it in (*op.operands[1:2], *load.operands[:1])
        }
        return sets_bits and len(places) == 1
    users, sets_bits = (
        (it for result in op.results for it in result.users),
        sets_bits or effects.computes in _ON_BITS,
    )
    return effects.computes in (*_ON_BITS, *CASTS) and all(
        _writes_back(program, load, it, sets_bits) for it in users
    )


def stored_by(program: Program, op: Operation) -> Value | None:
    """The value is the first operand or the last."""
    roles = program.effects(op).indexing.roles
    return op.operands[0 if roles[0] == "value" else -1] if "value" in roles and op.operands else None
