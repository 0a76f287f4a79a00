!M = memref<8xf32>

func.func @leaks() {
  %a = memref.alloc() : !M  // expect: leak ""
  return
}

func.func @frees_through_views() {
  %a = memref.alloc() : !M
  %half = memref.subview %a[4] [4] [1] : !M to memref<4xf32, strided<[1], offset: 4>>
  %any = memref.cast %half : memref<4xf32, strided<[1], offset: 4>> to memref<*xf32>
  memref.dealloc %any : memref<*xf32>
  return
}

func.func @touches_after_free() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  %square = memref.expand_shape %a [[0, 1]] output_shape [2, 4] : !M into memref<2x4xf32>
  memref.dealloc %a : !M
  %size = memref.dim %a, %c0 : !M
  %x = memref.load %square[%c0, %c1] : memref<2x4xf32>  // expect: use-after-free
  memref.dealloc %a : !M  // expect: double-free
  return %size : index
}

func.func @returns_freed() -> !M {
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  return %a : !M  // expect: use-after-free
}

func.func @realloc_takes_over() {
  %a = memref.alloc() : !M
  %b = memref.realloc %a : !M to memref<16xf32>  // expect: leak
  return
}

func.func @clone_allocates(%in: !M) -> !M {
  %kept = bufferization.clone %in : !M to !M
  %lost = bufferization.clone %in : !M to !M  // expect: leak
  return %kept : !M
}

memref.global @table : !M
func.func @frees_what_is_not_on_the_heap(%c: i1) {
  %stack = memref.alloca() : !M
  %heap = memref.alloc() : !M  // expect: leak "when %c is true"
  %global = memref.get_global @table : !M
  %either = arith.select %c, %stack, %heap : !M
  memref.dealloc %either : !M  // expect: invalid-free "when %c is true"
  memref.dealloc %global : !M  // expect: invalid-free
  return
}

func.func @pairs_allocators() {
  %host = memref.alloc() : !M
  %device = gpu.alloc () : !M
  %shared = memref.alloc() : memref<8xf32, #gpu.address_space<workgroup>>
  gpu.dealloc %host : !M  // expect: mismatched-free
  memref.dealloc %device : !M  // expect: mismatched-free
  return
}
