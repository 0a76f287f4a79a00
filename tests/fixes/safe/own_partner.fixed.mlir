func.func @f(%n: index) {
  %small = memref.alloc() : memref<2xi8>
  %large = memref.realloc %small(%n) : memref<2xi8> to memref<?xi8>
  %device = gpu.alloc(%n) : memref<?xi8>
  gpu.memcpy %device, %large : memref<?xi8>, memref<?xi8>
  memref.dealloc %large : memref<?xi8>
  gpu.dealloc %device : memref<?xi8>
  return
}
