// One finding stands for an op, and names one of the buffers that it harms.
!M = memref<4xf32>

func.func private @drop_twice(%m: !M) {
  memref.dealloc %m : !M
  memref.dealloc %m : !M
  return
}

func.func @two_callers() {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // open: unconfirmed-conditions
  %c = memref.alloc() : !M
  func.call @drop_twice(%a) : (!M) -> ()
  func.call @drop_twice(%b) : (!M) -> ()
  memref.dealloc %c : !M
  return
}

func.func @either(%p: i1) {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // open: unconfirmed-conditions
  memref.dealloc %a : !M
  memref.dealloc %b : !M
  %one = arith.select %p, %a, %b : !M
  memref.dealloc %one : !M
  return
}
