!M = memref<8xf32>
!Slot = memref<memref<8xf32>>

func.func private @produce(%out: !Slot) {
  %a = memref.alloc() : !M
  memref.store %a, %out[] : !Slot
  return
}

func.func private @produce_if(%c: i1, %out: !Slot, %done: memref<i1>) {
  scf.if %c {
    func.call @produce(%out) : (!Slot) -> ()
  }
  memref.store %c, %done[] : memref<i1>
  return
}

func.func @frees_the_product() {
  %slot = memref.alloca() : !Slot
  call @produce(%slot) : (!Slot) -> ()
  %a = memref.load %slot[] : !Slot
  memref.dealloc %a : !M
  return
}

func.func @drops_the_product() {
  %slot = memref.alloca() : !Slot
  call @produce(%slot) : (!Slot) -> ()  // expect: leak
  return
}

func.func @heeds_the_flag(%c: i1) {
  %slot = memref.alloca() : !Slot
  %done = memref.alloca() : memref<i1>
  call @produce_if(%c, %slot, %done) : (i1, !Slot, memref<i1>) -> ()
  %has = memref.load %done[] : memref<i1>
  scf.if %has {
    %a = memref.load %slot[] : !Slot
    memref.dealloc %a : !M
  }
  return
}

func.func @heeds_another_flag(%c: i1, %d: i1) {
  %slot = memref.alloca() : !Slot
  %done = memref.alloca() : memref<i1>
  call @produce_if(%c, %slot, %done) : (i1, !Slot, memref<i1>) -> ()  // expect: leak "when %c is true and %d is false"
  %has = memref.load %done[] : memref<i1>
  %both = arith.andi %has, %d : i1
  scf.if %both {
    %a = memref.load %slot[] : !Slot
    memref.dealloc %a : !M
  }
  return
}
