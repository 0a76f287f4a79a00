// Clang passes a small struct as words without `noundef`, and those may be unwritten.

llvm.func @take_struct(i64)
llvm.func @take_number(i64 {llvm.noundef})

llvm.func @pass() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %struct = llvm.alloca %one x !llvm.struct<(i64)> : (i64) -> !llvm.ptr
  %word = llvm.load %struct : !llvm.ptr -> i64  // open: read
  llvm.call @take_struct(%word) : (i64) -> ()
  %number = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %value = llvm.load %number : !llvm.ptr -> i64  // expect: uninitialized-read
  llvm.call @take_number(%value) : (i64 {llvm.noundef}) -> ()
  llvm.return
}
