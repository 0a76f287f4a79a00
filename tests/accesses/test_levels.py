"""What the cases cannot say of tensors and Fortran: the words, and the work that is spared."""

from pathlib import Path

from checking import check, outcome_of

from memlint.driver import accesses

SAMPLES = Path(__file__).parents[2] / "samples"
STATIC = """
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x2xf32>, %c: tensor<4x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x2xf32>)
      outs(%c : tensor<4x2xf32>) -> tensor<4x2xf32>
  %s = tensor.extract_slice %r[2, 0] [2, 2] [1, 1] : tensor<4x2xf32> to tensor<2x2xf32>
  return %s : tensor<2x2xf32>
}
"""


def test_a_subscript_is_named_as_the_source_has_it():
    [finding] = check((SAMPLES / "subscript.bad.mlir").read_text())
    assert finding.message == "hlfir.designate takes a(10) of a(0:9)"


def test_static_tensors_need_no_flow_graph(monkeypatch):
    monkeypatch.delattr(accesses, "build_flows")
    assert check(STATIC) == []


def test_an_access_that_only_an_unknown_mask_leaves_open():
    text = """func.func @f(%a: memref<3xf32>, %mask: vector<4xi1>, %v: vector<4xf32>) {
      %c0 = arith.constant 0 : index
      vector.maskedstore %a[%c0], %mask, %v : memref<3xf32>, vector<4xi1>, vector<4xf32>
      return
    }"""
    assert [gap.reason for gap in outcome_of(text).accesses.gaps] == ["unknown-condition"]


def test_a_view_that_is_too_large_names_its_first_access():
    [finding] = check("""func.func @f(%i: index, %x: f32) {
      %c6 = arith.constant 6 : index
      %a = memref.alloca() : memref<8xf32>
      %v = memref.subview %a[%c6] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
      %w = memref.cast %v : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32, strided<[?], offset: ?>>
      linalg.fill ins(%x : f32) outs(%w : memref<4xf32, strided<[?], offset: ?>>)
      return
    }""")
    assert [(it.place.line, it.text) for it in finding.trace][-1] == (6, "the view is used here")
