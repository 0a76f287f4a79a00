// options: before-deallocation

func.func @each_refusal_is_reported(%n: index, %c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.realloc %a : memref<4xf32> to memref<8xf32>  // expect: dealloc-precondition
  "my.op"(%n) : (index) -> ()  // expect: dealloc-precondition
  memref.dealloc %b : memref<8xf32>  // expect: dealloc-precondition
  %d = memref.alloc() : memref<4xf32>
  bufferization.dealloc (%d : memref<4xf32>) if (%c)  // expect: dealloc-precondition
  return
}

func.func @loop_of_blocks(%c: i1) {
  cf.br ^head
^head:
  cf.cond_br %c, ^head, ^exit  // expect: dealloc-precondition
^exit:
  return
}

func.func @switch(%i: i32) {
  cf.switch %i : i32, [default: ^one, 0: ^other]  // expect: dealloc-precondition
^one:
  return
^other:
  return
}

func.func @region_with_a_buffer_result() {
  %0 = "test.one_region_with_recursive_memory_effects"() ({  // expect: dealloc-precondition
    %a = memref.alloc() : memref<4xf32>
    "test.return"(%a) : (memref<4xf32>) -> ()
  }) : () -> memref<4xf32>
  return
}

func.func @manual_memory_is_not_mended() {
  %a = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>  // expect: leak
  return
}
