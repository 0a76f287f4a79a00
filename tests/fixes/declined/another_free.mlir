// because: @free is declared with another type
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr, i64)
llvm.func @f(%n: i64) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.return
}
