func.func private @use(memref<4xf32>)
func.func private @coin() -> i1

memref.global "private" @zeros : memref<4xf32> = dense<0.0>

func.func private @fetch() -> memref<4xf32> {
  %is_cached = func.call @coin() : () -> i1
  cf.cond_br %is_cached, ^cached, ^fresh
^cached:
  %zeros = memref.get_global @zeros : memref<4xf32>
  return %zeros : memref<4xf32>
^fresh:
  %new = memref.alloc() : memref<4xf32>
  return %new : memref<4xf32>
}

func.func @f() {
  %r = call @fetch() : () -> memref<4xf32>
  func.call @use(%r) : (memref<4xf32>) -> ()
  call @fetch() : () -> memref<4xf32>
  return
}
