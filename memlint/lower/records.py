"""Records in memory: the pointers to their components, and what their types say of those."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from memlint.core.graph import Kind, Node, Term
from memlint.dialects import spelling, subscripts
from memlint.dialects.tables import Tables
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value, layout
from memlint.ir.layout import Target
from memlint.ir.types import Array, Box, Integer, Named, Pointer, Struct, Type, is_scalar
from memlint.lower.terms import Terms

# Of casts from one pointer to the next.
_MAX_CASTS = 8
# What a pointer to anything points to.
_ANYTHING = ("none", "i8")


def object_type(pointer: Type | None) -> Type | None:
    """What a pointer, a box or a handle leads to. For a handle, one record or any number of things."""
    match pointer:
        case Box(content=Pointer(pointee=content)) | Box(content=content) | Pointer(pointee=content):
            return content
        case Named(parameters=[Struct() as record]) if pointer.text.endswith(f"<{record.text}>"):
            return record
        case Named(parameters=[element]):
            return Array("", (None,), element)
    return None


@lru_cache(maxsize=4096)
def pointer_to(type_: Type | None) -> Pointer:
    return Pointer("", type_)


def element_of(type_: Type | None) -> Type | None:
    return type_.element if isinstance(type_, Array) else type_


def is_slot(type_: Type | None) -> bool:
    """An opaque pointer is taken for one where a table asks for a slot."""
    return isinstance(type_, Pointer) and isinstance(type_.pointee, Pointer | Box | None)


def declared_type(program: Program, value: Value) -> Type | None:
    """That from before any casts which hide what it leads to, as a runtime's functions demand."""
    for _ in range(_MAX_CASTS):
        type_, owner = program.type_of(value), value.owner
        held = object_type(object_type(type_) if is_slot(type_) else type_)
        if not (held and held.text in _ANYTHING and isinstance(owner, Operation) and owner.operands):
            break
        effects = program.effects(owner)
        if not (effects.aliases and effects.computes) or is_scalar(program.type_of(owner.operands[0])):
            break
        value = owner.operands[0]
    return type_


def number_behind(program: Program, pointer: Value) -> Type | None:
    """The type that it leads to, if that is one number and could not be an address or a byte of anything."""
    type_ = object_type(declared_type(program, pointer))
    is_plain = (
        isinstance(type_, Integer)
        and type_.text not in _ANYTHING
        and program.target.layout(type_).size != program.target.pointer_size
    )
    return type_ if is_plain or layout.is_data(type_) else None


def component(terms: Terms, op: Operation, pointer: Term, home: Node) -> Term:
    """Only fields are told apart: a subscript leads to anywhere in the object."""
    type_, total = object_type(terms.type_of(op.operands[0])), 0
    for index in subscripts.component_path(op):
        if not isinstance(type_, Struct):
            return terms.pointers.somewhere_in(pointer, op, home)
        if isinstance(index, Value):
            position = term.data if (term := terms.of(index)).kind is Kind.CONSTANT else -1
        else:
            position = type_.names.index(index) if index in type_.names else index
        offset, type_ = terms.target.step_into(type_, position if isinstance(position, int) else -1)
        if offset is None:
            return terms.pointers.somewhere_in(pointer, op, home)
        total += offset
    return terms.pointers.moved(pointer, total, (), home)


class Component(NamedTuple):
    offset: int
    type: Type | None
    owns: bool


class Fields(NamedTuple):
    """What matters of a type for the lives of buffers."""

    # The numbers and pointers that lie at constant offsets.
    components: tuple[Component, ...] = ()
    # Whether there may be, at other offsets, pointers that own their buffers; or ones that do not.
    hides_owners: bool = False
    hides_aliases: bool = False
    # The records in it, by the name of their global, each with the keyword that rules out a finalizer.
    finalizers: frozenset[tuple[str, str]] = frozenset()

    @property
    def has_owners(self) -> bool:
        return self.hides_owners or any(it.owns for it in self.components)

    @property
    def has_aliases(self) -> bool:
        return self.hides_aliases or any(not (it.owns or is_scalar(it.type)) for it in self.components)


_UNKNOWN = Fields((), True, True)


@lru_cache(maxsize=4096)
def fields_behind(tables: Tables, target: Target, pointer: Type | None) -> Fields:
    found = fields_of(tables, target, object_type(pointer))
    is_open = tables.type_facts(pointer).extensible
    return found._replace(hides_owners=True, hides_aliases=True) if is_open else found


@lru_cache(maxsize=4096)
def fields_of(tables: Tables, target: Target, type_: Type | None) -> Fields:
    if layout.is_data(type_):
        return Fields()
    if isinstance(type_, Array):
        each = fields_of(tables, target, type_.element)
        return Fields(
            (), each.has_owners, each.has_aliases or _owns_aliases(tables, target, each), each.finalizers
        )
    if type(type_) is Type or type_ is None or (isinstance(type_, Struct) and not type_.fields):
        return _UNKNOWN
    if not isinstance(type_, Struct):
        return Fields((Component(0, type_, tables.type_facts(type_).owns),))
    parts = [fields_of(tables, target, field) for field in type_.fields]
    components = [
        it._replace(offset=start + it.offset)
        for start, part in zip(target.layout(type_).offsets, parts, strict=True)
        for it in part.components
    ]
    keyword = tables.type_facts(type_).finalized_unless
    finalizers = frozenset([(type_.name, keyword)] if keyword else []).union(*(it.finalizers for it in parts))
    if len(components) > layout.MAX_MEMBERS:
        return _UNKNOWN
    hidden = any(it.hides_owners for it in parts), any(it.hides_aliases for it in parts)
    return Fields(tuple(components), *hidden, finalizers)


def _owns_aliases(tables: Tables, target: Target, record: Fields) -> bool:
    owned = (fields_behind(tables, target, it.type) for it in record.components if it.owns)
    return any(it.has_aliases or _owns_aliases(tables, target, it) for it in owned)


def has_aliases(tables: Tables, target: Target, record: Fields) -> bool:
    """A copy of the record, or of what it owns, would point to some of the same buffers."""
    return record.has_aliases or _owns_aliases(tables, target, record)


def is_finalized(program: Program, op: Operation, record: Fields) -> bool:
    described = ((program.global_(op, name), keyword) for name, keyword in record.finalizers)
    return not all(global_ and spelling.has_flag(global_, keyword) for global_, keyword in described)
