// because: %table may refer to it for longer than it can be named
func.func @f(%out: memref<index>) {
  %a = memref.alloc() : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %table = memref.alloca() : memref<index>
  memref.store %address, %table[] : memref<index>
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} ins(%table : memref<index>) {
  ^bb0(%element: index):
    memref.store %element, %out[] : memref<index>
    linalg.yield
  }
  return
}
