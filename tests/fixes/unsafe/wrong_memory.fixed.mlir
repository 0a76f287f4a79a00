func.func @listed(%c: i1) {
  %true = arith.constant true
  %heap = memref.alloc() : memref<4xf32>
  %stack = memref.alloca() : memref<4xf32>
  bufferization.dealloc (%heap : memref<4xf32>) if (%true)
  return
}

func.func @mismatched() {
  %a = gpu.alloc() : memref<4xf32>
  gpu.dealloc %a : memref<4xf32>
  return
}

func.func @escapes() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  return %a : memref<4xf32>
}
