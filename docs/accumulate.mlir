func.func @accumulate(%n: index, %keep: i1, %out: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : memref<64xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<64xf32> {
    %new = memref.alloc() : memref<64xf32>
    memref.copy %old, %new : memref<64xf32> to memref<64xf32>
    memref.dealloc %old : memref<64xf32>
    scf.yield %new : memref<64xf32>
  }
  scf.if %keep {
    memref.copy %first, %out : memref<64xf32> to memref<64xf32>
  } else {
    memref.copy %last, %out : memref<64xf32> to memref<64xf32>
  }
  memref.dealloc %last : memref<64xf32>
  return
}
