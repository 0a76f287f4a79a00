// Each frees its buffer on the first trip, or before the loop if the bound is zero.
!M = memref<4xf32>

func.func private @free_within(%a: !M, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_empty = arith.cmpi eq, %n, %c0 : index
  bufferization.dealloc (%a : !M) if (%is_empty)
  scf.for %i = %c0 to %n step %c1 {
    %is_first = arith.cmpi eq, %i, %c0 : index
    bufferization.dealloc (%a : !M) if (%is_first)
  }
  return
}

func.func @an_input_is_a_size(%n: index) {
  %a = memref.alloc() : !M
  func.call @free_within(%a, %n) : (!M, index) -> ()
  return
}

func.func @a_difference_is_not(%n: index, %m: index) {
  %a = memref.alloc() : !M  // expect: leak
  %rest = arith.subi %n, %m : index
  func.call @free_within(%a, %rest) : (!M, index) -> ()
  return
}

func.func @nor_is_a_negative_constant() {
  %none = arith.constant -1 : index
  %a = memref.alloc() : !M  // expect: leak
  func.call @free_within(%a, %none) : (!M, index) -> ()
  return
}

func.func @nor_an_input_that_is_tested_for_one(%n: index, %b: !M) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %a = memref.alloc() : !M  // expect: leak
  %next = arith.addi %n, %c1 : index
  %is_count = arith.cmpi ne, %next, %c0 : index
  scf.if %is_count {
    scf.for %i = %c0 to %n step %c1 {
      %scratch = memref.alloc() : !M
      memref.dealloc %scratch : !M
    }
    memref.dealloc %a : !M
  }
  return
}
