llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @resume(!llvm.ptr)
llvm.func @mlirAsyncRuntimeCreateToken() -> !llvm.ptr
llvm.func @mlirAsyncRuntimeExecute(!llvm.ptr, !llvm.ptr)
llvm.func @mlirAsyncRuntimeEmplaceToken(!llvm.ptr)
llvm.func @mlirAsyncRuntimeAwaitToken(!llvm.ptr)
llvm.func @mlirAsyncRuntimeDropRef(!llvm.ptr, i64)

llvm.func internal @task(%buffer: !llvm.ptr, %handle: !llvm.ptr, %x: i64) -> !llvm.ptr {
  %done = llvm.call @mlirAsyncRuntimeCreateToken() : () -> !llvm.ptr
  %resume = llvm.mlir.addressof @resume : !llvm.ptr
  llvm.call @mlirAsyncRuntimeExecute(%handle, %resume) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.store %x, %buffer : i64, !llvm.ptr
  llvm.call @mlirAsyncRuntimeEmplaceToken(%done) : (!llvm.ptr) -> ()
  llvm.return %done : !llvm.ptr
}

llvm.func @freed_after_the_wait(%handle: !llvm.ptr) {
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %t = llvm.call @task(%a, %handle, %c8) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  llvm.call @mlirAsyncRuntimeAwaitToken(%t) : (!llvm.ptr) -> ()
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @dropping_the_token_is_no_wait(%handle: !llvm.ptr) {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %t = llvm.call @task(%a, %handle, %c8) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr  // expect: use-after-free
  llvm.call @mlirAsyncRuntimeDropRef(%t, %c1) : (!llvm.ptr, i64) -> ()
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.return
}

!pair = !llvm.struct<(ptr, ptr)>

llvm.func internal @task_with_a_value(%buffer: !llvm.ptr, %handle: !llvm.ptr, %x: i64) -> !pair {
  %done = llvm.call @mlirAsyncRuntimeCreateToken() : () -> !llvm.ptr
  %resume = llvm.mlir.addressof @resume : !llvm.ptr
  llvm.call @mlirAsyncRuntimeExecute(%handle, %resume) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.store %x, %buffer : i64, !llvm.ptr
  %empty = llvm.mlir.poison : !pair
  %pair = llvm.insertvalue %done, %empty[0] : !pair
  llvm.return %pair : !pair
}

llvm.func @a_packed_token_is_waited_for(%handle: !llvm.ptr) {
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %pair = llvm.call @task_with_a_value(%a, %handle, %c8) : (!llvm.ptr, !llvm.ptr, i64) -> !pair
  %t = llvm.extractvalue %pair[0] : !pair
  llvm.call @mlirAsyncRuntimeAwaitToken(%t) : (!llvm.ptr) -> ()
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @unpacking_is_no_wait(%handle: !llvm.ptr) {
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %pair = llvm.call @task_with_a_value(%a, %handle, %c8) : (!llvm.ptr, !llvm.ptr, i64) -> !pair  // expect: use-after-free
  %t = llvm.extractvalue %pair[0] : !pair
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.call @mlirAsyncRuntimeAwaitToken(%t) : (!llvm.ptr) -> ()
  llvm.return
}
