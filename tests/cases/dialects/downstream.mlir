!M = memref<8xf32>

func.func @air(%n: index) {
  %token, %a = air.execute -> (!M) {
    %new = memref.alloc() : !M
    air.execute_terminator %new : !M
  }
  air.herd @h tile (%x, %y) in (%w=%n, %h=%n) args(%inner=%a) : !M {
    memref.dealloc %inner : !M
  }
  air.dma_memcpy_nd (%a[] [] [], %a[] [] []) : (!M, !M)  // expect: use-after-free
  return
}

func.func @iree() {
  %binding = hal.interface.binding.subspan layout(#layout) binding(0) : !M
  %shared = memref.alloc() : memref<8xf32, #gpu.address_space<workgroup>>
  return
}

func.func @others() {
  %a = hexagonmem.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  "lmhlo.abs"(%a, %b) : (!M, !M) -> ()
  memref.dealloc %a : !M  // expect: mismatched-free
  %constant = "krnl.global"() {name = "k", shape = [8]} : () -> !M
  memref.dealloc %constant : !M  // expect: invalid-free
  return
}
