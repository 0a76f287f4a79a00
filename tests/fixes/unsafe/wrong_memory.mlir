func.func @listed(%c: i1) {
  %true = arith.constant true
  %heap = memref.alloc() : memref<4xf32>
  %stack = memref.alloca() : memref<4xf32>
  bufferization.dealloc (%stack, %heap : memref<4xf32>, memref<4xf32>) if (%c, %true)
  return
}

func.func @mismatched() {
  %a = gpu.alloc() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}

func.func @escapes() -> memref<4xf32> {
  %a = memref.alloca() : memref<4xf32>
  return %a : memref<4xf32>
}
