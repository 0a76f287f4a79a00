// A loop that only moves data may reach a buffer through its address.
func.func @before(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  scf.for %i = %c0 to %c1 step %c1 {
    %q = llvm.inttoptr %address : i64 to !llvm.ptr
    llvm.store %x, %q : f32, !llvm.ptr
  }
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  return
}

func.func @after(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  scf.for %i = %c0 to %c1 step %c1 {
    %q = llvm.inttoptr %address : i64 to !llvm.ptr
    llvm.store %x, %q : f32, !llvm.ptr  // expect: use-after-free
  }
  return
}

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
