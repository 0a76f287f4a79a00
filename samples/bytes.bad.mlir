// malloc is given the number of elements, where it needs the number of bytes.
llvm.func @malloc(i64) -> !llvm.ptr

llvm.func @pair(%x: i32) -> !llvm.ptr {
  %size = llvm.mlir.constant(2 : i64) : i64
  %pair = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %pair[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %second : i32, !llvm.ptr
  llvm.return %pair : !llvm.ptr
}
