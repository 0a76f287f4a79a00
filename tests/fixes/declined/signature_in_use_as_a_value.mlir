// because: nothing in the program tells when it is still to be freed
func.func private @coin() -> i1
func.func private @consume(%m: memref<4xf32>) {
  %c = call @coin() : () -> i1
  scf.if %c {
    memref.dealloc %m : memref<4xf32>
  }
  return
}
func.func @f() -> ((memref<4xf32>) -> ()) {
  %a = memref.alloc() : memref<4xf32>
  call @consume(%a) : (memref<4xf32>) -> ()
  %callback = func.constant @consume : (memref<4xf32>) -> ()
  return %callback : (memref<4xf32>) -> ()
}
