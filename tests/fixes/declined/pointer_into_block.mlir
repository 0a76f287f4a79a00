// because: %p may not point to the start of it
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func internal @make(%n: i64) -> !llvm.ptr {
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %past_header = llvm.getelementptr %block[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return %past_header : !llvm.ptr
}
llvm.func @f(%n: i64) {
  %p = llvm.call @make(%n) : (i64) -> !llvm.ptr
  llvm.return
}
