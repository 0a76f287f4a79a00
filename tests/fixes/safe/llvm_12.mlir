func @f() {
  %a = alloc() : memref<4xf32>
  return
}
