// memref.realloc frees its operand, so it is the result that must be freed.
func.func @grow(%size: index) {
  %small = memref.alloc() : memref<16xf32>
  %large = memref.realloc %small(%size) : memref<16xf32> to memref<?xf32>
  memref.dealloc %large : memref<?xf32>
  return
}
