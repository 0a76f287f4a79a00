func.func private @use(memref<4xf32>)

func.func private @drop(%old: memref<4xf32>) {
  memref.dealloc %old : memref<4xf32>
  return
}

func.func @by_a_call() {
  %a = memref.alloc() : memref<4xf32>
  func.call @use(%a) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<4xf32>
  return
}

func.func @before_an_unknown_op() {
  %a = memref.alloc() : memref<4xf32>
  "vendor.read"(%a) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<4xf32>
  return
}

func.func private @make() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  return %a : memref<4xf32>
}

func.func @before_a_return() {
  %r = call @make() : () -> memref<4xf32>
  func.call @use(%r) : (memref<4xf32>) -> ()
  memref.dealloc %r : memref<4xf32>
  return
}
