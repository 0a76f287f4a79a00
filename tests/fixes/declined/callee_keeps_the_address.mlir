// because: %slot may refer to it for longer than it can be named
func.func private @note(%m: memref<4xf32>, %slot: memref<index>) {
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  memref.store %address, %slot[] : memref<index>
  return
}
func.func @f(%out: memref<index>) {
  %a = memref.alloc() : memref<4xf32>
  call @note(%a, %out) : (memref<4xf32>, memref<index>) -> ()
  return
}
