// The loops have the same ops, and differ in the value that they index with.
func.func @same_ops(%m: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %four = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %past = arith.addi %c4, %four : index
    %near = arith.addi %c0, %c1 : index
    %far = arith.addi %c4, %c4 : index
    memref.store %x, %m[%near] : memref<8xf32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %past = arith.addi %c4, %c4 : index
    %near = arith.addi %c0, %c1 : index
    %far = arith.addi %c4, %c4 : index
    memref.store %x, %m[%far] : memref<8xf32>  // expect: out-of-bounds
  }
  return
}
