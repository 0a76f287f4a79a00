func.func private @use(memref<4xf32>)
func.func private @coin() -> i1

memref.global "private" @zeros : memref<4xf32> = dense<0.0>

func.func private @fetch() -> (memref<4xf32>, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %is_cached = func.call @coin() : () -> i1
  cf.cond_br %is_cached, ^cached, ^fresh
^cached:
  %zeros = memref.get_global @zeros : memref<4xf32>
  return %zeros, %false : memref<4xf32>, i1
^fresh:
  %new = memref.alloc() : memref<4xf32>
  return %new, %true : memref<4xf32>, i1
}

func.func @f() {
  %r, %owns_r = call @fetch() : () -> (memref<4xf32>, i1)
  func.call @use(%r) : (memref<4xf32>) -> ()
  scf.if %owns_r {
    memref.dealloc %r : memref<4xf32>
  }
  %result, %owns_result = call @fetch() : () -> (memref<4xf32>, i1)
  scf.if %owns_result {
    memref.dealloc %result : memref<4xf32>
  }
  return
}
