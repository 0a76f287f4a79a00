"""Escape analysis: follows def-use chains to all that may refer to a buffer.

A base is a value that is no view of another: an allocation, a select, an argument of a block, or a result of
a region or a call. An alias class is the bases that may pass buffers to each other. This is only what the
text connects: which buffer a base has, the ownership analysis says.

Only the uses that are listed here are followed. Through any other, the buffer escapes and gets no fix.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, cycle

from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects, ViewKind
from memlint.dialects.keys import select
from memlint.fixes.planning.control_flow import SourceFlow, results_of
from memlint.graphs.regions import region_graph
from memlint.graphs.search import postorder
from memlint.ir import Operation, Value
from memlint.ir.layout import is_memref
from memlint.ir.types import MemRef, Pointer, Struct, is_flag, is_scalar
from memlint.passes.partition import Partition

_MAX_DEPTH = 3

# A value, and how many loads away from the buffer it is. With None it is a view, which can be freed.
Reference = tuple[Value, int | None]


@dataclass(eq=False)
class Base:
    value: Value
    views: set[Value] = field(default_factory=set)
    # The ops that use it, one of its views, or something that derives from it.
    users: dict[Operation, None] = field(default_factory=dict)
    # Those of them that may free it or take it over.
    consumers: list[Operation] = field(default_factory=list)
    flows_to: list[Value] = field(default_factory=list)
    # The parameters of callees that get it.
    lent_to: list[Reference] = field(default_factory=list)
    # Its last use cannot be seen, so it must last as long as its name does.
    lives_to_end: bool = False
    # The name of a value or an op that may need it for longer than that.
    escapes_through: str = ""
    # What must be true for a free to be safe, though nothing says so.
    assumption: str = ""

    @property
    def passed_on(self) -> list[Reference]:
        return [*self.lent_to, *((it, None) for it in self.flows_to)]


class AliasClass:
    def __init__(self, bases: Sequence[Base]) -> None:
        self.bases = {base.value: base for base in bases}
        self.escapes_through = max((base.escapes_through for base in bases), default="")
        self.assumption = max((base.assumption for base in bases), default="")

    @cached_property
    def base_of(self) -> dict[Value, Value]:
        return {view: value for value, base in self.bases.items() for view in base.views}

    @cached_property
    def consumers(self) -> dict[Operation, None]:
        return {op: None for base in self.bases.values() for op in base.consumers}

    @property
    def events(self) -> list[Operation]:
        """The ops after which there may be more to own, or less."""
        return [*self.consumers, *(it.owner for it in self.bases if isinstance(it.owner, Operation))]


class EscapeAnalysis:
    def __init__(self, flow: SourceFlow) -> None:
        self.flow = flow
        self._lent = cache(lambda it: _Tracer(flow, it[0], depth=it[1], is_lent=True).trace())

    def made_by(self, op: Operation, name: str = "") -> list[Value]:
        """The results that may be a new buffer, or be the one of that name."""
        program, effects = self.flow.program, self.flow.effects(op)
        results = results_of(op) if self.flow.is_call(op) else op.results
        if op.successors:
            return []
        if name and not self.flow.callee(op) and (named := [it for it in results if it.name == name]):
            return named
        if effects.control is Control.CALL:
            return [it for it in results if is_memref(type_ := program.type_of(it)) or type(type_) is Pointer]
        return list(select(results, effects.allocates)) if effects.storage is Storage.HEAP else []

    def around(self, sources: Iterable[list[Value]]) -> Iterator[AliasClass]:
        """The values of each list in `sources` may be one buffer."""
        bases: dict[Value, Base] = {}
        related: Partition[Value] = Partition()
        for values in filter(None, sources):
            for value in values[1:]:
                related.join(value, values[0])
            pending = list(values)
            while pending:
                if (value := pending.pop()) not in bases:
                    base = bases[value] = _Tracer(self.flow, value).trace()
                    for inner in self.in_callees(base.lent_to) if base.lent_to else ():
                        base.escapes_through = base.escapes_through or inner.escapes_through
                        base.assumption = base.assumption or inner.assumption
                        base.lives_to_end |= inner.lives_to_end
                    pending += base.flows_to
                    for other in base.flows_to:
                        related.join(other, value)
        members = defaultdict(list)
        for value, base in bases.items():
            members[related.find(value)].append(base)
        return map(AliasClass, members.values())

    def in_callees(self, references: Iterable[Reference]) -> Iterator[Base]:
        """All that they flow to there and further down. Callees may leave them in memory, or in use."""
        return map(self._lent, postorder(references, lambda it: self._lent(it).passed_on))


class _Tracer:
    def __init__(
        self, flow: SourceFlow, value: Value, depth: int | None = None, is_lent: bool = False
    ) -> None:
        self.flow = flow
        self.type_of = flow.program.type_of
        self.base = Base(value)
        self.region = flow.definition(value).block.region
        # The buffer belongs to a caller.
        self.is_lent = is_lent
        # Only a pointer that is known to be the allocated one can be freed, so it has no views or successors.
        self.is_pointer = type(self.type_of(value)) in (Pointer, Struct)
        self.references: list[Reference] = [(value, depth)]
        self.seen = set(self.references)
        # What has been a number on its way, but for the aligned pointer that a descriptor holds.
        self.forged: set[Value] = set()

    def trace(self) -> Base:
        base = self.base
        for value, depth in self.references:
            if depth is None:
                base.views.add(value)
            for user in value.users:
                known, effects = len(self.references), self.flow.effects(user)
                self.follow(value, depth, user, effects)
                base.users[user] = None
                if (value in self.forged or is_scalar(self.type_of(value))) and not effects.inserts:
                    self.forged.update(it for it, _ in self.references[known:])
        return base

    def add(self, value: Value, depth: int | None, is_handle: bool = False) -> None:
        if (value, depth) not in self.seen:
            self.seen.add((value, depth))
            self.references.append((value, depth))
            self.base.lives_to_end |= is_handle and not self.is_lent

    def escape(self, through: Value | Operation) -> None:
        self.base.escapes_through = through.name or "a result"

    def follow(self, value: Value, depth: int | None, user: Operation, effects: Effects) -> None:
        base, flow = self.base, self.flow
        is_call, is_view = effects.control is Control.CALL, depth is None and not self.is_pointer
        is_stored = effects.stores and user.operands[0] is value
        frees = effects.frees or effects.frees_unless_retained or effects.releases
        may_take = is_call or is_stored or frees or effects.keeps or effects.may_keep
        if may_take or (depth is not None and base.lives_to_end):
            base.consumers.append(user)
        is_deferred = effects.token or effects.signals or effects.queued or effects.lingers
        if is_deferred or user.block.region is not self.region:
            self.follow_deferred(user)
        if is_call and (callee := flow.callee(user)):
            passed = zip(user.operands, callee.body.blocks[0].arguments, strict=False)
            base.lent_to += [(parameter, depth) for operand, parameter in passed if operand is value]
        elif is_call or effects.unknown:
            base.assumption = f"{flow.name_of(user)} only borrows it"
            base.lives_to_end |= not is_view
        if user.successors and user.results:
            self.escape(user)
        elif is_stored:
            self.store(user.operands[1], (depth or 0) + 1)
        elif effects.loads:
            for result in user.results if depth else ():
                if not is_flag(self.type_of(result)):
                    self.add(result, (depth or 0) - 1)
        elif effects.passes or user.successors or effects.control in (Control.YIELD, Control.IF):
            self.follow_edges(value, depth, user, effects)
        elif depth is not None and is_scalar(self.type_of(value)):
            self.follow_address(user, effects)
        elif not effects.stores:
            self.follow_writes(value, depth or 0, user, effects)
            if not is_view:
                self.follow_derived(value, depth or 0, user, effects)
            elif user.results or is_call:
                self.follow_view(value, user, effects)

    def follow_edges(self, value: Value, depth: int | None, user: Operation, effects: Effects) -> None:
        receivers = [new for edge in self.flow.outgoing(user) for old, new in edge.pairs() if old is value]
        if depth is None and not self.is_pointer:
            self.base.flows_to += receivers
        else:
            for receiver in receivers:
                self.hand_on(receiver, depth or 0)
        is_dropped = effects.control is Control.YIELD and not receivers
        if is_dropped and (self.flow.owner(user.block) or not self.is_seen_by_caller(value, depth)):
            self.escape(value)

    def is_seen_by_caller(self, result: Value, depth: int | None) -> bool:
        """It takes a result to be no further from the buffer than the operand, and a memref for a view."""
        (_, given), type_ = self.references[0], self.type_of(result)
        is_plain = not is_scalar(type_) and (given is not None or not is_memref(type_))
        return depth is None or (self.is_lent and is_plain and depth <= (given or 0))

    def follow_address(self, user: Operation, effects: Effects) -> None:
        """A number may be compared, computed with, or made a pointer again. A callee is traced by itself."""
        if effects.computes is Computes.COMPARE or effects.stores:
            return
        if not (effects.computes or effects.aliases or effects.unknown or effects.control is Control.CALL):
            self.escape(user)
        for result in user.results:
            if effects.computes or effects.aliases or not is_scalar(self.type_of(result)):
                self.add(result, 0)

    def follow_view(self, value: Value, user: Operation, effects: Effects) -> None:
        has_body = bool(self.flow.callee(user))
        results = results_of(user) if has_body else user.results
        sources = select(user.operands, effects.aliases)
        views = dict(zip(select(results, effects.views), chain(sources, cycle(sources[-1:])), strict=False))
        new = () if effects.borrows else select(results, effects.allocates)
        for result in results:
            is_buffer = is_memref(type_ := self.type_of(result))
            if is_scalar(type_):
                if _may_give_address(user, effects):
                    self.add(result, 0)
            elif result in views:
                if views[result] is value:
                    is_view = is_buffer and effects.view not in (ViewKind.TENSOR, ViewKind.ADDRESS)
                    self.add(result, None if is_view else 0, not is_view)
            elif effects.computes is Computes.SELECT or (is_buffer and has_body):
                self.base.flows_to.append(result)
            # By convention, a function without a body returns none of its arguments.
            elif not (result in new or (is_buffer and effects.control is Control.CALL)):
                self.add(result, 0, is_handle=True)

    def follow_derived(self, value: Value, depth: int, user: Operation, effects: Effects) -> None:
        if effects.computes is Computes.COMPARE:
            return
        is_memory = type(self.type_of(value)) in (Pointer, MemRef)
        is_freed = effects.frees and is_memory and not depth and (value in self.forged or not self.is_pointer)
        if is_freed or (depth and user.regions):
            # The analysis may not know that this is the buffer, and a region may be given it as an element.
            self.escape(value)
        for result in user.results:
            if not is_scalar(self.type_of(result)):
                if depth or effects.borrows or result not in select(user.results, effects.allocates):
                    self.add(result, depth, is_handle=bool(effects.reads and not effects.aliases))
            elif is_memory and _may_give_address(user, effects):
                self.add(result, depth)
            elif depth and effects.reads and not self.flow.is_call(user):
                self.escape(user)

    def follow_writes(self, value: Value, depth: int, user: Operation, effects: Effects) -> None:
        """An op may leave the reference in memory that it writes, and a function in any that it is given."""
        is_copy = bool(effects.copies or effects.fills)
        is_described = self.flow.is_call(user) and effects.control is not Control.CALL
        if effects.unknown or (is_copy and not depth):
            return
        written = select(user.operands, effects.writes)
        for other in user.operands if is_described and not is_copy else written:
            if other is value or (other, depth) in self.seen or not self.may_hold(other, depth):
                continue
            if depth and other in written:
                self.store(other, depth)
            if is_copy or user in self.base.users:
                continue
            if self.is_local(other):
                self.store(other, depth + 1)
            else:
                self.base.assumption = f"{self.flow.name_of(user)} leaves no pointer to it in {other.name}"

    def may_hold(self, memory: Value, depth: int) -> bool:
        type_, op, program = self.type_of(memory), memory.owner, self.flow.program
        if isinstance(type_, MemRef):
            return bool(depth) or not is_scalar(type_.element)
        if type(type_) is not Pointer or not isinstance(op, Operation):
            return type(type_) is Pointer
        global_ = program.effects(op).storage is Storage.GLOBAL and program.global_(op)
        return not (
            spelling.is_constant(global_) if global_ else program.effects(op).computes is Computes.ZERO
        )

    def is_local(self, memory: Value) -> bool:
        effects = self.flow.effects(op) if isinstance(op := memory.owner, Operation) else Effects()
        return bool(effects.allocates) and effects.storage in (Storage.HEAP, Storage.STACK)

    def store(self, container: Value, depth: int) -> None:
        """Memory is followed only from the op that allocates it, through which all its names come."""
        if self.is_local(container) and depth <= _MAX_DEPTH:
            self.hand_on(container, depth)
        else:
            self.escape(container)

    def hand_on(self, receiver: Value, depth: int) -> None:
        flow, value = self.flow, self.base.value
        born = flow.definition(receiver)
        is_beside = isinstance(receiver.owner, Operation) and born.block is flow.definition(value).block
        if is_beside or (receiver.owner is not value.owner and flow.is_in_scope(value, born)):
            self.add(receiver, depth, is_handle=bool(depth) and not self.is_pointer)
        else:
            self.escape(receiver)

    def follow_deferred(self, user: Operation) -> None:
        """An asynchronous op goes on using its operands and what its regions use. An unknown one may."""
        base = self.base
        op: Operation | None = user
        while op:
            effects = self.flow.effects(op)
            tokens = select(op.results, effects.token)
            for token in tokens:
                self.add(token, 0, is_handle=True)
            # The analysis says whether these are waited for, but only where it is asked.
            is_awaitable = bool(effects.signals or effects.queued)
            is_unknown = op is not user and not region_graph(op, effects)
            base.lives_to_end |= is_awaitable or is_unknown or effects.lingers or bool(tokens)
            if self.is_lent and (is_awaitable or (tokens and not any(it.users for it in tokens))):
                self.escape(op)
            elif not is_awaitable and (effects.lingers or (is_unknown and effects.unknown)):
                base.assumption = f"{self.flow.name_of(op)} does not go on using it"
            op = None if op.block.region is self.region else op.parent


def _may_give_address(op: Operation, effects: Effects) -> bool:
    """Its number is no element, size or status of the buffer that it is given."""
    is_data = effects.reads or effects.writes or effects.computes or effects.frees_unless_retained
    return effects.view is ViewKind.ADDRESS or not (
        is_data or effects.control or effects.frees or op.results[1:]
    )
