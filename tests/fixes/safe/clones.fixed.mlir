func.func private @use(memref<4xf32>)

func.func @same_type() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  // outlives its op
  func.call @use(%a) : (memref<4xf32>) -> ()
  return %a : memref<4xf32>
}

func.func @other_type() -> memref<?xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.cast %a : memref<4xf32> to memref<?xf32> loc("model.py":3:1)
  return %b : memref<?xf32>
}

func.func @unused(%in: memref<4xf32>) {
  %b = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  return
}
