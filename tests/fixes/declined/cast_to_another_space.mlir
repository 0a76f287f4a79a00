// because: %a is not in the memory space that it was allocated in
func.func private @make() -> memref<8xf32, 1> {
  %a = memref.alloc() : memref<8xf32>
  %b = memref.memory_space_cast %a : memref<8xf32> to memref<8xf32, 1>
  return %b : memref<8xf32, 1>
}
func.func @main() {
  %a = func.call @make() : () -> memref<8xf32, 1>
  return
}
