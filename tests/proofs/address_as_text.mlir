llvm.mlir.global internal constant @format("%p\00")
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @sprintf(!llvm.ptr, !llvm.ptr, ...) -> i32

// `sscanf` can read it back.
llvm.func @f(%text: !llvm.ptr, %n: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: raw-pointer
  %0 = llvm.call @sprintf(%text, %format, %block) vararg(!llvm.func<i32 (ptr, ptr, ...)>) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}
