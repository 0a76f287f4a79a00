// A sum that a loop carries wraps in its own width.

func.func @hash(%short: memref<14xi32>, %long: memref<16xi32>) {
  %golden = arith.constant 1640531527 : i32
  %shift = arith.constant 28 : i32
  %last = affine.for %i = 0 to 9 iter_args(%sum = %golden) -> i32 {
    %top = arith.shrui %sum, %shift : i32
    %at = arith.index_cast %top : i32 to index
    memref.store %sum, %long[%at] : memref<16xi32>
    memref.store %sum, %short[%at] : memref<14xi32>  // expect: out-of-bounds
    %next = arith.addi %sum, %golden : i32
    affine.yield %next : i32
  }
  return
}
