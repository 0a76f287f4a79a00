"""Which memref types `memref.cast` converts between."""

from memlint.ir.layout import strides
from memlint.ir.types import Extent, MemRef, Type, is_same


def can_cast(source: Type | None, target: Type | None) -> bool:
    """The cast verifies, though it may assert sizes, strides or an offset that only hold by luck."""
    if not (isinstance(source, MemRef) and isinstance(target, MemRef)):
        return is_same(source, target)
    if not is_same(source.element, target.element) or source.space != target.space:
        return False
    if source.shape is None or target.shape is None:
        return True
    one, other = _numbers(source), _numbers(target)
    is_alike = len(one) == len(other) and all(
        a == b or None in (a, b) for a, b in zip(one, other, strict=True)
    )
    return is_alike and (source.layout == target.layout or bool(strides(source) and strides(target)))


def is_ranked(type_: Type | None) -> bool:
    return not (isinstance(type_, MemRef) and type_.shape is None)


def _numbers(memref: MemRef) -> list[Extent]:
    """Its sizes and, if its layout has them, its strides and offset."""
    layout = strides(memref)
    return [*(memref.shape or ()), *((*layout.strides, layout.offset) if layout else ())]
