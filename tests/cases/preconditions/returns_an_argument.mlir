// options: before-deallocation
func.func @the_pass_will_clone_it(%in: memref<f32>) -> memref<f32> {
  return %in : memref<f32>
}
