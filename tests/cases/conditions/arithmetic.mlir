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
