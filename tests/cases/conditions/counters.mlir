// These loops change nothing, so that one arbitrary trip of each is looked at.
!M = memref<f32>

func.func @regions(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c2) {
    %beyond = arith.cmpi sge, %i, %n : index
    %odd = arith.cmpi eq, %j, %c1 : index
    %never = arith.ori %beyond, %odd : i1
    scf.if %never {
      memref.store %x, %a[] : !M
    }
    %later = arith.cmpi eq, %j, %c2 : index
    scf.if %later {
      memref.store %x, %a[] : !M  // expect: use-after-free, data-race warning
    }
  }
  return
}

func.func @triangles(%x: f32) {
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  affine.for %i = 0 to 1 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      memref.store %x, %a[] : !M
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      memref.store %x, %a[] : !M  // expect: use-after-free
    }
  }
  return
}

func.func @blocks(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %c4 : index
  cf.cond_br %more, ^trip, ^end
^trip:
  %beyond = arith.cmpi sgt, %i, %c3 : index
  scf.if %beyond {
    memref.store %x, %a[] : !M
  }
  %last = arith.cmpi eq, %i, %c3 : index
  scf.if %last {
    memref.store %x, %a[] : !M  // expect: use-after-free
  }
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next : index)
^end:
  return
}

func.func @sum_that_is_left_out() {
  %one = arith.constant 1.0 : f32
  %a = memref.alloc() : !M  // expect: leak warning
  %sum = affine.for %i = 0 to 3 iter_args(%before = %one) -> f32 {
    %after = arith.addf %before, %one : f32
    affine.yield %after : f32
  }
  %grew = arith.cmpf ogt, %sum, %one : f32
  scf.if %grew {
    memref.dealloc %a : !M
  }
  return
}

// As in a counted loop, the bound is taken to be a size.
func.func @bound_of_a_loop_of_blocks(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %n_is_zero = arith.cmpi eq, %n, %c0 : index
  scf.if %n_is_zero {
    memref.dealloc %a : !M
  }
  %m_is_zero = arith.cmpi eq, %m, %c0 : index
  %m_is_positive = arith.cmpi sgt, %m, %c0 : index
  %m_is_size = arith.ori %m_is_zero, %m_is_positive : i1
  scf.if %m_is_size {
    memref.dealloc %b : !M
  }
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^trip, ^end
^trip:
  %is_first = arith.cmpi eq, %i, %c0 : index
  scf.if %is_first {
    memref.dealloc %a : !M
  }
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next : index)
^end:
  return
}
