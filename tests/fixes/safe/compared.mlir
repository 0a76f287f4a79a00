// Only their pointers tell the argument from the result.
func.func private @coin() -> i1

func.func private @reuse_or_copy(%old: memref<4xf32>) -> memref<4xf32> {
  %reuses = func.call @coin() : () -> i1
  %new = memref.alloc() : memref<4xf32>
  %r = arith.select %reuses, %old, %new : memref<4xf32>
  bufferization.dealloc (%new : memref<4xf32>) if (%reuses)
  return %r : memref<4xf32>
}

func.func @f() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %r = call @reuse_or_copy(%a) : (memref<4xf32>) -> memref<4xf32>
  return %r : memref<4xf32>
}
