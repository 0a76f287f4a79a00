func.func @one_line() { %a = memref.alloc() : memref<f32> memref.dealloc %a : memref<f32> return }

func.func @"quoted name"(
    %c: i1  // %not_a_value, and a brace {
) attributes {
  llvm.emit_c_interface
} {
  %a =
      memref.alloc() {note = "100% { of // this is text"}
      : memref<f32>
  // ------------------------------------------------------------------ //
  scf.if %c {} else { memref.dealloc %a : memref<f32> }
  // -----
  scf.if %c { memref.dealloc %a : memref<f32> }
  return
}

module @outer {
  func.func private @make() -> memref<f32>
  module @inner {
    memref.global @g : memref<f32>
    func.func private @make() -> memref<f32> {
      %g = memref.get_global @g : memref<f32>
      return %g : memref<f32>
    }
    func.func @nearest_symbol() {
      %m = call @make() : () -> memref<f32>
      return
    }
  }
  func.func @nearest_symbol() {
    %m = call @make() : () -> memref<f32>  // expect: leak warning
    return
  }
}

func.func @a_loop_of_one_bare_op() {
  affine.for %i = 0 to 4 { gpu.barrier }
  return
}

func.func @a_unit_attribute_over_lines(%n: index) {
  scf.index_switch %n {
    unroll
  }
  default {
    scf.yield
  }
  return
}
