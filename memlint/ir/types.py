"""Types. Equal spellings give one object, with aliases written out, so none is ever changed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from memlint.ir.affine import AffineMap

# A size, stride or offset; None for `?`.
Extent = int | None


@dataclass(eq=False, repr=False)
class Type:
    """On its own, a type of which only the text is known."""

    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(eq=False, repr=False)
class Integer(Type):
    # None for `index`.
    width: int | None


@dataclass(eq=False, repr=False)
class Float(Type):
    width: int


@dataclass(eq=False, repr=False)
class Complex(Type):
    element: Type


@dataclass(eq=False, repr=False)
class Shaped(Type):
    # None if it is unranked.
    shape: tuple[Extent, ...] | None
    element: Type


@dataclass(eq=False, repr=False)
class Vector(Shaped):
    scalable: tuple[bool, ...]


@dataclass(eq=False, repr=False)
class Tensor(Shaped):
    encoding: str = ""


@dataclass(frozen=True, slots=True)
class Strided:
    strides: tuple[Extent, ...]
    offset: Extent


@dataclass(eq=False, repr=False)
class MemRef(Shaped):
    # None for the identity; a text for a dialect's own layout.
    layout: Strided | AffineMap | str | None = None
    # Empty for the default.
    space: str = ""


@dataclass(eq=False, repr=False)
class Array(Shaped):
    """An array that is a value or lies in memory, such as `!llvm.array<4 x ptr>`."""


@dataclass(eq=False, repr=False)
class Pointer(Type):
    """`!llvm.ptr`, `!fir.ref<i32>`, `!fir.heap<f32>` and the like."""

    # None if the pointer is opaque.
    pointee: Type | None = None


@dataclass(eq=False, repr=False)
class Box(Type):
    """A descriptor that holds one pointer, such as `!fir.box<!fir.heap<f32>>`."""

    content: Type


@dataclass(eq=False, repr=False)
class Struct(Type):
    # Empty also where a recursive type mentions itself.
    fields: tuple[Type, ...]
    # Of the fields, if they have any.
    names: tuple[str, ...] = ()
    is_packed: bool = False
    # Of the record itself, if it has one.
    name: str = ""


@dataclass(eq=False, repr=False)
class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


@dataclass(eq=False, repr=False)
class Named(Type):
    """Any other type of a dialect, such as `!async.value<memref<f32>>`."""

    # As in `async.value`.
    name: str
    # Those of its parameters that are types.
    parameters: tuple[Type, ...]


def is_flag(type_: Type | None) -> bool:
    return type(type_) is Integer and type_.width == 1


def is_scalar(type_: Type | None) -> bool:
    return type(type_) in (Integer, Float, Complex, Vector)


def is_untyped(type_: Type | None) -> bool:
    """It is a pointer that may run over any member of its object."""
    return type(type_) is Pointer and not type_.pointee


def has_layout(type_: Type | None) -> bool:
    """It is a memref whose elements need not lie in a row from the start of its buffer."""
    return type(type_) is MemRef and type_.layout is not None


def is_vector_of_integers(type_: Type | None) -> bool:
    return type(type_) is Vector and type(type_.element) is Integer


def vector_row(type_: Type | None) -> Vector | None:
    """If it is what a vector of several dimensions is lowered to: arrays around a vector of one."""
    if not isinstance(type_, Array):
        return None
    return type_.element if isinstance(type_.element, Vector) else vector_row(type_.element)


def is_same(one: Type | None, other: Type | None) -> bool:
    """Both are known, and are spelled alike but for spaces."""
    return bool(one and other and (one is other or "".join(one.text.split()) == "".join(other.text.split())))


def member(aggregate: Type | None, positions: Iterable[int]) -> Type | None:
    """The type of a field of a field..., or of an element."""
    for position in positions:
        if isinstance(aggregate, Struct) and 0 <= position < len(aggregate.fields):
            aggregate = aggregate.fields[position]
        elif isinstance(aggregate, Shaped):
            aggregate = aggregate.element
        else:
            return None
    return aggregate
