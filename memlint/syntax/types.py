"""The grammar of types. A type's name picks its production, which yields the fields of its class."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import pyparsing as pp

from memlint.ir import types
from memlint.ir.affine import AffineMap
from memlint.ir.layout import strides as strides_of
from memlint.ir.types import Extent, Strided, Type, is_scalar
from memlint.syntax.affine import read_affine
from memlint.syntax.productions import Lexeme, Nested, listed, made, parts_of, token
from memlint.syntax.tokens import joined, name_of

_LLVM_FLOATS = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
# Inside a type of the LLVM dialect, these go without their prefix.
_LLVM_WORDS = {"ptr", "struct", "array", "func", "vec", "void", "token", "metadata", "target", *_LLVM_FLOATS}


@lru_cache(maxsize=1 << 14)
def read_type(text: str) -> Type:
    """`text` has its aliases written out. What is not understood is a plain `Type`."""
    grammar, build = _PRODUCTIONS.get(name_of(text)) or _PRODUCTIONS.get(text[:1], (number, _number))
    parts = parts_of(text, grammar)
    return Type(text) if parts is None else build(text, *parts)


def looks_like_type(tokens: list[str]) -> bool:
    if len(tokens) != 1:
        return tokens[0][0] == "(" and "->" in tokens
    word = name_of(tokens[0])
    return word[:1] == "!" or (word.isidentifier() and (word in _PRODUCTIONS or is_scalar(read_type(word))))


def _llvm_type(tokens: list[str]) -> Type:
    return read_type("!llvm." * (name_of(tokens[0]) in _LLVM_WORDS) + joined(tokens))


def _extent(text: str) -> Extent:
    return None if text == "?" else int(text, 16 if "x" in text else 10)


def _shape(sizes: str) -> tuple[Extent, ...] | None:
    """`4x?x[8]x`."""
    *bare, _ = "".join(sizes.split()).split("x")
    return None if "*" in sizes else tuple(_extent(size.strip("[]")) for size in bare)


def _map(text: str) -> AffineMap | str | None:
    found = read_affine(text.partition("<")[2][:-1])
    return text if not isinstance(found, AffineMap) else None if found.is_identity else found


def _number(text: str, kind: str, width: int) -> Type:
    return (types.Integer if kind.endswith("i") else types.Float)(text, width)


def _memref(
    text: str,
    shape: tuple[Extent, ...] | None,
    element: Type,
    layout: Strided | AffineMap | str | None = None,
    space: str = "",
) -> Type:
    """Strides that only spell out the identity are dropped, as an identity map is."""
    plain = types.MemRef(text, shape, element, None, space)
    is_identity = isinstance(layout, Strided) and None not in layout.strides and layout == strides_of(plain)
    return plain if is_identity or layout is None else replace(plain, layout=layout)


def _bound(text: str, held: Type) -> Type:
    """`readonly:tensor<4xf32>`, which is the memory that holds such a tensor."""
    if not isinstance(held, types.Tensor):
        return types.MemRef(text, (), held)
    return types.MemRef(text, held.shape, held.element, held.encoding or None)


def _vector(text: str, sizes: str, element: Type) -> Type:
    return types.Vector(text, _shape(sizes), element, tuple("[" in size for size in sizes.split("x")[:-1]))


def _boxed_characters(text: str, bits: int) -> Type:
    return types.Box(text, read_type(f"!fir.char<{bits // 8},?>"))


def _llvm_struct(text: str, is_packed: bool = False, fields: tuple[Type, ...] = ()) -> Type:
    return types.Struct(text, fields, (), is_packed)


def _record(text: str, name: str, fields: tuple[tuple[str, Type], ...] = (), is_packed: bool = False) -> Type:
    names, members = zip(*fields, strict=True) if fields else ((), ())
    return types.Struct(text, members, names, is_packed, name)


def _characters(text: str, bits: int, length: Extent) -> Type:
    """Like a vector, a string is data on which no free hangs."""
    return types.Vector(text, (length,), read_type(f"i{bits}"), (False,))


def _dialect_type(text: str, *parameters: Type | None) -> Type:
    # Up to LLVM 11, its dialect has numbers of its own.
    word = text.removeprefix("!llvm.")
    if word.isalnum() and is_scalar(found := read_type(_LLVM_FLOATS.get(word, word))):
        return replace(found, text=text)
    return types.Named(text, name_of(text)[1:], tuple(filter(None, parameters)))


comma, colon, opener, closer = map(Lexeme, ",:<>")
name, begin = Lexeme(r"!?[\w$.]+"), Lexeme(r"!?[\w$.]+\s*<")
# With the parameters that no analysis reads.
end = Lexeme(r"(?s)(?:,.*)?>")
type_, llvm_type = Nested(lambda it: read_type(joined(it))), Nested(_llvm_type)
unread = pp.Suppress(Nested(list))
parameter = Nested(lambda it: looks_like_type(it) and read_type(joined(it)))

extent = Lexeme(r"-?\d\w*|\?", _extent)
bits = Lexeme(r"\d{1,8}", lambda kind: 8 * int(kind))
number = Lexeme(r"[su]?i(?=\d+$)|[bt]?f", str) + Lexeme(r"\d{1,8}", int) + Lexeme(r"(?:E\w+)?")
# Those in square brackets are scalable.
_SIZES = r"(?:[\s\[]*+(?:\d{1,100}+|[?*])[\s\]]*+x)*"
shape = Lexeme(_SIZES, _shape)

offset, strides = Lexeme("offset") + colon + extent, listed(extent, "[]")
layout = (
    made(Lexeme("strided") + opener - strides + pp.Opt(comma + offset, 0) + closer, Strided)
    # Up to LLVM 15.
    | made(offset - comma + Lexeme("strides") + colon + strides, lambda offset, its: Strided(its, offset))
    | Lexeme("(?=affine_map)") + Nested(lambda it: _map(it[0]))
    | token + pp.FollowedBy(comma)
)
# `#gpu<address_space<private>>` is `#gpu.address_space<private>`. An integer may have its type after it.
long_space = made(Lexeme(r"#\w+", str) + Lexeme(r"<(?=\s*\w+<)") + token + closer, "{}.{}".format)
space = long_space | Nested(lambda it: "" if it[0] == "0" else it[0])
spaces = made(pp.ZeroOrMore(comma + space), lambda *its: its[-1] if its else "")
memref = shape + type_ + (closer | pp.Opt(comma + layout, None) + spaces + closer)
# `!llvm.ptr<3>` has only an address space, and `!ptr.ptr<#space>` only an attribute.
pointer = name + pp.Opt(Lexeme(r"<(?!\s*[#\d])") + llvm_type + end | opener + unread + end)
# One that mentions itself has only its name there.
struct = pp.Opt(unread + comma) + (Lexeme("(?:packed)?", bool) + listed(llvm_type, "()") | unread)
llvm_results = pp.Group(Lexeme(r"(?:!llvm\.)?void") | Nested(_llvm_type, is_single=True))
llvm_function = begin + llvm_results + listed(Lexeme(r"\.\.\.") | llvm_type, "()") + end
function = listed(type_, "()") + Lexeme("->") + (listed(type_, "()") | pp.Group(type_))
# `name(length: i32){field: type}`. If it is packed, its braces are in angle brackets.
label = Lexeme(r"[^\s(){}<>,:]+", str)
lengths = pp.Suppress(pp.Opt(comma + label) + pp.Opt(listed(unread, "()")))
fields = listed(pp.Group(label + colon + type_), "{}")
record = label + lengths + pp.Opt(fields | opener + fields + Lexeme(">", bool))
parameters = pp.Opt(opener + Lexeme(_SIZES) + pp.Opt(parameter + pp.ZeroOrMore(comma + parameter)) + closer)

_BY_NAMES: dict[str, tuple[pp.ParserElement, Callable[..., Type]]] = {
    "(": (function, types.FunctionType),
    "!": (name + parameters, _dialect_type),
    "index !emitc.size_t !emitc.ssize_t !emitc.ptrdiff_t": (name, partial(types.Integer, width=None)),
    "none": (name, Type),
    "memref": (begin + memref, _memref),
    # The encodings of the first only say where the hardware keeps the elements.
    "!ttg.memdesc !emitc.array !emitc.lvalue": (begin + shape + type_ + end, types.MemRef),
    "!iree_tensor_ext.dispatch.tensor": (begin + name + colon + type_ + end, _bound),
    "tensor": (begin + shape + type_ + (closer | comma + Nested(joined) + end), types.Tensor),
    "complex": (begin + type_ + end, types.Complex),
    "tuple": (name + listed(type_, "<>"), types.Struct),
    "vector !llvm.vec": (begin + Lexeme(_SIZES, str) + llvm_type + closer, _vector),
    "!llvm.array !fir.array": (begin + shape + llvm_type + end, types.Array),
    "!llvm.ptr !ptr.ptr !emitc.ptr !fir.ref !fir.ptr !fir.heap !fir.llvm_ptr": (pointer, types.Pointer),
    "!fir.box !fir.class !fir.boxproc": (begin + type_ + end, types.Box),
    "!fir.char": (begin + bits + pp.Opt(comma + extent, 1) + closer, _characters),
    "!fir.boxchar": (begin + bits + end, _boxed_characters),
    "!fir.logical": (begin + bits + end, types.Integer),
    "!fir.type": (begin + record + closer, _record),
    "!llvm.struct": (begin + struct + closer, _llvm_struct),
    "!llvm.func": (llvm_function, lambda text, results, inputs: types.FunctionType(text, inputs, results)),
}
_PRODUCTIONS = {each: production for names, production in _BY_NAMES.items() for each in names.split()}
