"""What is read of an op is the same in its custom and its generic form."""

from pathlib import Path

import pytest

from memlint.dialects import spelling, subscripts
from memlint.dialects.tables import current_name, load_tables
from memlint.graphs.functions import Program
from memlint.ir import Value, walk
from memlint.ir.affine import Binary, Input
from memlint.ir.types import Type
from memlint.syntax.parser import parse

FORMS = ("forms.mlir", "forms.generic.mlir")


def program_of(text):
    [module] = parse(text)
    assert not module.syntax_errors + module.invalid
    return Program(module, text, load_tables())


class Sample:
    """The values of both forms go by their names in the custom one."""

    def __init__(self, file, names=None):
        self.program = program_of(Path(__file__).with_name(file).read_text())
        self.ops = list(walk([self.program.module.body]))
        self.values = [
            value
            for op in self.ops
            for values in (op.results, *(block.arguments for region in op.regions for block in region.blocks))
            for value in values
        ]
        self.names = dict(zip(self.values, names or [value.name for value in self.values], strict=True))

    def shown(self, thing):
        match thing:
            case Value():
                return self.names[thing]
            case Type():
                return thing.text
            case subscripts.Applied(map_, operands):
                return [self.written(result, operands) for result in map_.results]
            case subscripts.Constraints(set_, operands):
                return [self.written(constraint.expression, operands) for constraint in set_.constraints]
            case list() | tuple():
                return [self.shown(item) for item in thing]
        return thing

    def written(self, expression, operands):
        match expression:
            case Binary(operator, left, right):
                return f"({self.written(left, operands)} {operator} {self.written(right, operands)})"
            case Input(position):
                return self.names[operands[position]]
        return str(expression)


CUSTOM = Sample(FORMS[0])
GENERIC = Sample(FORMS[1], CUSTOM.names.values())
DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<2 x i64>)>"


def test_every_value_has_the_type_that_the_generic_form_gives_it():
    custom, generic = (
        [sample.program.type_of(it).text for it in sample.values] for sample in (CUSTOM, GENERIC)
    )
    assert custom == generic


def of_global(op):
    readers = (spelling.symbol, spelling.is_private, spelling.is_constant, spelling.literal)
    return [read(op) for read in readers]


def of_function(op):
    return spelling.is_private(op), spelling.function_type(op).inputs, spelling.function_type(op).results


def of_subview(op):
    return subscripts.mixed_lists(op, "static_offsets", "static_sizes", "static_strides")


def of_insertion(op):
    return spelling.inserted(op, CUSTOM.program.effects(op).form), spelling.positions(op)


READINGS = [
    (
        "memref.global",
        of_global,
        ["table", True, True, [1, 2, 3]],
        ["flags", False, False, [1, 1]],
        ["scratch", False, False, None],
    ),
    ("llvm.mlir.global", of_global, ["limit", True, True, 7]),
    ("llvm.func", of_function, [False, ["!llvm.ptr"], []], [True, ["!llvm.ptr", "i64"], ["i64"]]),
    ("arith.constant", spelling.constant, 1, 1),
    ("llvm.mlir.constant", spelling.constant, 0),
    ("arith.cmpi", spelling.predicate, "ult"),
    ("llvm.icmp", spelling.predicate, "eq"),
    ("llvm.call", spelling.symbol, "free", ""),
    ("llvm.mlir.addressof", spelling.symbol, "limit"),
    ("func.call_indirect", spelling.symbol, ""),
    ("llvm.insertvalue", of_insertion, [["%empty", "%p"], [1]]),
    ("llvm.extractvalue", spelling.positions, [3, 1]),
    ("llvm.alloca", spelling.element_type, DESCRIPTOR),
    ("llvm.getelementptr", spelling.element_type, DESCRIPTOR),
    ("llvm.getelementptr", subscripts.element_indices, ["%i", 3, "%size"]),
    ("cf.cond_br", spelling.successor_operands, [["%x"], ["%lane"]]),
    ("llvm.switch", spelling.successor_operands, [["%zero"], ["%size"]]),
    ("llvm.switch", spelling.switch_cases, [None, 4]),
    ("bufferization.dealloc", spelling.dealloc_lists, [["%either"], ["%c"], ["%flat"]]),
    ("linalg.generic", spelling.inputs_and_outputs, [["%x"], ["%m"]]),
    (
        "linalg.generic",
        lambda op: [len(it.results) for it in spelling.maps_attribute(op, "indexing_maps")],
        [0, 1],
    ),
    ("vector.transfer_read", lambda op: spelling.integers_attribute(op, "in_bounds"), [1]),
    ("memref.subview", of_subview, [[2, "%i"], [4, "%n"], [1, 1]]),
    ("memref.collapse_shape", subscripts.reassociation, [[0, 1]]),
    ("memref.transpose", lambda op: subscripts.permutation(op).results, [[1], [0]]),
    ("memref.load", lambda op: subscripts.subscripts(op, 0), ["%one", "%i"]),
    ("affine.apply", subscripts.applied_map, ["((%j floordiv 2) + -1)"]),
    ("affine.if", subscripts.condition, ["%k", "(%n + -1)"]),
    ("affine.delinearize_index", subscripts.basis, [2, "%n"]),
    ("affine.for", subscripts.loop_ranges, [[0, "%n", 4]], [["%i", ["(%i + 4)", "%n"], 1]]),
    ("affine.parallel", subscripts.loop_ranges, [[0, ["8", "%n"], 2], [1, 9, 1]]),
    ("scf.for", subscripts.loop_ranges, [["%n", "%n", "%n"]]),
    ("scf.parallel", subscripts.loop_ranges, [["%n", "%n", "%n"], ["%n", "%n", "%n"]]),
    ("scf.forall", subscripts.loop_ranges, [[0, 4, 1], [0, "%n", 1]]),
]


