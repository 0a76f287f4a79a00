!M = memref<4xf32>
!Table = memref<?xmemref<4xf32>>
func.func private @use(!M)

func.func @used_through_a_table_after_its_free(%n: index, %i: index) {
  %table = memref.alloca(%n) : !Table
  %a = memref.alloc() : !M  // open: unfollowed-memory
  memref.store %a, %table[%i] : !Table
  memref.dealloc %a : !M
  %back = memref.load %table[%i] : !Table
  func.call @use(%back) : (!M) -> ()
  return
}

func.func @table_that_nobody_reads(%n: index, %i: index) {
  %table = memref.alloca(%n) : !Table
  %a = memref.alloc() : !M
  memref.store %a, %table[%i] : !Table
  memref.dealloc %a : !M
  return
}

func.func @stack_slot_left_in_a_table(%table: !Table, %i: index) {
  %slot = memref.alloca() : !M  // open: unfollowed-memory
  memref.store %slot, %table[%i] : !Table
  return
}

func.func @rows_of_a_long_table(%n: index) {
  %table = memref.alloc(%n) : !Table
  affine.for %i = 0 to %n {
    %row = memref.alloc() : !M  // open: unfollowed-memory
    memref.store %row, %table[%i] : !Table
  }
  affine.for %i = 0 to %n {
    %row = memref.load %table[%i] : !Table
    memref.dealloc %row : !M
  }
  memref.dealloc %table : !Table
  return
}
