// Only what comes from outside is an input. A fault that hangs on any other unknown number is a warning.
!M = memref<4xf32>

func.func @written_by_an_op(%outside: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %own = memref.alloca() : memref<4xi32>
  linalg.map outs(%own : memref<4xi32>) (%old: i32) { linalg.yield %one : i32 }
  %a = memref.alloc() : !M  // expect: leak warning
  %b = memref.alloc() : !M  // expect: leak
  %filled = memref.load %own[%c0] : memref<4xi32>
  %is_one = arith.cmpi eq, %filled, %one : i32
  scf.if %is_one {
    memref.dealloc %a : !M
  }
  %given = memref.load %outside[%c0] : memref<4xi32>
  %may_be_one = arith.cmpi eq, %given, %one : i32
  scf.if %may_be_one {
    memref.dealloc %b : !M
  }
  return
}

func.func @picked_from_a_vector(%outside: vector<4xi1>) {
  %all = arith.constant dense<true> : vector<4xi1>
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %fixed = vector.extract %all[1] : i1 from vector<4xi1>
  scf.if %fixed {
    memref.dealloc %a : !M
  }
  %given = vector.extract %outside[1] : i1 from vector<4xi1>
  scf.if %given {
    memref.dealloc %b : !M
  }
  return
}

func.func @not_evaluated(%x: f32, %y: f32, %z: f32) {
  %zero = arith.constant 0.0 : f32
  %a = memref.alloc() : !M  // expect: leak warning
  %b = memref.alloc() : !M  // expect: leak
  %magnitude = math.absf %x : f32
  %always = arith.cmpf uge, %magnitude, %zero : f32
  scf.if %always {
    memref.dealloc %a : !M
  }
  %sum = arith.addf %y, %z : f32
  %sometimes = arith.cmpf uge, %sum, %zero : f32
  scf.if %sometimes {
    memref.dealloc %b : !M
  }
  return
}

// An assertion is taken to hold, on whatever data.
func.func @asserted(%x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %a = memref.alloc() : !M  // expect: leak ""
  %b = memref.alloc() : !M
  linalg.fill ins(%x : f32) outs(%a : !M)
  %filled = memref.load %a[%c0] : !M
  %is_same = arith.cmpf oeq, %filled, %x : f32
  cf.assert %is_same, "filled"
  %root = math.sqrt %x : f32
  %is_smaller = arith.cmpf ule, %root, %x : f32
  cf.cond_br %is_smaller, ^go_on, ^fail
^go_on:
  memref.dealloc %b : !M
  memref.dealloc %b : !M  // expect: double-free
  return
^fail:
  call @abort() : () -> ()
  llvm.unreachable
}

func.func private @abort()

func.func @carried_to_the_next_trip(%n: index) {
  %false = arith.constant false
  %none = arith.constant dense<false> : vector<4xi1>
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  %last = affine.for %i = 0 to %n iter_args(%before = %false) -> i1 {
    scf.if %before {
      memref.dealloc %a : !M  // expect: double-free warning
    }
    %now = vector.reduction <or>, %none : vector<4xi1> into i1
    affine.yield %now : i1
  }
  return
}

func.func @a_loop_that_starts_with_a_guess(%n: index, %p: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cell = memref.alloca() : memref<1xindex>
  linalg.map outs(%cell : memref<1xindex>) (%old: index) { linalg.yield %c1 : index }
  scf.for %i = %c0 to %n step %c1 {
    %held = memref.load %cell[%c0] : memref<1xindex>
    scf.if %p {
      %always = arith.cmpi sge, %held, %c1 : index
      %a = memref.alloc() : !M  // expect: leak warning
      bufferization.dealloc (%a : !M) if (%always)
    } else {
      memref.store %i, %cell[%c0] : memref<1xindex>
    }
  }
  return
}

func.func private @release(%m: !M) {
  memref.dealloc %m : !M  // expect: double-free warning
  return
}

func.func @a_call_in_a_loop_after_a_guess(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %no = arith.constant false
  %cell = memref.alloca() : memref<1xi1>
  linalg.map outs(%cell : memref<1xi1>) (%any: i1) { linalg.yield %no : i1 }
  %never = memref.load %cell[%c0] : memref<1xi1>
  %a = memref.alloc() : !M
  bufferization.dealloc (%a : !M) if (%never)
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %a) -> !M {
    func.call @release(%old) : (!M) -> ()
    %new = memref.alloc() : !M
    scf.yield %new : !M
  }
  memref.dealloc %last : !M  // expect: double-free warning
  return
}

func.func @one_warning_for_many_uses(%x: f32) {
  %root = math.sqrt %x : f32
  %zero = arith.constant 0.0 : f32
  %never = arith.cmpf olt, %root, %zero : f32
  %a = memref.alloca() : memref<f32>
  %b = memref.alloc() : memref<f32>
  memref.store %x, %b[] : memref<f32>
  scf.if %never {
    memref.dealloc %b : memref<f32>
    memref.copy %b, %a : memref<f32> to memref<f32>  // expect: use-after-free warning
    memref.copy %b, %a : memref<f32> to memref<f32>
    memref.copy %b, %a : memref<f32> to memref<f32>
    memref.copy %b, %a : memref<f32> to memref<f32>
    memref.copy %b, %a : memref<f32> to memref<f32>
  } else {
    memref.dealloc %b : memref<f32>
  }
  return
}

// An input that ends the process on the other way does not make the guess certain.
func.func @the_other_way_may_stop(%x: f32, %goes_on: i1) {
  %root = math.sqrt %x : f32
  %zero = arith.constant 0.0 : f32
  %never = arith.cmpf olt, %root, %zero : f32
  %a = memref.alloc() : !M  // expect: leak warning
  cf.cond_br %never, ^end, ^usual
^usual:
  cf.assert %goes_on, "stop"
  memref.dealloc %a : !M
  cf.br ^end
^end:
  return
}

func.func @reduced(%given: vector<4xi1>, %p: i1) {
  %true = arith.constant true
  %not_p = arith.xori %p, %true : i1
  %own = vector.broadcast %p : i1 to vector<4xi1>
  %same = vector.reduction <or>, %own : vector<4xi1> into i1
  %always = arith.ori %same, %not_p : i1
  %sometimes = vector.reduction <or>, %given : vector<4xi1> into i1
  %a = memref.alloc() : !M  // expect: leak warning
  %b = memref.alloc() : !M  // expect: leak
  bufferization.dealloc (%a, %b : !M, !M) if (%always, %sometimes)
  return
}
