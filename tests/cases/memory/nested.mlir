!M = memref<8xf32>
!Slot = memref<memref<8xf32>>
!Outer = memref<memref<memref<8xf32>>>

func.func @two_deep() {
  %outer = memref.alloca() : !Outer
  %slot = memref.alloc() : !Slot
  %a = memref.alloc() : !M
  memref.store %slot, %outer[] : !Outer
  memref.store %a, %slot[] : !Slot
  %found = memref.load %outer[] : !Outer
  %inner = memref.load %found[] : !Slot
  memref.dealloc %inner : !M
  memref.dealloc %found : !Slot
  return
}

func.func @container_freed_first() {
  %slot = memref.alloc() : !Slot
  %a = memref.alloc() : !M
  memref.store %a, %slot[] : !Slot
  memref.dealloc %slot : !Slot
  %inner = memref.load %slot[] : !Slot  // expect: use-after-free
  memref.dealloc %inner : !M
  return
}

func.func @overwritten(%c: i1) {
  %slot = memref.alloca() : !Slot
  %a = memref.alloc() : !M  // expect: leak "when %c is true"
  memref.store %a, %slot[] : !Slot
  scf.if %c {
    %b = memref.alloc() : !M
    memref.store %b, %slot[] : !Slot
  }
  %last = memref.load %slot[] : !Slot
  memref.dealloc %last : !M
  return
}

func.func @replaced_on_each_trip(%n: index) {
  %slot = memref.alloca() : !Slot
  %a = memref.alloc() : !M
  memref.store %a, %slot[] : !Slot
  affine.for %i = 0 to %n {
    %old = memref.load %slot[] : !Slot
    memref.dealloc %old : !M
    %new = memref.alloc() : !M
    memref.store %new, %slot[] : !Slot
  }
  %last = memref.load %slot[] : !Slot
  memref.dealloc %last : !M
  return
}

func.func @freed_on_each_trip(%n: index) {
  %slot = memref.alloca() : !Slot
  %a = memref.alloc() : !M  // expect: leak
  memref.store %a, %slot[] : !Slot
  affine.for %i = 0 to %n {
    %old = memref.load %slot[] : !Slot
    memref.dealloc %old : !M  // expect: double-free
  }
  return
}

func.func @copied_container() {
  %slot = memref.alloca() : !Slot
  %copy = memref.alloca() : !Slot
  %a = memref.alloc() : !M
  memref.store %a, %slot[] : !Slot
  memref.copy %slot, %copy : !Slot to !Slot
  %same = memref.load %copy[] : !Slot
  memref.dealloc %same : !M
  memref.dealloc %a : !M  // expect: double-free
  return
}

func.func @either_slot(%c: i1) {
  %left = memref.alloca() : !Slot
  %right = memref.alloca() : !Slot
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak "when %c is true"
  memref.store %a, %left[] : !Slot
  memref.store %b, %right[] : !Slot
  %slot = arith.select %c, %left, %right : !Slot
  %chosen = memref.load %slot[] : !Slot
  memref.dealloc %chosen : !M
  memref.dealloc %a : !M  // expect: double-free "when %c is true"
  return
}

func.func @stored_in_either_slot(%c: i1) {
  %left = memref.alloca() : !Slot
  %right = memref.alloca() : !Slot
  %a = memref.alloc() : !M  // expect: leak "when %c is true"
  memref.store %a, %left[] : !Slot
  %slot = arith.select %c, %left, %right : !Slot
  %b = memref.alloc() : !M  // expect: leak "when %c is false"
  memref.store %b, %slot[] : !Slot
  %found = memref.load %left[] : !Slot
  memref.dealloc %found : !M
  return
}
