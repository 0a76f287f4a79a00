// because: %slot may refer to it for longer than it can be named
func.func private @make(%slot: memref<index>) -> memref<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  memref.store %address, %slot[] : memref<index>
  return %m : memref<4xf32>
}
func.func @f(%out: memref<index>) {
  %a = call @make(%out) : (memref<index>) -> memref<4xf32>
  return
}
