// because: nothing in the program tells when it is still to be freed
func.func private @coin() -> i1

memref.global "private" @zeros : memref<4xf32> = dense<0.0>

func.func @fetch() -> memref<4xf32> {
  %is_cached = func.call @coin() : () -> i1
  %r = scf.if %is_cached -> memref<4xf32> {
    %zeros = memref.get_global @zeros : memref<4xf32>
    scf.yield %zeros : memref<4xf32>
  } else {
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  return %r : memref<4xf32>
}

func.func @f() {
  %r = call @fetch() : () -> memref<4xf32>
  return
}
