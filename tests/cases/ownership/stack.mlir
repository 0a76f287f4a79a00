!M = memref<8xf32>
func.func private @use(!M)

func.func @returns_stack(%c: i1) -> !M {
  %stack = memref.alloca() : !M
  %m = scf.if %c -> !M {
    scf.yield %stack : !M
  } else {
    %heap = memref.alloc() : !M
    scf.yield %heap : !M
  }
  return %m : !M  // expect: stack-escape "when %c is true"
}

func.func @leaves_a_scope(%c: i1) {
  %m = memref.alloca_scope -> !M {
    %inner = memref.alloca() : !M
    memref.alloca_scope.return %inner : !M  // expect: stack-escape
  }
  func.call @use(%m) : (!M) -> ()
  return
}

func.func @leaves_a_region_that_is_no_scope() {
  %m = scf.execute_region -> !M {
    %inner = memref.alloca() : !M
    scf.yield %inner : !M
  }
  func.call @use(%m) : (!M) -> ()
  return
}

func.func @outlives_its_scope_in_memory() {
  %slot = memref.alloca() : memref<memref<8xf32>>
  memref.alloca_scope {
    %inner = memref.alloca() : !M
    memref.store %inner, %slot[] : memref<memref<8xf32>>
  }
  %m = memref.load %slot[] : memref<memref<8xf32>>
  func.call @use(%m) : (!M) -> ()  // expect: stack-escape
  return
}

func.func @grows(%n: index) {
  affine.for %i = 0 to %n {
    %each_trip = memref.alloca() : !M  // expect: stack-growth
    memref.alloca_scope {
      %released = memref.alloca() : !M
    }
  }
  scf.forall (%i) in (%n) {
    %each_thread = memref.alloca() : !M
  }
  return
}
