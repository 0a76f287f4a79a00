"""Writes the `[[entry]]` for a real launch of a kernel, without depending on its compiler or its arrays."""

import json
from collections.abc import Iterator, Mapping, Sequence
from math import prod
from operator import index
from typing import Any

from memlint.errors import MemlintError


def entry_for(kernel: Any, grid: Any, positional: Sequence[object], named: Mapping[str, object]) -> str:
    signature: Mapping[str, object] = kernel.src.signature
    if len(positional) > len(signature):
        raise MemlintError(f"{kernel.name} takes {len(signature)} arguments, not {len(positional)}")
    given = {**dict(zip(signature, positional, strict=False)), **named}
    if missing := [name for name, type_ in signature.items() if type_ != "constexpr" and name not in given]:
        raise MemlintError(f"{kernel.name} lacks the argument '{missing[0]}'")
    passed = [it for name, type_ in signature.items() for it in _passed(type_, given.get(name))]
    numbers, elements = [], []
    for position, (type_, value) in enumerate(passed):
        if type_.startswith("*") and hasattr(value, "shape"):
            elements.append(f"{position} = {_span(value)}")
        elif type_.startswith(("i", "u")):
            numbers.append(f"{position} = {int(index(value))}")
    sizes = grid(given) if callable(grid) else grid
    return (
        f"[[entry]]\nname = {json.dumps(kernel.name)}\ngrid = {[*map(index, sizes)]}\n"
        f"arguments = {{ {', '.join(numbers)} }}\nelements = {{ {', '.join(elements)} }}\n"
    )


def _passed(type_: object, value: Any) -> Iterator[tuple[str, Any]]:
    """The arguments that the compiled kernel has for one of its source."""
    if isinstance(type_, tuple):
        for pair in zip(type_, value, strict=True):
            yield from _passed(*pair)
    elif str(type_).startswith("tensordesc"):
        # It is passed with its sizes and strides, or as those and more, which moves the arguments after it.
        raise MemlintError("a launch cannot take a tensor descriptor yet; state it in an [[entry]]")
    elif type_ != "constexpr":
        yield str(type_), value


def _span(array: Any) -> int:
    """How many elements there are from its first to its last."""
    shape = [*map(index, array.shape)]
    if callable(getattr(array, "stride", None)):
        strides = array.stride()
    elif getattr(array, "strides", None):
        # NumPy and CuPy count them in bytes.
        strides = [stride // getattr(array, "itemsize", 1) for stride in array.strides]
    else:
        return prod(shape)
    steps = [(size - 1) * index(stride) for size, stride in zip(shape, strides, strict=True)]
    if all(shape) and min(steps, default=0) < 0:
        raise MemlintError("a launch cannot take an array with a negative stride")
    return 1 + sum(steps) if all(shape) else 0
