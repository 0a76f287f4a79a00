!M = memref<8xf32>

func.func @correlated(%c: i1, %in: !M) {
  %m = scf.if %c -> !M {
    %a = memref.alloc() : !M
    scf.yield %a : !M
  } else {
    scf.yield %in : !M
  }
  scf.if %c {
    memref.dealloc %m : !M
  }
  return
}

func.func @uncorrelated(%c: i1, %d: i1) {
  %a = memref.alloc() : !M  // expect: leak "when %c is false and %d is false"
  scf.if %c {
    memref.dealloc %a : !M
  }
  scf.if %d {
    memref.dealloc %a : !M  // expect: double-free "when %c is true and %d is true"
  }
  return
}

func.func @opposite_comparisons(%x: index, %y: index, %f: f32, %g: f32) {
  %a = memref.alloc() : !M
  %less = arith.cmpi slt, %x, %y : index
  %not_less = arith.cmpi sle, %y, %x : index
  scf.if %less {
    memref.dealloc %a : !M
  }
  scf.if %not_less {
    memref.dealloc %a : !M
  }
  %b = memref.alloc() : !M
  %first = arith.cmpf olt, %f, %g : f32
  %again = arith.cmpf olt, %f, %g : f32
  scf.if %first {
    memref.dealloc %b : !M
  }
  scf.if %again {
  } else {
    memref.dealloc %b : !M
  }
  return
}

func.func @switches(%n: index) {
  %a = memref.alloc() : !M  // expect: leak "when %n is 5"
  scf.index_switch %n
  case 2 {
    memref.dealloc %a : !M
    scf.yield
  }
  case 5 {
    scf.yield
  }
  default {
    scf.yield
  }
  %i = arith.index_cast %n : index to i32
  cf.switch %i : i32, [default: ^free, 2: ^done, 5: ^done]
^free:
  memref.dealloc %a : !M
  cf.br ^done
^done:
  return
}

func.func @flag_as_an_integer(%c: i1) {
  %a = memref.alloc() : !M
  scf.if %c {
    memref.dealloc %a : !M
  }
  %i = arith.extui %c : i1 to i32
  cf.switch %i : i32, [default: ^done, 0: ^free]
^free:
  memref.dealloc %a : !M
  cf.br ^done
^done:
  return
}

#positive = affine_set<()[s0] : (s0 - 1 >= 0)>
func.func @same_affine_condition(%n: index) {
  %a = memref.alloc() : !M
  affine.if #positive()[%n] {
    memref.dealloc %a : !M
  }
  affine.if #positive()[%n] {
  } else {
    memref.dealloc %a : !M
  }
  return
}

func.func @frees_the_other_by_pointer(%c: i1) {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  %chosen = arith.select %c, %a, %b : !M
  %p = memref.extract_aligned_pointer_as_index %chosen : !M -> index
  %q = memref.extract_aligned_pointer_as_index %a : !M -> index
  %is_a = arith.cmpi eq, %p, %q : index
  %other = arith.select %is_a, %b, %a : !M
  memref.dealloc %other : !M
  memref.dealloc %chosen : !M
  return
}

func.func @blocks_out_of_order(%c: i1) {
  cf.br ^first
^last:
  memref.dealloc %view : !M
  return
^first:
  %a = memref.alloc() : !M
  %view = memref.cast %a : !M to !M
  cf.assert %c, "a path goes on"
  cf.br ^last
}
