"""Which memref types `memref.cast` converts between."""

from memlint.ir.types import Extent, MemRef, Strided, Type, is_same


def can_cast(source: Type | None, target: Type | None) -> bool:
    """The cast verifies, though it may assert sizes, strides or an offset that only hold by luck."""
    if not (isinstance(source, MemRef) and isinstance(target, MemRef)):
        return is_same(source, target)
    if not is_same(source.element, target.element) or source.space != target.space:
        return False
    if source.shape is None or target.shape is None:
        return True
    one, other = _numbers(source), _numbers(target)
    return (
        len(one) == len(other)
        and all(a == b or None in (a, b) for a, b in zip(one, other, strict=True))
        and (source.layout == target.layout or (_is_strided(source) and _is_strided(target)))
    )


def is_ranked(type_: Type | None) -> bool:
    return not (isinstance(type_, MemRef) and type_.shape is None)


def _is_strided(memref: MemRef) -> bool:
    return memref.layout is None or isinstance(memref.layout, Strided)


def _numbers(memref: MemRef) -> list[Extent]:
    """Its sizes, strides and offset."""
    sizes = memref.shape or ()
    if isinstance(memref.layout, Strided):
        return [*sizes, *memref.layout.strides, memref.layout.offset]
    strides: list[Extent] = [1] if sizes else []
    for size in sizes[:0:-1]:
        strides.insert(0, None if size is None or strides[0] is None else size * strides[0])
    return [*sizes, *strides, 0]
