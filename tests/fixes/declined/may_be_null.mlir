// because: %file may be null, which @fclose is not known to allow
llvm.func @fopen(!llvm.ptr, !llvm.ptr) -> !llvm.ptr
llvm.func @f(%name: !llvm.ptr, %mode: !llvm.ptr) {
  %file = llvm.call @fopen(%name, %mode) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.return
}
