// The caller is only assumed to own the result.
func.func private @weights() -> memref<4xf32>
func.func @f() {
  %w = call @weights() : () -> memref<4xf32>
  memref.dealloc %w : memref<4xf32>
  return
}

// -----

// Its body may be in a file that this run does not see, and free the buffer.
func.func @g() {
  %a = memref.alloc() : memref<4xf32>
  func.call @look(%a) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<4xf32>
  return
}
func.func private @look(memref<4xf32>)

// -----

// Whoever gets the address may use it later, so the free waits for the end.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @start(!llvm.ptr)
llvm.func @finish()
llvm.func @h(%n: i64) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @start(%p) : (!llvm.ptr) -> ()
  llvm.call @finish() : () -> ()
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}
