"""What fuzzing found, reduced. Finds that are valid IR are under cases/."""

import pytest
from checking import check, outcome_of

from memlint.dialects.subscripts import loop_ranges
from memlint.syntax.parser import parse


def test_damaged_blocks_within_nested_loops():
    text = """\
scf.for{scf.for%i=%c1%n%c1{cf.switch[^done^free]
^free
^done
func.call]{func.call
^bb0(%c:i1,%in:memref<>):scf.for{memref.dealloc%a:M
"""
    assert "syntax-error" in {finding.rule for finding in check(text)}


def test_a_label_that_replaces_the_arguments_of_a_loop():
    body = "^bb0(%j: index):\n%0 = memref.load %i[] : memref<i1>"
    text = f"scf.parallel (%i) = (%n) to (%n) step (%n) {{\n{body}\n}}"
    assert "invalid-ir" in {finding.rule for finding in check(text)}


def test_a_line_of_strings_that_never_close():
    [error] = check("acme.op " + '"\\' * 200_000)
    assert error.message == "this string is not closed"


def test_a_numbered_result_with_a_dash_after_it():
    assert [finding.rule for finding in check('%34-= "a.b"() : () -> index')] == ["syntax-error"]


def test_a_tensor_that_nothing_defines():
    text = "func.func @f(%i: index) {\n%x = tensor.extract %t[%i] : tensor<8xf32>\nreturn\n}"
    assert "invalid-ir" in {finding.rule for finding in check(text)}


def test_a_loop_that_uses_what_is_computed_from_its_result():
    outcome = outcome_of("""\
func.func @f(%m: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %c1 = arith.constant 1 : index
  cf.br ^head(%c0, %c0 : index, index)
^head(%i: index, %last: index):
  %more = arith.cmpi slt, %i, %c9 : index
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %c1 : index
  %early = arith.maxsi %late, %i : index
  cf.br ^head(%next, %early : index, index)
^done:
  %late = arith.minsi %last, %c1 : index
  memref.store %i, %m[%late] : memref<4xindex>
  return
}
""")
    assert len(outcome.counts["accesses"].gaps) == 1


def test_an_argument_of_an_empty_block_outside_any_op():
    text = '%p = "llvm.call"(%n) <{callee = @malloc}> : (i64) -> !llvm.ptr\n^bb0(%n: i64):\n}) : () -> ()'
    assert "syntax-error" in {finding.rule for finding in check(text)}


def test_an_op_with_an_empty_name():
    text = 'func.func @f() {\n%a = memref.alloc() : memref<f32>\n""(%a) : (memref<f32>) -> ()\nreturn\n}'
    assert "leak" in {finding.rule for finding in check(text)}


def test_a_promise_without_an_operand():
    text = """\
func.func @f(%m: memref<4xf32>) {
  %0 = "util.assume.int"() : () -> index
  %x = memref.load %m[%0] : memref<4xf32>
  return
}"""
    assert [gap.place.line for gap in outcome_of(text).counts["accesses"].gaps] == [3]


def test_a_stray_comma_among_subscripts():
    text = """\
func.func @f(%a: !fir.ref<!fir.array<4xf32>>) {
  %c5 = arith.constant 5 : index
  %e = hlfir.designate %a (%c5,) : (!fir.ref<!fir.array<4xf32>>, index) -> !fir.ref<f32>
  %x = fir.load %e : !fir.ref<f32>
  return
}"""
    assert [finding.rule for finding in check(text)] == ["out-of-bounds"]


def test_bounds_without_a_body():
    [module] = parse("%c1 = arith.constant do_loop %i = %c1 to %c10 step %c1")
    [op] = module.body.blocks[0].operations
    assert loop_ranges(op) is None


def test_unwritten_bits_in_blocks_outside_any_function():
    text = """\
%m = memref.alloca() : memref<f32>
%b = memref.load %m[] : memref<f32>
cf.br ^next(%b : f32)
^next(%p: f32):
%r = arith.addf %p, %p : f32
vector.print %r : f32"""
    assert [finding.rule for finding in check(text)] == ["uninitialized-read"]


def test_unwritten_bits_passed_to_a_missing_region():
    text = """\
func.func @f(%go: i1) {
  %m = memref.alloca() : memref<f32>
  %b = memref.load %m[] : memref<f32>
  %y = scf.while (%p = %b) : (f32) -> f32 {
    scf.condition(%go) %p : f32
  }
  vector.print %y : f32
  return
}"""
    assert [finding.rule for finding in check(text)] == ["uninitialized-read"]


@pytest.mark.parametrize("loop", ["scf.for", "scf.forall"])
def test_a_tensor_from_a_loop_without_a_body(loop):
    text = f"""\
func.func @f(%t: tensor<?xf32>, %i: index) -> f32 {{
  %r = "{loop}"(%i, %i, %i, %t) : (index, index, index, tensor<?xf32>) -> tensor<?xf32>
  %x = tensor.extract %r[%i] : tensor<?xf32>
  return %x : f32
}}"""
    assert outcome_of(text).counts["accesses"].proved == 0
