func.func private @use(memref<4xf32>)

func.func @f(%copies: i1, %in: memref<4xf32>) {
  %r = scf.if %copies -> memref<4xf32> {
    %own = memref.alloc() : memref<4xf32>
    scf.yield %own : memref<4xf32>
  } else {
    scf.yield %in : memref<4xf32>
  }
  func.call @use(%r) : (memref<4xf32>) -> ()
  return
}
