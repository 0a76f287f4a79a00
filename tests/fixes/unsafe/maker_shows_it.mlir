func.func private @show(memref<f32>)
func.func private @make() -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  call @show(%a) : (memref<f32>) -> ()
  return %a : memref<f32>
}
func.func @f() {
  %made = call @make() : () -> memref<f32>
  return
}
