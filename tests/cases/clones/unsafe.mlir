func.func private @use(memref<4xf32>)

func.func private @release(%m: memref<4xf32>) {
  memref.dealloc %m : memref<4xf32>
  return
}

func.func @call_frees_the_source() {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: unsafe-clone-removal
  func.call @release(%a) : (memref<4xf32>) -> ()
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @call_frees_the_source_after_the_last_use() {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  func.call @release(%a) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @a_plain_free_on_the_way_keeps_the_clone() {
  %a = memref.alloc() : memref<4xf32>
  %other = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  func.call @release(%a) : (memref<4xf32>) -> ()
  memref.dealloc %other : memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @region_frees_the_source(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: unsafe-clone-removal "when %c is true"
  scf.if %c {
    memref.dealloc %a : memref<4xf32>
  }
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  scf.if %c {
  } else {
    func.call @release(%a) : (memref<4xf32>) -> ()
  }
  return
}

func.func @two_direct_frees_keep_the_clone(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  scf.if %c {
    memref.dealloc %a : memref<4xf32>
  } else {
    memref.dealloc %a : memref<4xf32>
  }
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @retaining_the_clone_will_spare_the_source(%own: i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: unsafe-clone-removal
  %kept = bufferization.dealloc (%a : memref<4xf32>) if (%true) retain (%b : memref<4xf32>)
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @a_layout_that_no_cast_reaches_keeps_the_clone() {
  %a = memref.alloc() : memref<4xf32>
  %tail = memref.subview %a[2] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  %b = bufferization.clone %tail : memref<2xf32, strided<[1], offset: 2>> to memref<2xf32>
  func.call @release(%a) : (memref<4xf32>) -> ()
  "my.use"(%b) : (memref<2xf32>) -> ()
  memref.dealloc %b : memref<2xf32>
  return
}

func.func @one_removal_enables_another(%in: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: unsafe-clone-removal
  %c = bufferization.clone %in : memref<4xf32> to memref<4xf32>  // expect: redundant-clone
  memref.dealloc %c : memref<4xf32>
  func.call @release(%a) : (memref<4xf32>) -> ()
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @joining_blocks_enables_a_removal() {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: unsafe-clone-removal
  cf.br ^next(%b : memref<4xf32>)
^next(%passed: memref<4xf32>):
  func.call @release(%a) : (memref<4xf32>) -> ()
  func.call @use(%passed) : (memref<4xf32>) -> ()
  memref.dealloc %passed : memref<4xf32>
  return
}

func.func @a_fault_that_is_there_already_is_not_the_canonicalizers() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  func.call @use(%a) : (memref<4xf32>) -> ()  // expect: use-after-free
  return %b : memref<4xf32>
}
