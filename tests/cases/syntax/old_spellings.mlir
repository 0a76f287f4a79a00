func @llvm_12(%c: i1) {
  %a = alloc() : memref<8xf32>  // expect: leak "when %c is false"
  %view = memref_cast %a : memref<8xf32> to memref<?xf32, offset: ?, strides: [1]>
  cond_br %c, ^free, ^done
^free:
  dealloc %view : memref<?xf32, offset: ?, strides: [1]>
  br ^done
^done:
  return
}

// -----

"module"() ( {
  "func"() ( {
  ^bb0(%c: i1, %in: memref<f32>):  // no predecessors
    %0 = "memref.clone"(%in) : (memref<f32>) -> memref<f32>  // expect: leak "when %c is true"
    "std.cond_br"(%c, %0)[^bb2, ^bb1] {operand_segment_sizes = dense<[1, 0, 1]> : vector<3xi32>}
        : (i1, memref<f32>) -> ()
  ^bb1(%m: memref<f32>):
    "memref.dealloc"(%m) : (memref<f32>) -> ()
    "std.br"()[^bb2] : () -> ()
  ^bb2:
    "std.return"() : () -> ()
  }) {sym_name = "llvm_13", type = (i1, memref<f32>) -> ()} : () -> ()
}) : () -> ()
