// Each trip replaces the carried buffer, and owns the old one unless that is the argument.
func.func @relax(%steps: index, %in: memref<4xf32>, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %last, %owned = scf.for %i = %c0 to %steps step %c1
      iter_args(%old = %in, %mine = %false) -> (memref<4xf32>, i1) {
    %new = memref.alloc() : memref<4xf32>
    linalg.add ins(%old, %in : memref<4xf32>, memref<4xf32>) outs(%new : memref<4xf32>)
    bufferization.dealloc (%old : memref<4xf32>) if (%mine)
    scf.yield %new, %true : memref<4xf32>, i1
  }
  memref.copy %last, %out : memref<4xf32> to memref<4xf32>
  bufferization.dealloc (%last : memref<4xf32>) if (%owned)
  return
}
