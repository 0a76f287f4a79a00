"""Groups the values that may hold the same leaking buffers, and finds all that depends on each.

A holder is a value that is no view of another: an allocation, a select, an argument of a block, or a result
of a region or a call. This is only what the text connects: which buffer a holder has, the analysis says.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.dialects.effects import Control, Effects, Storage, View
from memlint.dialects.keys import select
from memlint.fixes.value_types import element_type, type_of
from memlint.fixes.wiring import Wiring
from memlint.flow.deallocation import helper_kind
from memlint.graphs.regions import region_graph
from memlint.ir import Operation, Value


class Derived(Enum):
    """A value that may refer to a buffer in a way that is not followed."""

    ADDRESS = auto()  # even integers may carry it on
    OTHER = auto()


@dataclass(eq=False)
class Holder:
    value: Value
    views: set[Value] = field(default_factory=set)
    # The ops that use it, one of its views, or something that derives from it.
    users: dict[Operation, None] = field(default_factory=dict)
    # Those of them that may free it or take it over.
    disturbers: list[Operation] = field(default_factory=list)
    flows_to: list[Value] = field(default_factory=list)
    # Its last use cannot be seen, so it must last as long as its name does.
    is_pinned: bool = False
    # Something that derives from it lasts longer than that.
    outlived_by: Value | None = None


class Family:
    def __init__(self, holders: Iterable[Holder]) -> None:
        self.holders = {holder.value: holder for holder in holders}
        self.holder_of = {view: value for value, holder in self.holders.items() for view in holder.views}
        self.disturbers = {op: None for holder in self.holders.values() for op in holder.disturbers}

    @property
    def is_plain(self) -> bool:
        """One buffer with one holder, which nothing frees: it is owned wherever it is."""
        return (
            len(self.holders) == 1
            and not self.disturbers
            and not any(h.is_pinned for h in self.holders.values())
        )

    @property
    def events(self) -> list[Operation]:
        """The ops after which there may be more to own, or less."""
        definitions = (value.owner for value in self.holders if isinstance(value.owner, Operation))
        return [*self.disturbers, *definitions]


def made_by(wiring: Wiring, op: Operation, name: str = "") -> list[Value]:
    """The results that may be a new buffer, or be the one of that name."""
    effects, program = wiring.effects(op), wiring.program
    if name and not wiring.callee(op):
        return [result for result in op.results if result.name == name]
    if effects.control is Control.CALL:
        return [it for it in op.results if spelling.is_memref(program.module.expand(type_of(it, program)))]
    return list(select(op.results, effects.allocates)) if effects.storage is Storage.HEAP else []


def families(wiring: Wiring, sources: Iterable[list[Value]]) -> Iterator[Family]:
    """The values of each list in `sources` may be one buffer."""
    holders: dict[Value, Holder] = {}
    related: dict[Value, list[Value]] = defaultdict(list)
    for values in sources:
        for value in values[1:]:
            related[values[0]].append(value)
            related[value].append(values[0])
        pending = list(values)
        while pending:
            if (value := pending.pop()) not in holders:
                holder = holders[value] = _Tracer(wiring, value).trace()
                pending += holder.flows_to
                related[value] += holder.flows_to
                for later in holder.flows_to:
                    related[later].append(value)
    for first in list(holders):
        members, pending = [], [first]
        while pending:
            if member := holders.pop(pending.pop(), None):
                members.append(member)
                pending += related[member.value]
        if members:
            yield Family(members)


class _Tracer:
    def __init__(self, wiring: Wiring, value: Value) -> None:
        self.wiring = wiring
        self.holder = Holder(value)
        self.region = wiring.definition(value).block.region
        self.seen = {value}
        self.pending: list[tuple[Value, Derived | None]] = [(value, None)]

    def trace(self) -> Holder:
        holder, wiring = self.holder, self.wiring
        while self.pending:
            value, derived = self.pending.pop()
            if not derived:
                holder.views.add(value)
            for user in wiring.users.get(value, ()):
                holder.users[user] = None
                effects = wiring.effects(user)
                if derived:
                    self.follow_derived(value, derived, user, effects)
                else:
                    self.follow_view(value, user, effects)
                holder.is_pinned |= effects.lingers
                if effects.token or user.block.region is not self.region:
                    self.follow_deferred(user)
        return holder

    def add(self, value: Value, derived: Derived | None) -> None:
        if value not in self.seen:
            self.seen.add(value)
            self.pending.append((value, derived))
            self.holder.is_pinned |= bool(derived)

    def type_of(self, value: Value) -> str:
        program = self.wiring.program
        return program.module.expand(type_of(value, program))

    def follow_view(self, value: Value, user: Operation, effects: Effects) -> None:
        holder, wiring = self.holder, self.wiring
        callee = effects.control is Control.CALL and wiring.callee(user)
        stores = effects.stores and user.operands[0] is value
        frees = effects.frees or effects.frees_unless_retained
        if callee or stores or frees or effects.keeps or effects.may_keep:
            holder.disturbers.append(user)
        if stores and self.is_local(user.operands[1]):
            self.hand_on(user.operands[1], Derived.OTHER)
        holder.flows_to += self.receivers(value, user, effects)
        if not user.results or effects.loads or effects.passes or frees:
            return
        sources = select(user.operands, effects.aliases)
        for index, result in enumerate(user.results):
            if index < len(sources):
                if sources[index] is value:
                    self.follow_alias(result, effects.view)
            elif effects.computes is Computes.SELECT:
                holder.flows_to.append(result)
            elif not effects.aliases and result not in select(user.results, effects.allocates):
                self.follow_result(result, user, effects, is_followed=bool(callee))

    def follow_alias(self, alias: Value, view: View) -> None:
        if view is not View.ADDRESS:
            is_view = view is not View.TENSOR and spelling.is_memref(self.type_of(alias))
            self.add(alias, None if is_view else Derived.OTHER)
        elif all(map(self.only_compares, users := self.wiring.users.get(alias, []))):
            self.holder.users |= dict.fromkeys(users)
        else:
            self.add(alias, Derived.ADDRESS)

    def only_compares(self, op: Operation) -> bool:
        """Here, or in the helper that `bufferization.dealloc` is lowered to."""
        wiring = self.wiring
        if not (effects := wiring.effects(op)).stores:
            return effects.computes is Computes.COMPARE
        array = op.operands[1]
        casts = [user for user in wiring.users[array] if wiring.effects(user).view is View.CAST]
        names = [array, *(result for cast in casts for result in cast.results)]
        calls = [user for name in names for user in wiring.users.get(name, ()) if wiring.callee(user)]
        return bool(calls) and all(helper_kind(wiring.program, call) for call in calls)

    def follow_result(self, result: Value, user: Operation, effects: Effects, is_followed: bool) -> None:
        type_ = self.type_of(result)
        if not spelling.is_memref(type_):
            if _may_refer(type_, Derived.OTHER):
                self.add(result, Derived.OTHER)
        elif is_followed:
            self.holder.flows_to.append(result)
        # Without `->` or `to`, the memref type that was found is the operand's.
        elif user.types[1] and effects.control is not Control.CALL:
            self.add(result, Derived.OTHER)

    def follow_derived(self, value: Value, derived: Derived, user: Operation, effects: Effects) -> None:
        self.holder.disturbers.append(user)
        if effects.stores and user.operands[0] is value:
            if _may_refer(element_type(self.type_of(container := user.operands[1])), derived):
                self.hand_on(container, derived, is_visible=self.is_local(container))
        elif receivers := self.receivers(value, user, effects):
            for receiver in receivers:
                if _may_refer(self.type_of(receiver), derived):
                    self.hand_on(receiver, derived)
        elif effects.control is Control.YIELD:
            written = dict(zip(user.operands, user.types[0], strict=False))
            if not _may_refer(self.wiring.program.module.expand(written.get(value, "")), derived):
                return
            if user.block.region is self.region or not user.parent:
                self.holder.outlived_by = value
            else:
                self.add_results(user.parent, derived)
        elif effects.computes is not Computes.COMPARE:
            # What is read through an address is data, unless the address itself was stored.
            kind = Derived.OTHER if effects.reads and not (effects.loads or effects.unknown) else derived
            self.add_results(user, kind)

    def add_results(self, op: Operation, derived: Derived) -> None:
        new = select(op.results, self.wiring.effects(op).allocates)
        for result in op.results:
            if result not in new and _may_refer(self.type_of(result), derived):
                self.add(result, derived)

    def follow_deferred(self, user: Operation) -> None:
        """An asynchronous op goes on using its operands and what its regions use. An unknown one may."""
        op: Operation | None = user
        while op:
            effects = self.wiring.effects(op)
            for result in select(op.results, effects.token):
                self.add(result, Derived.OTHER)
            self.holder.is_pinned |= op is not user and not region_graph(op, effects)
            op = None if op.block.region is self.region else op.parent

    def receivers(self, value: Value, user: Operation, effects: Effects) -> list[Value]:
        if not (effects.passes or effects.control or user.successors):
            return []
        handovers = self.wiring.outgoing(user)
        return [new for handover in handovers for old, new in handover.pairs() if old is value]

    def hand_on(self, receiver: Value, derived: Derived, is_visible: bool = True) -> None:
        wiring, value = self.wiring, self.holder.value
        born = wiring.definition(receiver)
        is_beside = isinstance(receiver.owner, Operation) and born.block is wiring.definition(value).block
        is_inside = receiver.owner is not value.owner and wiring.is_in_scope(value, born)
        if is_visible and (is_beside or is_inside):
            self.add(receiver, derived)
        else:
            self.holder.outlived_by = receiver

    def is_local(self, container: Value) -> bool:
        effects = self.wiring.effects(op) if isinstance(op := container.owner, Operation) else Effects()
        return bool(effects.allocates) and effects.storage is not Storage.GLOBAL


def _may_refer(type_: str, derived: Derived) -> bool:
    return not spelling.is_scalar(type_) or (derived is Derived.ADDRESS and type_ in ("index", "i64"))
