llvm.func @__errno_location() -> !llvm.ptr
llvm.func @atol(!llvm.ptr) -> i64
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// Any call may set errno, so the branch is not dead.
llvm.func @after_a_call(%text: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %errno = llvm.call @__errno_location() : () -> !llvm.ptr
  llvm.store %zero, %errno : i32, !llvm.ptr
  %n = llvm.call @atol(%text) : (!llvm.ptr) -> i64
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak warning
  %code = llvm.load %errno : !llvm.ptr -> i32
  %is_fine = llvm.icmp "eq" %code, %zero : i32
  llvm.cond_br %is_fine, ^fine, ^done
^fine:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}
