// because: %again may refer to it for longer than it can be named
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @f(%n: i64) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %bits = llvm.ptrtoint %p : !llvm.ptr to i64
  %same = llvm.or %bits, %bits : i64
  %again = llvm.inttoptr %same : i64 to !llvm.ptr
  llvm.call @free(%again) : (!llvm.ptr) -> ()
  llvm.return
}
