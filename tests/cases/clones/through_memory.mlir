func.func private @use(memref<4xf32>)

func.func private @free_second(%list: memref<2xmemref<4xf32>>) {
  %c1 = arith.constant 1 : index
  %held = memref.load %list[%c1] : memref<2xmemref<4xf32>>
  memref.dealloc %held : memref<4xf32>
  return
}

func.func @callee_frees_the_source() {
  %c1 = arith.constant 1 : index
  %list = memref.alloca() : memref<2xmemref<4xf32>>
  %a = memref.alloc() : memref<4xf32>
  memref.store %a, %list[%c1] : memref<2xmemref<4xf32>>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: unsafe-clone-removal
  func.call @free_second(%list) : (memref<2xmemref<4xf32>>) -> ()
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @callee_frees_another_element() -> memref<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %list = memref.alloca() : memref<2xmemref<4xf32>>
  %a = memref.alloc() : memref<4xf32>
  %other = memref.alloc() : memref<4xf32>
  memref.store %a, %list[%c0] : memref<2xmemref<4xf32>>
  memref.store %other, %list[%c1] : memref<2xmemref<4xf32>>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  func.call @free_second(%list) : (memref<2xmemref<4xf32>>) -> ()
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return %a : memref<4xf32>
}
