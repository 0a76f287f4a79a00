// A global whose address is kept in memory may change by that name. One that is only lent to a callee may not.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.mlir.global internal @kept(false) : i1
llvm.mlir.global internal @lent(false) : i1
llvm.mlir.global internal @pointer() : !llvm.ptr

llvm.func internal @keep(%p: !llvm.ptr) {
  %place = llvm.mlir.addressof @pointer : !llvm.ptr
  llvm.store %p, %place : !llvm.ptr, !llvm.ptr
  llvm.return
}

llvm.func internal @look_at(%p: !llvm.ptr) {
  %flag = llvm.load %p : !llvm.ptr -> i1
  llvm.return
}

llvm.func @set_up() {
  %kept = llvm.mlir.addressof @kept : !llvm.ptr
  %lent = llvm.mlir.addressof @lent : !llvm.ptr
  llvm.call @keep(%kept) : (!llvm.ptr) -> ()
  llvm.call @look_at(%lent) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @work() {
  %size = llvm.mlir.constant(8 : i64) : i64
  %true = llvm.mlir.constant(true) : i1
  %false = llvm.mlir.constant(false) : i1
  %kept = llvm.mlir.addressof @kept : !llvm.ptr
  %lent = llvm.mlir.addressof @lent : !llvm.ptr
  %place = llvm.mlir.addressof @pointer : !llvm.ptr
  %a = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak warning
  %b = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %true, %kept : i1, !llvm.ptr
  llvm.store %true, %lent : i1, !llvm.ptr
  %other_name = llvm.load %place : !llvm.ptr -> !llvm.ptr
  llvm.store %false, %other_name : i1, !llvm.ptr
  %owns_a = llvm.load %kept : !llvm.ptr -> i1
  %owns_b = llvm.load %lent : !llvm.ptr -> i1
  %null = llvm.mlir.zero : !llvm.ptr
  %first = llvm.select %owns_a, %a, %null : i1, !llvm.ptr
  %second = llvm.select %owns_b, %b, %null : i1, !llvm.ptr
  llvm.call @free(%first) : (!llvm.ptr) -> ()
  llvm.call @free(%second) : (!llvm.ptr) -> ()
  llvm.return
}
