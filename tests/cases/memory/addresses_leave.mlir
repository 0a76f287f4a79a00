llvm.func @malloc(i64) -> !llvm.ptr

func.func @yielded(%out: memref<1xindex>) {
  %a = memref.alloc() : memref<4xf32>  // expect: leak warning
  %p = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%out : memref<1xindex>) {
  ^bb0(%old: index):
    linalg.yield %p : index
  }
  return
}

func.func @reduced() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xf32>  // expect: leak warning
  %p = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%c0) -> index {
    scf.reduce(%p : index) {
    ^bb0(%x: index, %y: index):
      %s = arith.addi %x, %y : index
      scf.reduce.return %s : index
    }
  }
  return %r : index
}

func.func @as_float(%out: memref<f64>) {
  %a = memref.alloc() : memref<4xf32>  // expect: leak warning
  %p = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %i = arith.index_cast %p : index to i64
  %f = arith.bitcast %i : i64 to f64
  memref.store %f, %out[] : memref<f64>
  return
}

llvm.func @swapped(%n: i64) -> i64 {
  %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak warning
  %p = llvm.ptrtoint %a : !llvm.ptr to i64
  %f = llvm.intr.bswap(%p) : (i64) -> i64
  llvm.return %f : i64
}

func.func @reduced_from() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xf32>  // expect: leak warning
  %p = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%p) -> index {
    scf.reduce(%c0 : index) {
    ^bb0(%x: index, %y: index):
      scf.reduce.return %x : index
    }
  }
  return %r : index
}

func.func @stays_here() -> f64 {
  %a = memref.alloc() : memref<4xf32>  // expect: leak
  %n = arith.constant 1 : i64
  %f = arith.bitcast %n : i64 to f64
  return %f : f64
}
