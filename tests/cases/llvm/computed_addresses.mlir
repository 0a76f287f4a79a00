// An integer that may be either of two addresses is still an address after arithmetic.
llvm.func @chosen(%c: i1, %x: f32) {
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %p = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %q = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %first = llvm.ptrtoint %p : !llvm.ptr to i64
  %second = llvm.ptrtoint %q : !llvm.ptr to i64
  %either = llvm.select %c, %first, %second : i1, i64
  %moved = llvm.add %either, %c4 : i64
  %r = llvm.inttoptr %moved : i64 to !llvm.ptr
  llvm.store %x, %r : f32, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.store %x, %r : f32, !llvm.ptr  // expect: use-after-free
  llvm.call @free(%q) : (!llvm.ptr) -> ()
  llvm.return
}

// To take a tag off is not to round up.
llvm.func @tagged(%x: i64) {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %mask = llvm.mlir.constant(-2 : i64) : i64
  %p = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %tagged = llvm.add %address, %c1 : i64
  %plain = llvm.and %tagged, %mask : i64
  %r = llvm.inttoptr %plain : i64 to !llvm.ptr
  llvm.store %x, %r : i64, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// Where a buffer lies is no input, though the address is chosen first.
func.func @compared_with_a_number(%c: i1, %n: index) {
  %c3 = arith.constant 3 : index
  %a = memref.alloc() : memref<4xf32>  // expect: leak warning
  %b = memref.alloc() : memref<4xf32>  // expect: leak
  %first = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %second = memref.extract_aligned_pointer_as_index %b : memref<4xf32> -> index
  %either = arith.select %c, %first, %second : index
  %is_far = arith.cmpi ugt, %either, %c3 : index
  scf.if %is_far {
    memref.dealloc %a : memref<4xf32>
  }
  %is_large = arith.cmpi ugt, %n, %c3 : index
  scf.if %is_large {
    memref.dealloc %b : memref<4xf32>
  }
  return
}
