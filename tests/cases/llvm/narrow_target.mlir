// Pointers have four bytes here, and an i64 is aligned to four.
module attributes {llvm.data_layout = "e-m:e-p:32:32-p270:32:32-p272:64:64-i128:128-f64:32:64-f80:32-S128"} {
  llvm.func @malloc(i32) -> !llvm.ptr
  llvm.func @free(!llvm.ptr)
  llvm.func @fields_by_their_bytes(%n: i32) {
    %record = llvm.alloca %n x !llvm.struct<(ptr, i64, ptr, ptr)> : (i32) -> !llvm.ptr
    %a = llvm.call @malloc(%n) : (i32) -> !llvm.ptr
    %b = llvm.call @malloc(%n) : (i32) -> !llvm.ptr  // expect: leak
    %third = llvm.getelementptr %record[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, i64, ptr, ptr)>
    %fourth = llvm.getelementptr %record[0, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, i64, ptr, ptr)>
    llvm.store %a, %third : !llvm.ptr, !llvm.ptr
    llvm.store %b, %fourth : !llvm.ptr, !llvm.ptr
    %same = llvm.getelementptr %record[12] : (!llvm.ptr) -> !llvm.ptr, i8
    %held = llvm.load %same : !llvm.ptr -> !llvm.ptr
    llvm.call @free(%held) : (!llvm.ptr) -> ()
    llvm.return
  }
}
