"""Types and attributes, as objects."""

from dataclasses import fields

import pytest
from checking import check

from memlint.dialects.spelling import target
from memlint.ir.affine import AffineMap, AffineSet, Binary, Constraint, Input, Operator
from memlint.ir.attributes import Opaque, SymbolRef
from memlint.ir.types import Strided, Type
from memlint.syntax.aliases import MAX_GROWTH, expand
from memlint.syntax.attributes import read_attribute
from memlint.syntax.parser import parse
from memlint.syntax.tokens import tokenize
from memlint.syntax.types import read_type

SWAP = AffineMap(2, 0, (Input(1), Input(0)))


def parts(thing):
    """The class of a type and its fields, with the types in those as text."""
    return [type(thing).__name__, *(texts(getattr(thing, field.name)) for field in fields(thing)[1:])]


def texts(thing):
    if type(thing) is tuple:
        return tuple(map(texts, thing))
    return thing.text if isinstance(thing, Type) else thing


TYPES = {
    "index": ["Integer", None],
    "ui8": ["Integer", 8],
    "!llvm.i64": ["Integer", 64],
    "f8E4M3FN": ["Float", 8],
    "none": ["Type"],
    "!llvm.double": ["Float", 64],
    "memref<* x f32>": ["MemRef", None, "f32", None, ""],
    "memref<2xi8, #gpu<address_space<private>>>": ["MemRef", (2,), "i8", None, "#gpu.address_space<private>"],
    "memref<2xi8, // why\n #a.layout, 1>": ["MemRef", (2,), "i8", "#a.layout", "1"],
    # A layout that is not understood must not pass for the identity.
    "memref<4xi8, strided<[n]>>": ["Type"],
    "memref<4xi8, offset: 1>": ["Type"],
    "memref<4xi8, #a.b<{>": ["Type"],
    "tuple<>": ["Struct", (), (), False, ""],
    "!ptr.ptr<#a.b>": ["Pointer", None],
    "!fir.boxchar<2>": ["Box", "!fir.char<2,?>"],
    "!fir.type<t,sequence<{a:i8}>>": ["Struct", ("i8",), ("a",), True, "t"],
    "!ttg.memdesc<2x4xf16, #a, #b, mutable>": ["MemRef", (2, 4), "f16", None, ""],
    "!a.b<2x!a.c, name = 1, (i1) -> i1>": ["Named", "a.b", ("!a.c", "(i1) -> i1")],
    "memref<0x4 x ? x vector<2xf32>>": ["MemRef", (0, 4, None), "vector<2xf32>", None, ""],
    "memref<*xi8, 3 : i32>": ["MemRef", None, "i8", None, "3"],
    "memref<4xi8, strided<[-2], offset: ?>, #a.b<c>>": [
        "MemRef",
        (4,),
        "i8",
        Strided((-2,), None),
        "#a.b<c>",
    ],
    "memref<4xi8, offset: 1, strides: [?]>": ["MemRef", (4,), "i8", Strided((None,), 1), ""],
    "memref<4x4xi8, affine_map<(i, j) -> (j, i)>>": ["MemRef", (4, 4), "i8", SWAP, ""],
    "memref<4xi8, affine_map<(i) -> (i)>, 0>": ["MemRef", (4,), "i8", None, ""],
    "vector<2x[4]xi1>": ["Vector", (2, 4), "i1", (False, True)],
    "tensor<?xf32, #a.b>": ["Tensor", (None,), "f32", "#a.b"],
    "!llvm.ptr<3>": ["Pointer", None],
    "!llvm.ptr<ptr<i8>, 1>": ["Pointer", "!llvm.ptr<i8>"],
    "!llvm.array<4 x ptr>": ["Array", (4,), "!llvm.ptr"],
    '!llvm.struct<"n", packed (i8, struct<"n">)>': ["Struct", ("i8", '!llvm.struct<"n">'), (), True, ""],
    '!llvm.struct<"n", opaque>': ["Struct", (), (), False, ""],
    "!llvm.func<void (ptr, ...)>": ["FunctionType", ("!llvm.ptr",), ()],
    "((i1) -> i8, f32) -> (() -> ())": ["FunctionType", ("(i1) -> i8", "f32"), ("() -> ()",)],
    "!fir.heap<!fir.array<?x2xf32>>": ["Pointer", "!fir.array<?x2xf32>"],
    "!fir.class<none>": ["Box", "none"],
    "!fir.type<t(n:i32){in:i8,f:!fir.char<1,?>}>": [
        "Struct",
        ("i8", "!fir.char<1,?>"),
        ("in", "f"),
        False,
        "t",
    ],
    "!fir.logical<4>": ["Integer", 32],
    "!async.value<memref<f32>>": ["Named", "async.value", ("memref<f32>",)],
}
ATTRIBUTES = {
    "-0x10 : i8": -16,
    "0x7F800000 : f32": Opaque("0x7F800000 : f32", ("x7F800000", "f32")),
    r'"a\62\0A"': r"ab\0A",
    '@outer::@"inner"': SymbolRef("inner"),
    "array<i64>": (),
    "array<i1: true, false>": (1, 0),
    "dense<[[1, -2], [0x10, 4]]> : tensor<2x2xi8>": (1, -2, 16, 4),
    "dense<1.5> : tensor<f32>": Opaque("dense<1.5> : tensor<f32>", ("tensor", "f32")),
    "dense<2> : vector<3xi32>": (2, 2, 2),
    "[1, [true], @f]": (1, (1,), SymbolRef("f")),
    "#a.flags<one, two>": Opaque("#a.flags<one, two>", ("one", "two")),
    "affine_map<(d)[s] -> (1 + d * 2 mod s)>": AffineMap(
        1,
        1,
        (Binary(Operator.ADD, 1, Binary(Operator.MOD, Binary(Operator.MULTIPLY, Input(0), 2), Input(1))),),
    ),
    "affine_set<(d) : (d<=4, d == 0)>": AffineSet(
        1,
        0,
        (
            Constraint(Binary(Operator.ADD, 4, Binary(Operator.MULTIPLY, Input(0), -1)), False),
            Constraint(Input(0), True),
        ),
    ),
}


