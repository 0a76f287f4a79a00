// The caller is only assumed to own the result.
func.func private @weights() -> memref<4xf32>
func.func @f() {
  %w = call @weights() : () -> memref<4xf32>
  return
}

// -----

// The op is only assumed not to write, so the copy may matter.
func.func @g(%x: f32, %out: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  func.call @look(%b) : (memref<4xf32>) -> ()
  memref.copy %a, %out : memref<4xf32> to memref<4xf32>
  memref.dealloc %b : memref<4xf32>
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
  llvm.return
}
