"""The values of attributes. A unit attribute is True, and an array or a dense list is a plain tuple."""

from __future__ import annotations

from dataclasses import dataclass

from memlint.ir.affine import AffineMap, AffineSet
from memlint.ir.types import Type


@dataclass(frozen=True, slots=True)
class SymbolRef:
    # Without the `@`; of a nested reference, the last part.
    name: str


@dataclass(frozen=True, slots=True)
class Opaque:
    """Any other attribute, such as a float or `#fir.var_attrs<allocatable, target>`."""

    text: str
    # The bare words in it, but for its name: `allocatable` and `target`.
    words: tuple[str, ...] = ()


Attribute = int | str | SymbolRef | Type | AffineMap | AffineSet | Opaque | tuple["Attribute", ...]
