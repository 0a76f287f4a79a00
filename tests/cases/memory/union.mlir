// A float that is stored over an integer changes it, to a number that is not worked out.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @overwritten(%x: f32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %zero = llvm.mlir.constant(0 : i32) : i32
  %union = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %zero, %union : i32, !llvm.ptr
  llvm.store %x, %union : f32, !llvm.ptr
  %bits = llvm.load %union : !llvm.ptr -> i32
  %p = llvm.call @malloc(%one) : (i64) -> !llvm.ptr
  %is_set = llvm.icmp "ne" %bits, %zero : i32
  llvm.cond_br %is_set, ^early, ^done
^early:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.call @free(%p) : (!llvm.ptr) -> ()  // expect: double-free warning
  llvm.return
}
