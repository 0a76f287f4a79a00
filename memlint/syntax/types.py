"""Reads types, one level of brackets at a time: what is nested is one token, and is read only once."""

import re
from collections.abc import Callable
from functools import lru_cache

from memlint.ir import types
from memlint.ir.affine import AffineMap
from memlint.ir.types import Extent, Type
from memlint.syntax.affine import read_affine
from memlint.syntax.grammar import ShapeError
from memlint.syntax.lists import items_of, split_function_type
from memlint.syntax.tokens import joined, tokenize

_NAME_AND_BODY = re.compile(r"(!?[\w$.]+)\s*(?:<(.*)>)?", re.DOTALL)
_DIMENSION = re.compile(r"\s*(\[?)\s*(\d+|[?*])\s*\]?\s*x")
_NUMBER_TYPE = re.compile(r"(?:!llvm\.)?(?:[su]?i(\d{1,8})|[bt]?f(\d{1,3})(?:E\w+)?)")
# `#gpu<address_space<private>>` is `#gpu.address_space<private>`.
_LONG_ATTRIBUTE = re.compile(r"^#(\w+)<\s*(\w+<.*>)\s*>$", re.DOTALL)
_LLVM_FLOATS = {"!llvm.half": 16, "!llvm.bfloat": 16, "!llvm.float": 32, "!llvm.double": 64}
# Inside a type of the LLVM dialect, these go without their prefix.
_LLVM_WORDS = re.compile(r"(ptr|struct|array|func|vec|void|half|bfloat|float|double|token|metadata|target)\b")


@lru_cache(maxsize=1 << 14)
def read_type(text: str) -> Type:
    """`text` has its aliases written out. What is not understood is a plain `Type`."""
    try:
        return _read(text)
    except (ShapeError, ValueError, RecursionError):
        return Type(text)


def _read(text: str) -> Type:
    if text.startswith("("):
        inputs, results = split_function_type(tokenize(text))
        return types.FunctionType(text, tuple(map(read_type, inputs)), tuple(map(read_type, results)))
    if text == "index":
        return types.Integer(text, None)
    if number := _NUMBER_TYPE.fullmatch(text):
        return types.Integer(text, int(number[1])) if number[1] else types.Float(text, int(number[2]))
    if text in _LLVM_FLOATS:
        return types.Float(text, _LLVM_FLOATS[text])
    if not (parts := _NAME_AND_BODY.fullmatch(text)):
        return Type(text)
    name, body = parts[1], parts[2] or ""
    if name in _READERS:
        return _READERS[name](text, body)
    if not name.startswith("!"):
        return Type(text)
    parameters = (read_type(joined(item)) for item in _items(_dimensions(body)[2]) if looks_like_type(item))
    return types.Named(text, name[1:], tuple(parameters))


def looks_like_type(tokens: list[str]) -> bool:
    if len(tokens) != 1:
        return tokens[0] == "(" and "->" in tokens
    name = tokens[0].partition("<")[0].rstrip()
    return (
        name[:1] == "!" or name in _READERS or name in ("index", "none") or bool(_NUMBER_TYPE.fullmatch(name))
    )


def _items(body: str) -> list[list[str]]:
    return items_of(tokenize(body))


def _dimensions(body: str) -> tuple[tuple[Extent, ...] | None, tuple[bool, ...], str]:
    """The sizes, which of them are scalable, and what follows them."""
    sizes: list[Extent] = []
    scalable = []
    position = 0
    while found := _DIMENSION.match(body, position):
        position = found.end()
        if found[2] == "*":
            return None, (), body[position:]
        sizes.append(_extent(found[2]))
        scalable.append(bool(found[1]))
    return tuple(sizes), tuple(scalable), body[position:]


def _extent(text: str) -> Extent:
    return None if text == "?" else int(text, 16 if "x" in text else 10)


def _element(tokens: list[str]) -> Type:
    return read_type(joined(tokens))


def _llvm_element(tokens: list[str]) -> Type:
    text = joined(tokens)
    return read_type("!llvm." + text if _LLVM_WORDS.match(text) else text)


def _strided(items: list[list[str]]) -> types.Strided:
    """`[4, 1], offset: 2` or, up to LLVM 15, `offset: 2, strides: [4, 1]`."""
    [strides] = (item[-1] for item in items if item[-1][0] == "[")
    offsets = [item[-1] for item in items if item[0] == "offset"]
    return types.Strided(
        tuple(_extent(joined(it)) for it in _items(strides[1:-1])), _extent((offsets or ["0"])[0])
    )