@pytest.mark.parametrize("sample", [CUSTOM, GENERIC], ids=FORMS)
@pytest.mark.parametrize("reading", READINGS, ids=lambda reading: reading[0])
def test_reading(sample, reading):
    name, read, *expected = reading
    assert [sample.shown(read(op)) for op in sample.ops if current_name(op.name) == name] == expected


def test_an_inline_subscript_has_an_input_for_each_mention_of_a_value():
    [load] = (op for op in CUSTOM.ops if op.name == "affine.load")
    assert CUSTOM.shown(subscripts.subscripts(load, 0)) == ["(((%k * 3) + %n) + (%i * -1))"]


def test_a_value_knows_each_of_its_users_once():
    [vector] = (value for value in CUSTOM.values if value.name == "%v")
    assert [op.name for op in vector.users] == ["arith.cmpf", "vector.extract"]


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("%0 = llvm.load %a : !llvm.ptr<struct<(i8)>>", "!llvm.struct<(i8)>"),
        ('%0 = fir.alloca !fir.box<none> {bindc_name = "x"}', "!fir.ref<!fir.box<none>>"),
        ("%0 = fir.allocmem !fir.array<?xf32>, %a", "!fir.heap<!fir.array<?xf32>>"),
        ("%0 = fir.load %a : !fir.ref<!fir.logical<4>>", "!fir.logical<4>"),
        ("%0 = fir.address_of(@f) : (i32) -> f32", "(i32) -> f32"),
        ("%0 = acme.make : memref<4xf32>", "memref<4xf32>"),
        ("%0 = acme.convert %a : i32 to f32", "f32"),
        ("%0 = constant @f : (i32) -> i64", "(i32) -> i64"),
        ("%0 = type : i32", None),
        # Either is only the operand's type.
        ("%0 = acme.first %a : memref<4xf32>", None),
        ("%0 = bufferization.to_tensor %a : memref<4xf32>", None),
    ],
)
def test_the_type_of_a_result_is_right_or_unknown(op, expected):
    program = program_of(f"%a = acme.any\n{op}")
    found = program.type_of(program.module.body.blocks[0].operations[1].results[0])
    assert (found and found.text) == expected


def test_an_alias_means_what_its_own_chunk_says():
    text = "\n// -----\n".join(f"!t = {name}\n%0 = acme.make : !t\nacme.end" for name in ("i1", "f32"))
    programs = [Program(module, text, load_tables()) for module in parse(text)]
    assert [it.type_of(it.module.body.blocks[0].operations[0].results[0]).text for it in programs] == [
        "i1",
        "f32",
    ]
