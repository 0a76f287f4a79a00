// Only the pointer that malloc gave may be freed.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @scratch(%bytes: i64, %value: f32) {
  %slack = llvm.mlir.constant(63 : i64) : i64
  %mask = llvm.mlir.constant(-64 : i64) : i64
  %padded = llvm.add %bytes, %slack : i64
  %allocated = llvm.call @malloc(%padded) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %allocated : !llvm.ptr to i64
  %bumped = llvm.add %address, %slack : i64
  %rounded = llvm.and %bumped, %mask : i64
  %aligned = llvm.inttoptr %rounded : i64 to !llvm.ptr
  llvm.store %value, %aligned : f32, !llvm.ptr
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  llvm.return
}
