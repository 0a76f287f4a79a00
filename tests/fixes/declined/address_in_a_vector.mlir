// because: vector.broadcast may refer to it for longer than it can be named
func.func @f(%out: memref<2xindex>, %i: index) {
  %a = memref.alloc() : memref<f32>
  %address = memref.extract_aligned_pointer_as_index %a : memref<f32> -> index
  %both = vector.broadcast %address : index to vector<2xindex>
  vector.store %both, %out[%i] : memref<2xindex>, vector<2xindex>
  return
}
