func.func private @use(memref<4xf32>)

func.func @same_type() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  memref.dealloc %a : memref<4xf32> // outlives its op
  %c = bufferization.clone %b : memref<4xf32> to memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  func.call @use(%c) : (memref<4xf32>) -> ()
  return %c : memref<4xf32>
}

func.func @other_type() -> memref<?xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<?xf32> loc("model.py":3:1)
  memref.dealloc %a : memref<4xf32>
  return %b : memref<?xf32>
}

func.func @unused(%in: memref<4xf32>) {
  %b = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  return
}
