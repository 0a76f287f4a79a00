!M = memref<4xf32>

func.func @poison(%p: i1) {
  %none = ub.poison : !M
  %a = scf.if %p -> !M {
    %new = memref.alloc() : !M
    scf.yield %new : !M
  } else {
    scf.yield %none : !M
  }
  scf.if %p {
    memref.dealloc %a : !M
  } else {
    memref.dealloc %a : !M  // expect: invalid-free "when %p is false"
  }
  return
}

func.func @trap_ends_the_process(%p: i1) {
  %a = memref.alloc() : !M
  scf.if %p {
    llvm.intr.trap
  } else {
    memref.dealloc %a : !M
  }
  return
}
