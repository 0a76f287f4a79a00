func.func @twice(%c: i1) {
  %alloc_1 = memref.alloc() : memref<4xf32>
  scf.if %c {
    memref.dealloc %alloc_1 : memref<4xf32>
  }
  memref.dealloc %alloc_1 : memref<4xf32> loc("model.py":3:1)
  return
}

func.func @look_alikes() {
  %0 = memref.alloc() : memref<4xf32>
  %1 = memref.alloc() : memref<4xf32>
  return
}

func.func @grow(%out: memref<4xf32>) {
  %small = memref.alloc() : memref<4xf32>
  %large = memref.realloc %small : memref<4xf32> to memref<8xf32>
  memref.copy %out, %small : memref<4xf32> to memref<4xf32>
  memref.dealloc %large : memref<8xf32>
  return
}

func.func @consume(%input: memref<4xf32>) {
  memref.dealloc %input : memref<4xf32>
  return
}

func.func @identity(%input: memref<4xf32>) -> memref<4xf32> {
  return %input : memref<4xf32>
}
