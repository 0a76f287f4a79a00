!M = memref<8xf32>
!Fast = memref<8xf32, 2>

func.func @transfer_waited_for(%from: !M, %tag: memref<1xi32>, %i: index) {
  %to = memref.alloc() : !Fast
  memref.dma_start %from[%i], %to[%i], %i, %tag[%i] : !M, !Fast, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  memref.dealloc %to : !Fast
  return
}

func.func @another_tag_waited_for(%from: !M, %i: index) {
  %tag = memref.alloca() : memref<1xi32>
  %other = memref.alloca() : memref<1xi32>
  %to = memref.alloc() : !Fast
  %spare = memref.alloca() : !Fast
  affine.dma_start %from[0], %spare[0], %other[0], %i : !M, !Fast, memref<1xi32>
  affine.dma_start %from[0], %to[0], %tag[0], %i : !M, !Fast, memref<1xi32>  // expect: use-after-free
  affine.dma_wait %other[0], %i : memref<1xi32>
  memref.dealloc %to : !Fast
  affine.dma_wait %tag[0], %i : memref<1xi32>
  return
}

func.func private @exit(i32)
func.func private @report(i32)

func.func @goes_on(%failed: i1, %code: i32) {
  %a = memref.alloc() : !M  // expect: leak "when %failed is true"
  scf.if %failed {
    func.call @report(%code) : (i32) -> ()
  } else {
    memref.dealloc %a : !M
  }
  return
}

func.func @exits(%failed: i1, %code: i32) {
  %a = memref.alloc() : !M
  scf.if %failed {
    func.call @exit(%code) : (i32) -> ()
  } else {
    memref.dealloc %a : !M
  }
  return
}

func.func @asserts(%is_fine: i1) {
  %a = memref.alloc() : !M
  cf.assert %is_fine, "not fine"
  scf.if %is_fine {
    memref.dealloc %a : !M
  }
  return
}
