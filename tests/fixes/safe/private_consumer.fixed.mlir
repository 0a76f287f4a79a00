func.func private @use(memref<4xf32>)

func.func private @consume(%n: index, %input: memref<4xf32>) -> (i1) {
  %false = arith.constant false
  %true = arith.constant true
  %c0 = arith.constant 0 : index
  %is_empty = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %is_empty, ^give_up, ^work
^give_up:
  return %true : i1
^work:
  func.call @use(%input) : (memref<4xf32>) -> ()
  memref.dealloc %input : memref<4xf32>
  return %false : i1
}

func.func @entry(%n: index) {
  %a = memref.alloc() : memref<4xf32>
  %owns_a = call @consume(%n, %a) : (index, memref<4xf32>) -> (i1)
  scf.if %owns_a {
    memref.dealloc %a : memref<4xf32>
  }
  return
}
