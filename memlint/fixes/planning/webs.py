"""Follows def-use chains to all that may refer to a buffer.

A holder is a value that is no view of another: an allocation, a select, an argument of a block, or a result
of a region or a call. A web is the holders that may pass buffers to each other. This is only what the text
connects: which buffer a holder has, the analysis says.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, cycle
from typing import NamedTuple

from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.dialects.effects import Control, Effects, View
from memlint.dialects.keys import select
from memlint.fixes.planning.control_flow import ControlFlow, results_of
from memlint.graphs.regions import region_graph
from memlint.ir import Block, Operation, Value
from memlint.ir.layout import is_memref
from memlint.ir.types import Integer, MemRef, Pointer, Struct, Type, is_scalar
from memlint.predict.partition import Partition

_MAX_DEPTH = 3


class Derived(NamedTuple):
    """How a value that is no view refers to the buffer: by its address, or as a token or a handle does."""

    is_address: bool = False
    # How many loads away it is.
    depth: int = 0


Reference = tuple[Value, Derived | None]


@dataclass(eq=False)
class Holder:
    value: Value
    views: set[Value] = field(default_factory=set)
    # The ops that use it, one of its views, or something that derives from it.
    users: dict[Operation, None] = field(default_factory=dict)
    # Those of them that may free it or take it over.
    takers: list[Operation] = field(default_factory=list)
    flows_to: list[Value] = field(default_factory=list)
    # The parameters of callees that get it.
    lent_to: list[Reference] = field(default_factory=list)
    # Its last use cannot be seen, so it must last as long as its name does.
    is_pinned: bool = False
    # The name of a value or an op that may need it for longer than that.
    outlived_by: str = ""
    # That of an op that may go on using it, and of which nothing says until when.
    deferrer: str = ""


class Web:
    def __init__(self, holders: Iterable[Holder]) -> None:
        self.holders = {holder.value: holder for holder in holders}
        self.outlived_by = self.deferrer = ""
        for holder in self.holders.values():
            self.outlived_by = self.outlived_by or holder.outlived_by
            self.deferrer = self.deferrer or holder.deferrer

    @cached_property
    def holder_of(self) -> dict[Value, Value]:
        return {view: value for value, holder in self.holders.items() for view in holder.views}

    @cached_property
    def takers(self) -> dict[Operation, None]:
        return {op: None for holder in self.holders.values() for op in holder.takers}

    @property
    def events(self) -> list[Operation]:
        """The ops after which there may be more to own, or less."""
        return [*self.takers, *(value.owner for value in self.holders if isinstance(value.owner, Operation))]


class Webs:
    def __init__(self, flow: ControlFlow) -> None:
        self.flow = flow
        self._lent: dict[Reference, Holder] = {}

    def made_by(self, op: Operation, name: str = "") -> list[Value]:
        """The results that may be a new buffer, or be the one of that name."""
        program, effects = self.flow.program, self.flow.effects(op)
        results = results_of(op) if program.effects(op).control is Control.CALL else op.results
        if op.successors:
            return []
        if name and not self.flow.callee(op) and (named := [it for it in results if it.name == name]):
            return named
        if effects.control is Control.CALL:
            return [it for it in results if is_memref(type_ := program.type_of(it)) or type(type_) is Pointer]
        return list(select(results, effects.allocates)) if effects.storage is Storage.HEAP else []

    def is_unshifted(self, pointer: Value) -> bool:
        """It is null or just what an allocator gave, as is plain from branches and returns alone."""
        flow, pending, seen = self.flow, [pointer], {pointer}
        for value in pending:
            owner, sources = value.owner, []
            if isinstance(owner, Block):
                sources = [old for edge in flow.incoming(owner) for old, new in edge.pairs() if new is value]
            elif owner and (callee := flow.callee(owner)):
                at = owner.results.index(value)
                sources = [
                    it for end in flow.exits(callee.body) if end.op for it in end.op.operands[at : at + 1]
                ]
            elif owner and (value in self.made_by(owner) or flow.effects(owner).computes is Computes.ZERO):
                continue
            if not (sources and all(sources)):
                return False
            pending += (source for source in sources if source and source not in seen)
            seen.update(filter(None, sources))
        return True

    def around(self, sources: Iterable[list[Value]]) -> Iterator[Web]:
        """The values of each list in `sources` may be one buffer."""
        holders: dict[Value, Holder] = {}
        related: Partition[Value] = Partition()
        for values in filter(None, sources):
            related.join(values[0], values[1:])
            pending = list(values)
            while pending:
                if (value := pending.pop()) not in holders:
                    holder = holders[value] = _Tracer(self.flow, value).trace()
                    for inner in self.in_callees(holder.lent_to) if holder.lent_to else ():
                        holder.outlived_by = holder.outlived_by or inner.outlived_by
                        holder.deferrer = holder.deferrer or inner.deferrer
                        holder.is_pinned |= inner.is_pinned
                    pending += holder.flows_to
                    related.join(value, holder.flows_to)
        members = defaultdict(list)
        for value, holder in holders.items():
            members[related.find(value)].append(holder)
        return map(Web, members.values())

    def in_callees(self, references: Iterable[Reference]) -> Iterator[Holder]:
        """All that they flow to there and further down. Callees may leave them in memory, or in use."""
        seen = set(pending := list(references))
        for reference in pending:
            if reference not in self._lent:
                self._lent[reference] = _Tracer(self.flow, *reference, is_lent=True).trace()
            yield (holder := self._lent[reference])
            further = {*holder.lent_to, *((it, None) for it in holder.flows_to)} - seen
            seen |= further
            pending += sorted(further, key=lambda it: it[0].name)


class _Tracer:
    def __init__(
        self, flow: ControlFlow, value: Value, derived: Derived | None = None, is_lent: bool = False
    ) -> None:
        self.flow = flow
        self.type_of = flow.program.type_of
        self.holder = Holder(value)
        self.region = flow.definition(value).block.region
        # The buffer belongs to a caller.
        self.is_lent = is_lent
        # Only a pointer that is known to be the allocated one can be freed, so it has no views or successors.
        self.is_pointer = type(self.type_of(value)) in (Pointer, Struct)
        self.references: list[Reference] = [(value, derived)]
        self.seen = set(self.references)

    def trace(self) -> Holder:
        holder = self.holder
        for value, derived in self.references:
            if not derived:
                holder.views.add(value)
            for user in value.users:
                holder.users[user] = None
                self.follow(value, derived, user, self.flow.effects(user))
        return holder

    def fits(self, derived: Derived, type_: Type | None) -> bool:
        is_wide = type(type_) is Integer and type_.width in (None, 64)
        return not is_scalar(type_) or (
            is_wide and derived.is_address and self.flow.program.features.has_addresses
        )

    def add(self, value: Value, derived: Derived | None) -> None:
        if (value, derived) not in self.seen and (not derived or self.fits(derived, self.type_of(value))):
            self.seen.add((value, derived))
            self.references.append((value, derived))
            self.holder.is_pinned |= bool(derived and not derived.is_address and not self.is_lent)

    def follow(self, value: Value, derived: Derived | None, user: Operation, effects: Effects) -> None:
        holder, flow = self.holder, self.flow
        is_call = effects.control is Control.CALL
        is_stored = effects.stores and user.operands[0] is value
        frees = effects.frees or effects.frees_unless_retained or effects.releases
        may_take = is_call or is_stored or frees or effects.keeps or effects.may_keep
        if may_take or (derived and holder.is_pinned):
            holder.takers.append(user)
        is_deferred = effects.token or effects.signals or effects.queued or effects.lingers
        if is_deferred or user.block.region is not self.region:
            self.follow_deferred(user)
        if not (may_take or derived or user.results or user.successors or effects.passes or effects.control):
            return
        callee = is_call and flow.callee(user)
        if callee:
            passed = zip(user.operands, callee.body.blocks[0].arguments, strict=False)
            holder.lent_to += [(parameter, derived) for operand, parameter in passed if operand is value]
        elif (derived or self.is_pointer) and (is_call or effects.unknown):
            holder.is_pinned = True
        how = derived or Derived(self.is_pointer)
        if user.successors and user.results:
            holder.outlived_by = user.name
        elif is_stored:
            self.store(value, user.operands[1], how._replace(depth=how.depth + 1))
        elif effects.loads:
            for result in user.results if how.depth else ():
                self.add(result, how._replace(depth=how.depth - 1))
        elif effects.passes or user.successors or effects.control in (Control.YIELD, Control.IF):
            self.follow_edges(value, derived, user, effects)
        elif derived or self.is_pointer:
            self.follow_derived(value, how, user, effects)
        elif not frees:
            self.follow_view(value, user, effects, bool(callee))

    def follow_edges(self, value: Value, derived: Derived | None, user: Operation, effects: Effects) -> None:
        receivers = [new for edge in self.flow.outgoing(user) for old, new in edge.pairs() if old is value]
        if not (derived or self.is_pointer):
            self.holder.flows_to += receivers
            return
        how = derived or Derived(True)
        for receiver in receivers:
            self.hand_on(receiver, how)
        if effects.control is Control.YIELD and not receivers:
            owner = self.flow.owner(user.block)
            if owner and user.block.region is not self.region:
                self.follow_derived(value, how, owner, self.flow.effects(owner))
            elif owner or (derived and not self.is_seen_by_caller(value, derived)):
                self.holder.outlived_by = value.name

    def is_seen_by_caller(self, result: Value, derived: Derived) -> bool:
        """It takes a result to be no further from the buffer than the operand, and a memref for a view."""
        _, given = self.references[0]
        is_plain = bool(given) or not is_memref(self.type_of(result))
        return self.is_lent and is_plain and derived.depth <= (given.depth if given else 0)

    def follow_view(self, value: Value, user: Operation, effects: Effects, has_body: bool) -> None:
        results = results_of(user) if has_body else user.results
        sources = select(user.operands, effects.aliases)
        views = dict(zip(select(results, effects.views), chain(sources, cycle(sources[-1:])), strict=False))
        new = () if effects.borrows else select(results, effects.allocates)
        for result in results:
            is_buffer = is_memref(type_ := self.type_of(result))
            if result in views:
                if views[result] is value:
                    is_view = is_buffer and effects.view not in (View.TENSOR, View.ADDRESS)
                    self.add(result, None if is_view else Derived(effects.view is View.ADDRESS))
            elif effects.computes is Computes.SELECT or (is_buffer and has_body):
                self.holder.flows_to.append(result)
            # By convention, a function without a body returns none of its arguments.
            elif not (result in new or (is_buffer and effects.control is Control.CALL)):
                self.add(result, Derived(has_body and type(type_) is Integer))

    def follow_derived(self, value: Value, derived: Derived, user: Operation, effects: Effects) -> None:
        if derived.depth and not (effects.stores or effects.unknown):
            for copy in select(user.operands, effects.writes):
                if copy is not value:
                    self.store(value, copy, derived)
        if effects.computes is not Computes.COMPARE:
            # What is read through an address is data.
            is_data = effects.reads and not (derived.depth or effects.unknown or effects.aliases)
            for result in user.results:
                if result not in select(user.results, effects.allocates) or derived.depth or effects.borrows:
                    self.add(result, Derived() if is_data else derived)

    def store(self, value: Value, container: Value, derived: Derived) -> None:
        """Memory is followed only from the op that allocates it, through which all its names come."""
        if isinstance(type_ := self.type_of(container), MemRef) and not self.fits(derived, type_.element):
            return
        effects = self.flow.effects(op) if isinstance(op := container.owner, Operation) else Effects()
        if (
            effects.allocates
            and effects.storage in (Storage.HEAP, Storage.STACK)
            and derived.depth <= _MAX_DEPTH
        ):
            self.hand_on(container, derived)
        else:
            self.holder.outlived_by = container.name or "a result"

    def hand_on(self, receiver: Value, derived: Derived) -> None:
        flow, value = self.flow, self.holder.value
        born = flow.definition(receiver)
        is_beside = isinstance(receiver.owner, Operation) and born.block is flow.definition(value).block
        if is_beside or (receiver.owner is not value.owner and flow.is_in_scope(value, born)):
            self.add(receiver, derived)
        elif self.fits(derived, self.type_of(receiver)):
            self.holder.outlived_by = receiver.name or "a result"

    def follow_deferred(self, user: Operation) -> None:
        """An asynchronous op goes on using its operands and what its regions use. An unknown one may."""
        holder = self.holder
        op: Operation | None = user
        while op:
            effects = self.flow.effects(op)
            tokens = select(op.results, effects.token)
            for token in tokens:
                self.add(token, Derived())
            # The analysis says whether these are waited for, but only where it is asked.
            is_awaitable = bool(effects.signals or effects.queued)
            is_unknown = op is not user and not region_graph(op, effects)
            holder.is_pinned |= is_awaitable or is_unknown or effects.lingers or bool(tokens)
            if self.is_lent and (is_awaitable or (tokens and not any(it.users for it in tokens))):
                holder.outlived_by = op.name
            elif not is_awaitable and (effects.lingers or (is_unknown and effects.unknown)):
                holder.deferrer = op.name
            op = None if op.block.region is self.region else op.parent
