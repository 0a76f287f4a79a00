!M = memref<?xf32>

func.func private @make(%n: index) -> !M {
  %a = memref.alloc(%n) : !M
  return %a : !M
}

func.func private @clear(%m: !M, %empty: !M) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %m, %c0 : !M
  affine.for %i = 0 to affine_map<(n) -> (n floordiv 8)>(%n) {
    memref.store %zero, %m[%i] : !M  // expect: use-after-free
  }
  %none = memref.dim %empty, %c0 : !M
  affine.for %i = 0 to affine_map<(n) -> (n floordiv 8)>(%none) {
    memref.store %zero, %empty[%i] : !M
  }
  return
}

func.func @sizes_of_results() {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %long = call @make(%c8) : (index) -> !M
  %short = call @make(%c7) : (index) -> !M
  memref.dealloc %long : !M
  memref.dealloc %short : !M
  call @clear(%long, %short) : (!M, !M) -> ()
  return
}

func.func @size_of_a_choice(%c: i1, %borrowed: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %chosen = scf.if %c -> !M {
    %a = memref.alloc(%c9) : !M
    scf.yield %a : !M
  } else {
    %cast = memref.cast %borrowed : memref<4xf32> to !M
    scf.yield %cast : !M
  }
  %size = memref.dim %chosen, %c0 : !M
  %is_own = arith.cmpi eq, %size, %c9 : index
  scf.if %is_own {
    memref.dealloc %chosen : !M
  }
  return
}

// -----

// A view is its buffer, but has a size of its own.
func.func @size_of_a_chosen_view(%c: i1, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  %a = memref.alloc(%c9) : memref<?xf32>  // expect: leak "when %c is true"
  %b = memref.alloc(%c9) : memref<?xf32>
  %part = memref.reinterpret_cast %a to offset: [0], sizes: [%c4], strides: [1] : memref<?xf32> to memref<?xf32>
  %chosen = arith.select %c, %part, %b : memref<?xf32>
  %size = memref.dim %chosen, %c0 : memref<?xf32>
  %is_whole = arith.cmpi eq, %size, %c9 : index
  scf.if %is_whole {
    memref.dealloc %a : memref<?xf32>
  }
  memref.dealloc %b : memref<?xf32>
  return
}
