"""Where the members of a type lie, in bytes, on the target that a module states or else a 64-bit one.

A memref or a box counts as the one pointer in it. No program steps over those in bytes.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

from memlint.ir.types import (
    Array,
    Complex,
    Float,
    Integer,
    MemRef,
    Named,
    Pointer,
    Shaped,
    Strided,
    Struct,
    Type,
    Vector,
    is_scalar,
)

# Of one buffer; and of an array that is a value, or a record that is taken apart.
MAX_CELLS, MAX_MEMBERS = 4096, 256
# No object lies in the first page of memory.
PAGE = 4096


class Layout(NamedTuple):
    # None if it is only known at run time.
    size: int | None
    alignment: int
    # Of a struct's fields.
    offsets: tuple[int, ...] = ()


def is_aggregate(type_: Type | None) -> bool:
    return type(type_) in (Struct, Array) or (type(type_) is Vector and type(type_.element) is Pointer)


def is_data(type_: Type | None) -> bool:
    """No decision and no free that is followed can hang on it."""
    return type(type_) in (Float, Complex, Vector) and not is_aggregate(type_)


def is_descriptor(type_: Type | None) -> bool:
    """It is what a ranked memref is lowered to: the allocated pointer, the aligned one, and numbers."""
    # A struct with a name is the program's own.
    if not isinstance(type_, Struct) or '"' in type_.text:
        return False
    kinds = [type(field) for field in type_.fields]
    return kinds in ([Pointer, Pointer, Integer], [Pointer, Pointer, Integer, Array, Array])


def is_memref(type_: Type | None) -> bool:
    """By MLIR's convention, a callee borrows it and a caller owns it."""
    if isinstance(type_, Named) and len(type_.parameters) == 1 and type_.name.endswith(".value"):
        type_ = type_.parameters[0]
    return isinstance(type_, MemRef) or is_descriptor(type_)


def is_unranked_descriptor(type_: Type | None) -> bool:
    """The rank, and a pointer to a descriptor."""
    return isinstance(type_, Struct) and [type(field) for field in type_.fields] == [Integer, Pointer]


def strides(memref: MemRef) -> Strided | None:
    """In elements, from the aligned pointer."""
    if memref.layout is not None or memref.shape is None:
        return memref.layout if isinstance(memref.layout, Strided) else None
    found: list[int | None] = []
    stride: int | None = 1
    for extent in reversed(memref.shape):
        found.append(stride)
        stride = None if stride is None or extent is None else stride * extent
    return Strided(tuple(reversed(found)), 0)


@dataclass(eq=False)
class Target:
    """There are few, and they stay."""

    pointer_size: int
    # Of numbers of eight bytes.
    wide_alignment: int

    @lru_cache(maxsize=4096)  # noqa: B019
    def layout(self, type_: Type | None) -> Layout:
        match type_:
            case Integer(width=width) | Float(width=width):
                size = 1 << ((width or 64) - 1).bit_length() >> 3 or 1
                return Layout(size, self.wide_alignment if size == 8 else min(size, 16))
            case Complex(element=element):
                return Layout(2 * (self.layout(element).size or 0), self.layout(element).alignment)
            case Vector(shape=[*rows, _]) if _is_padded(type_) and (total := self.size_of(type_)):
                return Layout(total, total // prod(it or 1 for it in rows))
            case Array(shape=shape, element=element) | Vector(shape=shape, element=element):
                each, alignment, _ = self.layout(element)
                extents = [extent for extent in shape or () if extent is not None]
                total = (
                    each * prod(extents)
                    if each is not None and shape and len(extents) == len(shape)
                    else None
                )
                return Layout(total, max(total or 1, 1) if isinstance(type_, Vector) else alignment)
            case Struct(fields=fields):
                end, widest, offsets = 0, 1, []
                for field in map(self.layout, fields):
                    alignment = 1 if type_.is_packed else field.alignment
                    offsets.append(end + -end % alignment)
                    end, widest = offsets[-1] + (field.size or 0), max(widest, alignment)
                return Layout(end + -end % widest, widest, tuple(offsets))
        return Layout(self.pointer_size, self.pointer_size)

    def step_into(self, type_: Type | None, position: int) -> tuple[int | None, Type | None]:
        """The offset and the type of a field or an element."""
        if isinstance(type_, Struct) and 0 <= position < len(type_.fields):
            return self.layout(type_).offsets[position], type_.fields[position]
        if isinstance(type_, Array | Vector) and (size := self.layout(type_.element).size) is not None:
            return position * size, type_.element
        return None, None

    @lru_cache(maxsize=4096)  # noqa: B019
    def leaves(self, type_: Type | None) -> tuple[tuple[int, Type | None], ...]:
        """The offset and type of each member that is no aggregate; of an array, about `MAX_MEMBERS`."""
        if isinstance(type_, Struct):
            members = list(zip(self.layout(type_).offsets, type_.fields, strict=True))
        elif isinstance(type_, Array | Vector) and is_aggregate(type_):
            each = self.layout(type_.element).size or 1
            count = min(
                (self.layout(type_).size or 0) // each,
                MAX_MEMBERS // (len(self.leaves(type_.element)) or 1) or 1,
            )
            members = [(index * each, type_.element) for index in range(count)]
        else:
            return ((0, type_),)
        found = [(start + at, leaf) for start, member in members for at, leaf in self.leaves(member)]
        return tuple((at, leaf) for at, leaf in found if not is_data(leaf))

    @lru_cache(maxsize=4096)  # noqa: B019
    def is_cut_off(self, whole: Type | None, offset: int, member: Type | None) -> bool:
        """The member may hold a pointer that is not among the `leaves` of the whole."""
        pointers = {offset + at for at, leaf in self.leaves(member) if not is_scalar(leaf)}
        return not pointers <= self._offsets(whole)

    @lru_cache(maxsize=256)  # noqa: B019
    def _offsets(self, type_: Type | None) -> set[int]:
        return {at for at, _ in self.leaves(type_)}

    @lru_cache(maxsize=4096)  # noqa: B019
    def size_of(self, type_: Type | None) -> int | None:
        """In bytes. A layout has one even for a type that it cannot see into, which is no use here."""
        if isinstance(type_, Shaped):
            each, sizes = self.size_of(type_.element), [it for it in type_.shape or () if it is not None]
            if not each or type_.shape != tuple(sizes) or any(getattr(type_, "scalable", ())):
                return None
            if _is_padded(type_) and sizes:
                each = 1 << (self._packed(type_.element, sizes.pop()) - 1).bit_length()
            return each * prod(sizes)
        if isinstance(type_, Struct) and not (type_.fields and all(map(self.size_of, type_.fields))):
            return None
        return (
            self.layout(type_).size
            if isinstance(type_, Integer | Float | Complex | Pointer | Struct)
            else None
        )

    def bytes_moved(self, type_: Type | None) -> int | None:
        """By a load or a store, which packs bits and leaves out the padding of a number or a vector."""
        if not (size := self.size_of(type_)):
            return size
        if isinstance(type_, Vector):
            return self._packed(type_.element, prod(it or 1 for it in type_.shape or ()))
        return self._packed(type_, 1)

    def _packed(self, element: Type | None, count: int) -> int:
        bits = element.width if isinstance(element, Integer | Float) else None
        return -(-count * (bits or 8 * (self.size_of(element) or 0)) // 8)


def _is_padded(type_: Type | None) -> bool:
    """Each row of a vector takes a power of two of bytes. Fortran's strings only pass for vectors."""
    return isinstance(type_, Vector) and not type_.text.startswith("!fir")


target_of = cache(Target)
LP64 = target_of(8, 8)
