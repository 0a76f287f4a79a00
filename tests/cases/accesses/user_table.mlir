// The ops of a user's dialect, described in user_table.toml.

func.func @own_ops(%x: f32) -> (f32, f32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloca() : memref<4xf32>
  npu.put %x, %a[%c3] : memref<4xf32>
  npu.put %x, %a[%c4] : memref<4xf32>  // expect: out-of-bounds
  %written = "npu.get"(%a, %c3) : (memref<4xf32>, index) -> f32
  %blank = "npu.get"(%a, %c2) : (memref<4xf32>, index) -> f32  // expect: uninitialized-read
  return %written, %blank : f32, f32
}

func.func @own_structured_op(%a: memref<2x3xf32>, %b: memref<3xf32>, %c: memref<2xf32>) {
  "npu.matvec"(%a, %b, %c) : (memref<2x3xf32>, memref<3xf32>, memref<2xf32>) -> ()
  "npu.matvec"(%a, %c, %c) : (memref<2x3xf32>, memref<2xf32>, memref<2xf32>) -> ()  // expect: out-of-bounds
  return
}
