llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.mlir.global internal @kept() : !llvm.ptr
llvm.mlir.global internal @freed() : !llvm.ptr
llvm.mlir.global external @shared() : !llvm.ptr

llvm.func @set_up(%size: i64) {
  %kept = llvm.mlir.addressof @kept : !llvm.ptr
  %freed = llvm.mlir.addressof @freed : !llvm.ptr
  %shared = llvm.mlir.addressof @shared : !llvm.ptr
  %a = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %a, %kept : !llvm.ptr, !llvm.ptr  // expect: leak note
  %b = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %b, %freed : !llvm.ptr, !llvm.ptr
  %c = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %c, %shared : !llvm.ptr, !llvm.ptr
  llvm.return
}

llvm.func @tear_down() {
  %freed = llvm.mlir.addressof @freed : !llvm.ptr
  %b = llvm.load %freed : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}