def _memref(text: str, body: str) -> Type:
    shape, _, rest = _dimensions(body)
    element, *others = _items(rest)
    layout: types.Strided | AffineMap | str | None = None
    name, _, inside = others[0][0].partition("<") if others else ("", "", "")
    if name == "offset":
        layout, others = _strided(others[:2]), others[2:]
    elif name.rstrip() == "strided":
        layout = _strided(_items(inside[:-1]))
        del others[0]
    elif name.rstrip() == "affine_map":
        found = read_affine(inside[:-1])
        layout = found if isinstance(found, AffineMap) else others[0][0]
        layout = None if isinstance(layout, AffineMap) and layout.is_identity else layout
        del others[0]
    elif len(others) > 1:
        layout = joined(others.pop(0))
    # An integer may have its type after it.
    space = _LONG_ATTRIBUTE.sub(r"#\1.\2", others[-1][0]) if others else ""
    return types.MemRef(text, shape, _element(element), layout, "" if space == "0" else space)


def _shared(text: str, body: str) -> Type:
    """Its encodings only say where the hardware keeps the elements."""
    shape, _, rest = _dimensions(body)
    return types.MemRef(text, shape, _element(_items(rest)[0]), None, "")


def _bound(text: str, body: str) -> Type:
    """`readonly:tensor<4xf32>`, which is the memory that holds such a tensor."""
    held = read_type(body.partition(":")[2].strip())
    if not isinstance(held, types.Tensor):
        return types.MemRef(text, (), held, None, "")
    return types.MemRef(text, held.shape, held.element, held.encoding or None, "")


def _tensor(text: str, body: str) -> Type:
    shape, _, rest = _dimensions(body)
    element, *encoding = _items(rest)
    return types.Tensor(text, shape, _element(element), joined(encoding[0]) if encoding else "")


def _vector(text: str, body: str) -> Type:
    shape, scalable, rest = _dimensions(body)
    [element] = _items(rest)
    return types.Vector(text, shape, _llvm_element(element), scalable)


def _array(text: str, body: str) -> Type:
    shape, _, rest = _dimensions(body)
    element, *_ = _items(rest)
    return types.Array(text, shape, _llvm_element(element))


def _pointer(text: str, body: str) -> Type:
    """`!llvm.ptr<3>` has only an address space, and `!ptr.ptr<#space>` only an attribute."""
    items = _items(body)
    is_typed = items and not (items[0][0][0].isdigit() or items[0][0][0] == "#")
    return types.Pointer(text, _llvm_element(items[0]) if is_typed else None)


def _box(text: str, body: str) -> Type:
    content, *_ = _items(body)
    return types.Box(text, _element(content))


def _llvm_struct(text: str, body: str) -> Type:
    *_, last = _items(body)
    is_packed = last[0] == "packed"
    fields = items_of(last[1 + is_packed : -1]) if last[-1] == ")" else []
    return types.Struct(text, tuple(map(_llvm_element, fields)), (), is_packed)


def _llvm_function(text: str, body: str) -> Type:
    result, _, *inputs, _ = tokenize(body)
    fixed = tuple(_llvm_element(item) for item in items_of(inputs) if item[0] != ".")
    return types.FunctionType(text, fixed, () if result.endswith("void") else (_llvm_element([result]),))


def _record(text: str, body: str) -> Type:
    """`name(length: i32){field: type}`. If it is packed, its braces are in angle brackets."""
    _, brace, inside = body.partition("{")
    fields = _items(inside.rpartition("}")[0])
    names = tuple("".join(field[: field.index(":")]) for field in fields)
    members = tuple(_element(field[field.index(":") + 1 :]) for field in fields)
    name = re.split(r"[({<,]", body, maxsplit=1)[0].strip()
    return types.Struct(text, members, names, bool(brace) and body.endswith(">"), name)


def _characters(text: str, body: str) -> Type:
    """`kind, length`. Like a vector, a string is data on which no free hangs."""
    kind, _, length = body.partition(",")
    return types.Vector(text, (_extent(length.strip() or "1"),), read_type(f"i{8 * int(kind)}"), (False,))


_READERS: dict[str, Callable[[str, str], Type]] = {
    "memref": _memref,
    "!ttg.memdesc": _shared,
    "!iree_tensor_ext.dispatch.tensor": _bound,
    "tensor": _tensor,
    "complex": lambda text, body: types.Complex(text, read_type(body.strip())),
    "tuple": lambda text, body: types.Struct(text, tuple(map(_element, _items(body))), (), False),
    **dict.fromkeys(("vector", "!llvm.vec"), _vector),
    **dict.fromkeys(("!llvm.array", "!fir.array", "!emitc.array"), _array),
    **dict.fromkeys(("!llvm.ptr", "!ptr.ptr", "!emitc.ptr"), _pointer),
    **dict.fromkeys(("!fir.ref", "!fir.ptr", "!fir.heap", "!fir.llvm_ptr"), _pointer),
    **dict.fromkeys(("!fir.box", "!fir.class", "!fir.boxproc"), _box),
    "!fir.char": _characters,
    "!fir.boxchar": lambda text, body: types.Box(text, read_type(f"!fir.char<{body},?>")),
    "!llvm.struct": _llvm_struct,
    "!llvm.func": _llvm_function,
    "!fir.type": _record,
    "!fir.logical": lambda text, body: types.Integer(text, 8 * int(body)),
}
