func @f() {
  %a = alloc() : memref<4xf32>
  dealloc %a : memref<4xf32>
  return
}
