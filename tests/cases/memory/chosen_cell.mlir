// `-canonicalize` merges the blocks that use two cells of a list of flags, and passes on which cell it is.

func.func @bad(%c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %flags = memref.alloca() : memref<2xi1>
  memref.store %true, %flags[%c0] : memref<2xi1>
  memref.store %false, %flags[%c1] : memref<2xi1>
  %a = memref.alloc() : memref<4xf32>  // expect: leak
  cf.cond_br %c, ^load(%c0 : index), ^load(%c1 : index)
^load(%cell: index):
  %is_owned = memref.load %flags[%cell] : memref<2xi1>
  scf.if %is_owned {
    memref.dealloc %a : memref<4xf32>
  }
  return
}

func.func @good(%c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %flags = memref.alloca() : memref<2xi1>
  memref.store %true, %flags[%c0] : memref<2xi1>
  memref.store %true, %flags[%c1] : memref<2xi1>
  %a = memref.alloc() : memref<4xf32>
  cf.cond_br %c, ^load(%c0 : index), ^load(%c1 : index)
^load(%cell: index):
  %is_owned = memref.load %flags[%cell] : memref<2xi1>
  scf.if %is_owned {
    memref.dealloc %a : memref<4xf32>
  }
  return
}
