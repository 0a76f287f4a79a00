// because: %out may refer to it for longer than it can be named
func.func @f(%out: memref<i32>) {
  %a = memref.alloc() : memref<f32>
  %address = memref.extract_aligned_pointer_as_index %a : memref<f32> -> index
  %low = arith.index_cast %address : index to i32
  memref.store %low, %out[] : memref<i32>
  return
}
