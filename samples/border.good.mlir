// The window of the convolution also covers the border around the copy.
func.func @smooth(%signal: memref<8xf32>, %weights: memref<3xf32>, %out: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  %padded = memref.alloca() : memref<10xf32>
  linalg.fill ins(%zero : f32) outs(%padded : memref<10xf32>)
  %inside = memref.subview %padded[1] [8] [1] : memref<10xf32> to memref<8xf32, strided<[1], offset: 1>>
  memref.copy %signal, %inside : memref<8xf32> to memref<8xf32, strided<[1], offset: 1>>
  linalg.fill ins(%zero : f32) outs(%out : memref<8xf32>)
  linalg.conv_1d ins(%padded, %weights : memref<10xf32>, memref<3xf32>) outs(%out : memref<8xf32>)
  return
}
