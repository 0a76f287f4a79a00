!M = memref<8xf32>

func.func @twice_is_positive_if_once_is(%n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %twice = arith.muli %n, %c2 : index
  %large = arith.cmpi sgt, %twice, %c0 : index
  scf.if %large {
    memref.dealloc %a : !M
    memref.dealloc %b : !M
  }
  %rest = arith.cmpi sle, %n, %c0 : index
  scf.if %rest {
    memref.dealloc %a : !M
  }
  %negative = arith.cmpi slt, %n, %c0 : index
  scf.if %negative {
    memref.dealloc %b : !M
  }
  return
}

func.func @growth_does_not_wrap(%n: index) {
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  %more = arith.addi %n, %c1 : index
  %grows = arith.cmpi ult, %n, %more : index
  scf.if %grows {
    memref.dealloc %a : !M
  }
  return
}

func.func private @successor(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %next = arith.addi %n, %c1 : index
  return %next : index
}

func.func @result_of_a_call(%n: index) {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %next = call @successor(%n) : (index) -> index
  %above = arith.cmpi sgt, %next, %n : index
  scf.if %above {
    memref.dealloc %a : !M
  } else {
    memref.dealloc %b : !M
  }
  return
}

// Arithmetic on floats is not evaluated, and its result is no input either.
func.func @product_of_constants() {
  %two = arith.constant 2.0 : f32
  %a = memref.alloc() : !M  // expect: leak warning
  %four = arith.mulf %two, %two : f32
  %above = arith.cmpf ogt, %four, %two : f32
  scf.if %above {
    memref.dealloc %a : !M
  }
  return
}

func.func private @coin() -> i1
func.func private @may_drop(%m: !M) {
  %heads = call @coin() : () -> i1
  scf.if %heads {
    memref.dealloc %m : !M
  }
  return
}

func.func @up_to_the_callee() {
  %a = memref.alloc() : !M  // expect: leak "when the call at line 78 does not free it"
  call @may_drop(%a) : (!M) -> ()
  return
}

func.func @limits_of_a_type(%x: i8) {
  %greatest = arith.constant 127 : i8
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %always = arith.cmpi sle, %x, %greatest : i8
  scf.if %always {
    memref.dealloc %a : !M
  }
  %mostly = arith.cmpi slt, %x, %greatest : i8
  scf.if %mostly {
    memref.dealloc %b : !M
  }
  return
}

func.func @higher_limit_first(%n: index) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %a = memref.alloc() : !M  // expect: leak
  %large = arith.cmpi sgt, %n, %c5 : index
  scf.if %large {
    memref.dealloc %a : !M
  }
  %small = arith.cmpi sle, %n, %c2 : index
  scf.if %small {
    memref.dealloc %a : !M
  }
  return
}

func.func private @any() -> index
func.func private @drops_one_way_or_the_other(%m: !M) {
  %c0 = arith.constant 0 : index
  %n = call @any() : () -> index
  %twice = arith.addi %n, %n : index
  %large = arith.cmpi sgt, %twice, %c0 : index
  scf.if %large {
    memref.dealloc %m : !M
  }
  %rest = arith.cmpi sle, %n, %c0 : index
  scf.if %rest {
    memref.dealloc %m : !M
  }
  return
}

func.func @arithmetic_that_a_summary_hides() {
  %a = memref.alloc() : !M  // expect: leak warning
  call @drops_one_way_or_the_other(%a) : (!M) -> ()
  return
}

func.func @swapped_an_even_number_of_times() {
  %heap = memref.alloc() : !M
  %stack = memref.alloca() : !M
  %first, %second = affine.for %i = 0 to 100 iter_args(%x = %heap, %y = %stack) -> (!M, !M) {
    affine.yield %y, %x : !M, !M
  }
  memref.dealloc %first : !M
  return
}

func.func @swapped_an_odd_number_of_times() {
  %heap = memref.alloc() : !M  // expect: leak
  %stack = memref.alloca() : !M
  %first, %second = affine.for %i = 0 to 101 iter_args(%x = %heap, %y = %stack) -> (!M, !M) {
    affine.yield %y, %x : !M, !M
  }
  memref.dealloc %first : !M  // expect: invalid-free
  return
}
