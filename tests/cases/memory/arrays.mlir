!M = memref<8xf32>
!Three = memref<3xmemref<8xf32>>
!Many = memref<?xmemref<8xf32>>

func.func @short_array_with_one_left() {
  %rows = memref.alloca() : !Three
  affine.for %i = 0 to 3 {
    %row = memref.alloc() : !M  // expect: leak
    memref.store %row, %rows[%i] : !Three
  }
  affine.for %i = 1 to 3 {
    %row = memref.load %rows[%i] : !Three
    memref.dealloc %row : !M
  }
  return
}

func.func @short_array_freed_by_a_while_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %rows = memref.alloca() : !Three
  affine.for %i = 0 to 3 {
    %row = memref.alloc() : !M
    memref.store %row, %rows[%i] : !Three
  }
  %end = scf.while (%i = %c0) : (index) -> index {
    %more = arith.cmpi slt, %i, %c3 : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %row = memref.load %rows[%i] : !Three
    memref.dealloc %row : !M
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %first = memref.load %rows[%c0] : !Three
  memref.dealloc %first : !M  // expect: double-free
  return
}

// Which elements are freed is not followed, and so nothing is claimed.
func.func @other_ranges(%n: index, %m: index) {
  %rows = memref.alloc(%n) : !Many
  affine.for %i = 0 to %n {
    %row = memref.alloc() : !M
    memref.store %row, %rows[%i] : !Many
  }
  affine.for %i = 0 to %m {
    %row = memref.load %rows[%i] : !Many
    memref.dealloc %row : !M
  }
  affine.for %i = %m to %n {
    %row = memref.load %rows[%i] : !Many
    memref.dealloc %row : !M
  }
  memref.dealloc %rows : !Many
  return
}

func.func @freed_twice_though_stored_away(%rows: !Many, %i: index) {
  %row = memref.alloc() : !M
  memref.store %row, %rows[%i] : !Many
  memref.dealloc %row : !M
  memref.dealloc %row : !M  // expect: double-free
  return
}
