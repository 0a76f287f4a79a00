!M = memref<8xf32>
!Slot = memref<memref<8xf32>>

func.func private @renew(%times: index, %slot: !Slot) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %again = arith.cmpi sgt, %times, %c0 : index
  scf.if %again {
    %old = memref.load %slot[] : !Slot
    memref.dealloc %old : !M
    %new = memref.alloc() : !M
    memref.store %new, %slot[] : !Slot
    %left = arith.subi %times, %c1 : index
    func.call @renew(%left, %slot) : (index, !Slot) -> ()
  }
  return
}

func.func @frees_the_last(%n: index) {
  %slot = memref.alloca() : !Slot
  %a = memref.alloc() : !M
  memref.store %a, %slot[] : !Slot
  call @renew(%n, %slot) : (index, !Slot) -> ()
  %last = memref.load %slot[] : !Slot
  memref.dealloc %last : !M
  return
}

func.func @frees_the_first(%n: index) {
  %slot = memref.alloca() : !Slot
  %a = memref.alloc() : !M
  memref.store %a, %slot[] : !Slot
  call @renew(%n, %slot) : (index, !Slot) -> ()  // expect: leak
  memref.dealloc %a : !M  // expect: double-free
  return
}