@pytest.mark.parametrize("text", TYPES)
def test_type(text):
    assert parts(read_type(text)) == TYPES[text]


@pytest.mark.parametrize("text", ATTRIBUTES)
def test_attribute(text):
    assert read_attribute(tokenize(text)) == ATTRIBUTES[text]


def test_a_type_may_nest_a_hundred_deep():
    found = read_type("!fir.ref<" * 100 + "i8" + ">" * 100)
    for _ in range(100):
        found = found.pointee
    assert found is read_type("i8")


@pytest.mark.parametrize("around", ["tuple<{}>", "!llvm.struct<({})>", "({}) -> ()", "!a.b<{}>", "[{}]"])
@pytest.mark.parametrize("depth", [119, 2000])
def test_what_nests_too_deeply_is_opaque_inside(around, depth):
    before, after = around.split("{}")
    found = read_attribute(tokenize(before * depth + "i8" + after * depth))
    assert isinstance(found, Type | Opaque | tuple)


TARGETS = {
    "": (8, 8),
    'llvm.data_layout = "e-p270:16:16-p:32:32-f64:32:64"': (4, 4),
    "dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<1> = dense<16> : vector<4xi64>, index = 32>": (8, 8),
    "dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>>": (8, 4),
    "dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<!llvm.ptr, dense<32> : vector<4xi64>>>": (4, 8),
}


@pytest.mark.parametrize("entries", TARGETS)
def test_target(entries):
    [module] = parse(f"module attributes {{{entries}}} {{\n}}")
    found = target(module.body.blocks[0].operations[0])
    assert (found.pointer_size, found.wide_alignment) == TARGETS[entries]


def test_aliases_that_double_are_not_written_out_for_ever():
    aliases = {f"!t{level}": f"tuple<!t{level + 1}, !t{level + 1}>" for level in range(100)}
    assert len(expand("!t0", aliases)) < 2 * MAX_GROWTH


LAYOUT = "memref<1xi8, affine_map<(d) -> ({})>>"
LIMITS = {
    "120 deep": (120, lambda count: "!a.b<" * count + "i8" + ">" * count),
    "100 dimensions": (100, lambda count: f"memref<{'1x' * count}i8>"),
    "less than 2^63": (2**63 - 1, lambda size: f"memref<{size}xi8>"),
    "200 operators": (200, lambda count: LAYOUT.format("d + " * count + "d")),
    "32 deep": (31, lambda count: LAYOUT.format("(" * count + "d" + ")" * count)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_type_past_a_limit_is_refused_by_name(name):
    limit, type_of_size = LIMITS[name]
    assert not check(f"acme.op : {type_of_size(limit)}")
    [refusal] = check(f"acme.op : {type_of_size(limit + 1)}")
    assert (refusal.rule, name in refusal.message) == ("syntax-error", True)
