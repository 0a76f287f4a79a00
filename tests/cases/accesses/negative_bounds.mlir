// A counter that starts at 0 never meets a negative bound.

func.func @tested_for_a_negative_bound(%m: memref<8xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_negative = arith.cmpi slt, %n, %c0 : index
  cf.cond_br %is_negative, ^head(%c0 : index), ^end
^head(%i: index):
  %goes_on = arith.cmpi ne, %i, %n : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  memref.store %i, %m[%i] : memref<8xindex>  // open: access
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^end:
  return
}

func.func @taken_for_a_size(%m: memref<8xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %is_small = arith.cmpi slt, %n, %c8 : index
  cf.cond_br %is_small, ^head(%c0 : index), ^end
^head(%i: index):
  %goes_on = arith.cmpi ne, %i, %n : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  memref.store %i, %m[%i] : memref<8xindex>
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^end:
  return
}

func.func @read_as_unsigned(%m: memref<8xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_negative = arith.cmpi slt, %n, %c0 : index
  cf.cond_br %is_negative, ^head(%c0 : index), ^end
^head(%i: index):
  %goes_on = arith.cmpi ult, %i, %n : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  memref.store %i, %m[%i] : memref<8xindex>  // open: access
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^end:
  return
}
