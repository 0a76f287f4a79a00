llvm.func @acme_open(!llvm.ptr) -> i32
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

func.func @converted() {
  %a = "acme.take"() : () -> memref<4xf32>
  %b = "acme.convert"(%a) {in_place} : (memref<4xf32>) -> memref<4xf32>
  "acme.give"(%a) : (memref<4xf32>) -> ()
  "acme.give"(%b) : (memref<4xf32>) -> ()
  return
}

func.func @unknown() {
  %0 = memref.alloc() : memref<4xf32>
  "acme.mystery"(%0) : (memref<4xf32>) -> ()
  // memlint: ignore[leak] lives as long as the process
  %1 = memref.alloc() : memref<8xf32>
  return
}

llvm.func @opened() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %status = llvm.call @acme_open(%slot) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @twice(%n: i64) {
  %0 = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @free(%0) : (!llvm.ptr) -> ()
  llvm.call @free(%0) : (!llvm.ptr) -> ()
  llvm.return
}
