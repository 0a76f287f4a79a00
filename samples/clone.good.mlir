// A clone is an allocation, and needs a free of its own.
func.func @first_element(%in: memref<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %snapshot = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  %first = memref.load %snapshot[%c0] : memref<4xf32>
  memref.dealloc %snapshot : memref<4xf32>
  return %first : f32
}
