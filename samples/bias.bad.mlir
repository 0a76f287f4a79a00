// The product is added to the bias in place, but the bias is a constant.
memref.global "private" constant @bias : memref<2xf32> = dense<[0.5, 1.5]>

func.func @dense(%weights: memref<2x4xf32>, %x: memref<4xf32>, %out: memref<2xf32>) {
  %bias = memref.get_global @bias : memref<2xf32>
  linalg.matvec ins(%weights, %x : memref<2x4xf32>, memref<4xf32>) outs(%bias : memref<2xf32>)
  memref.copy %bias, %out : memref<2xf32> to memref<2xf32>
  return
}
