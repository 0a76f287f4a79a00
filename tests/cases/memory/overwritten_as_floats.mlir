// A number in memory is not known once other bytes have been put over it.
llvm.func @field_of_a_union() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %nine = llvm.mlir.constant(9 : i32) : i32
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %array = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %record = llvm.alloca %one x !llvm.struct<(i64, f64)> : (i32) -> !llvm.ptr
  %field = llvm.getelementptr %record[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, f64)>
  llvm.store %nine, %field : i32, !llvm.ptr
  llvm.store %zero, %field : f64, !llvm.ptr
  %i = llvm.load %field : !llvm.ptr -> i32
  %element = llvm.getelementptr %array[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %one, %element : i32, !llvm.ptr
  llvm.return %one : i32
}

llvm.func @field_beside_it() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %nine = llvm.mlir.constant(9 : i32) : i32
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %array = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %record = llvm.alloca %one x !llvm.struct<(i64, f64)> : (i32) -> !llvm.ptr
  %field = llvm.getelementptr %record[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, f64)>
  llvm.store %nine, %record : i32, !llvm.ptr
  llvm.store %zero, %field : f64, !llvm.ptr
  %i = llvm.load %record : !llvm.ptr -> i32
  %element = llvm.getelementptr %array[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %one, %element : i32, !llvm.ptr  // expect: out-of-bounds
  llvm.return %one : i32
}
