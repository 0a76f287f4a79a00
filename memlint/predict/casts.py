"""Which memref types `memref.cast` converts between."""

import re
from functools import lru_cache
from typing import NamedTuple

_MEMREF = re.compile(
    r"memref<(?P<shape>(?:[\d?*]+x)*)(?P<element>.*?)"
    r"(?:,(?:strided<|offset:(?P<old>[-\d?]+),strides:)\[(?P<strides>[^]]*)\](?:,offset:(?P<offset>[-\d?]+))?>?)?"
    r"(?P<rest>,.*)?>"
)


class _Memref(NamedTuple):
    # What no cast changes: the element type, the memory space and any layout that is not strided.
    fixed: str
    # Sizes, strides and offset, each a number or "?". None if the memref is unranked.
    numbers: list[str] | None


def can_cast(source: str, target: str) -> bool:
    """The cast verifies, though it may assert sizes, strides or an offset that only hold by luck."""
    one, other = _read(source), _read(target)
    if one.numbers is None or other.numbers is None:
        return one.fixed == other.fixed
    return (one.fixed, len(one.numbers)) == (other.fixed, len(other.numbers)) and all(
        a == b or "?" in (a, b) for a, b in zip(one.numbers, other.numbers, strict=True)
    )


def can_stand_in(source: str, target: str) -> bool:
    """A buffer of the one type is sure to be laid out as its clone of the other type is."""
    return can_cast(source, target) and _layout(target) in (_layout(source), None)


def is_ranked(type_: str) -> bool:
    return _read(type_).numbers is not None


def _layout(type_: str) -> str | None:
    """Empty for the identity, and None for a layout that promises nothing."""
    found = _MEMREF.fullmatch("".join(type_.split()))
    if not found or found["strides"] is None:
        return "" if is_ranked(type_) else "unranked"
    written = f"{found['strides']},{found['offset'] or found['old'] or 0}"
    return written if re.search(r"\d", written) else None


@lru_cache(maxsize=1024)
def _read(type_: str) -> _Memref:
    if not (found := _MEMREF.fullmatch("".join(type_.split()))):
        return _Memref(type_, [])
    fixed, sizes = found["element"] + (found["rest"] or ""), found["shape"].split("x")[:-1]
    if "*" in sizes:
        return _Memref(fixed, None)
    strides = _row_major(sizes) if found["strides"] is None else re.findall(r"[-\d?]+", found["strides"])
    return _Memref(fixed, [*sizes, *strides, found["offset"] or found["old"] or "0"])


def _row_major(sizes: list[str]) -> list[str]:
    strides = ["1"] if sizes else []
    for size in sizes[:0:-1]:
        is_known = size.isdecimal() and strides[0] != "?" and len(size + strides[0]) < 40
        strides.insert(0, str(int(size) * int(strides[0])) if is_known else "?")
    return strides
