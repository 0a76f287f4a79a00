// The trips of each kind of loop, and the guards that narrow them.

#rest = affine_map<(i)[n] -> (4, n - i)>
#fits = affine_set<(i)[n] : (n - i - 2 >= 0)>

func.func @tiles(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloca(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %size = affine.min #rest(%i)[%n]
    scf.for %j = %c0 to %size step %c1 {
      %k = arith.addi %i, %j : index
      memref.store %x, %a[%k] : memref<?xf32>
    }
    scf.for %j = %c0 to %c4 step %c1 {
      %k = arith.addi %i, %j : index
      memref.store %x, %a[%k] : memref<?xf32>  // expect: out-of-bounds warning "when %n is 1, on the first trip of the loop at line 11 and the last trip of the loop at line 17"
      %is_inside = arith.cmpi ult, %k, %n : index
      scf.if %is_inside {
        memref.store %x, %a[%k] : memref<?xf32>
      }
    }
  }
  return
}

func.func @asserted_multiple(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloca(%n) : memref<?xf32>
  %rest = arith.remsi %n, %c4 : index
  %is_multiple = arith.cmpi eq, %rest, %c0 : index
  cf.assert %is_multiple, "whole tiles only"
  scf.for %i = %c0 to %n step %c4 {
    %k = arith.addi %i, %c3 : index
    memref.store %x, %a[%k] : memref<?xf32>
  }
  return
}

func.func @affine_guard(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.if #fits(%i)[%n] {
      affine.store %x, %a[%i + 1] : memref<?xf32>
    } else {
      affine.store %x, %a[%i + 1] : memref<?xf32>  // expect: out-of-bounds
    }
  }
  return
}

// As an unsigned number, -1 is below no size.
func.func @unsigned_guard(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %before = arith.subi %i, %c1 : index
    %unsigned = arith.cmpi ult, %before, %n : index
    scf.if %unsigned {
      memref.store %x, %a[%before] : memref<?xf32>
    }
    %signed = arith.cmpi slt, %before, %n : index
    scf.if %signed {
      memref.store %x, %a[%before] : memref<?xf32>  // expect: out-of-bounds
    }
  }
  return
}

func.func @parallel(%a: memref<4x6xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%c4, %c6) step (%c1, %c1) {
    memref.store %x, %a[%i, %j] : memref<4x6xf32>  // expect: data-race warning
    memref.store %x, %a[%j, %i] : memref<4x6xf32>  // expect: out-of-bounds, data-race warning
  }
  scf.forall (%i, %j) in (4, 6) {
    memref.store %x, %a[%i, %j] : memref<4x6xf32>  // expect: data-race warning
    memref.store %x, %a[%j, %i] : memref<4x6xf32>  // expect: out-of-bounds, data-race warning
  }
  affine.parallel (%i, %j) = (0, 0) to (4, 6) {
    affine.store %x, %a[%i, %j] : memref<4x6xf32>  // expect: data-race warning
    affine.store %x, %a[%j, %i] : memref<4x6xf32>  // expect: out-of-bounds, data-race warning
  }
  return
}

func.func @carried_index(%a: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %end = scf.for %i = %c0 to %c4 step %c1 iter_args(%at = %c0) -> index {
    memref.store %x, %a[%at] : memref<8xf32>
    %next = arith.addi %at, %c2 : index
    scf.yield %next : index
  }
  memref.store %x, %a[%end] : memref<8xf32>  // expect: out-of-bounds
  return
}

func.func @while(%a: memref<8xf32>, %b: memref<9xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %end = scf.while (%i = %c0) : (index) -> index {
    %more = arith.cmpi sle, %i, %c8 : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    memref.store %x, %a[%i] : memref<8xf32>  // expect: out-of-bounds
    memref.store %x, %b[%i] : memref<9xf32>
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return
}

func.func @blocks(%a: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  cf.br ^head(%c0 : index)
^head(%i: index):
  %more = arith.cmpi slt, %i, %c8 : index
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %c1 : index
  memref.store %x, %a[%i] : memref<8xf32>
  memref.store %x, %a[%next] : memref<8xf32>  // expect: out-of-bounds
  cf.br ^head(%next : index)
^done:
  memref.store %x, %a[%i] : memref<8xf32>  // expect: out-of-bounds
  return
}

func.func @threads(%a: memref<100xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %c100 = arith.constant 100 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %thread = gpu.thread_id x
    %first = arith.muli %bx, %sx : index
    %i = arith.addi %first, %thread : index
    memref.store %x, %a[%i] : memref<100xf32>  // expect: out-of-bounds
    %is_inside = arith.cmpi slt, %i, %c100 : index
    scf.if %is_inside {
      memref.store %x, %a[%i] : memref<100xf32>
    }
    gpu.terminator
  }
  return
}

func.func @delinearized(%a: memref<4x6xf32>, %flat: memref<24xf32>, %x: f32) {
  affine.for %k = 0 to 24 {
    %i, %j = affine.delinearize_index %k into (4, 6) : index, index
    memref.store %x, %a[%i, %j] : memref<4x6xf32>
    memref.store %x, %a[%j, %i] : memref<4x6xf32>  // expect: out-of-bounds
    %same = affine.linearize_index [%i, %j] by (4, 6) : index
    memref.store %x, %flat[%same] : memref<24xf32>
    %wider = affine.linearize_index [%i, %j] by (4, 7) : index
    memref.store %x, %flat[%wider] : memref<24xf32>  // expect: out-of-bounds
  }
  return
}

func.func @a_guard_that_repeats_the_loops_test(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %is_inside = arith.cmpi slt, %i, %n : index
    scf.if %is_inside {
      memref.store %x, %a[%next] : memref<?xf32>  // expect: out-of-bounds
    } else {
      memref.store %x, %a[%next] : memref<?xf32>
    }
  }
  return
}

func.func @doubling(%x: f32) {
  %m = memref.alloca() : memref<15xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.while (%s = %c1) : (index) -> index {
    %go = arith.cmpi ule, %s, %c16 : index
    scf.condition(%go) %s : index
  } do {
  ^bb0(%s: index):
    memref.store %x, %m[%s] : memref<15xf32>  // expect: out-of-bounds
    %n = arith.shli %s, %c1 : index
    scf.yield %n : index
  }
  return
}
