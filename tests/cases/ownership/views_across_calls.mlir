// memref.view moves the aligned pointer, by which buffers are compared.
func.func private @tail(%bytes: memref<64xi8>, %shift: index) -> memref<8xf32> {
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<8xf32>
  return %view : memref<8xf32>
}

func.func private @drop(%bytes: memref<64xi8>, %view: memref<8xf32>) {
  %true = arith.constant true
  %owned = bufferization.dealloc (%bytes : memref<64xi8>) if (%true) retain (%view : memref<8xf32>)
  return
}

func.func @a_returned_view_without_a_shift_retains_its_buffer() {
  %true = arith.constant true
  %c0 = arith.constant 0 : index
  %a = memref.alloc() : memref<64xi8>
  %view = call @tail(%a, %c0) : (memref<64xi8>, index) -> memref<8xf32>
  %owned = bufferization.dealloc (%a : memref<64xi8>) if (%true) retain (%view : memref<8xf32>)
  memref.dealloc %a : memref<64xi8>
  return
}

func.func @a_returned_view_with_a_shift_does_not() {
  %true = arith.constant true
  %c16 = arith.constant 16 : index
  %a = memref.alloc() : memref<64xi8>
  %view = call @tail(%a, %c16) : (memref<64xi8>, index) -> memref<8xf32>
  %owned = bufferization.dealloc (%a : memref<64xi8>) if (%true) retain (%view : memref<8xf32>)
  memref.dealloc %a : memref<64xi8>  // expect: double-free
  return
}

func.func @a_passed_view_without_a_shift_retains_its_buffer() {
  %c0 = arith.constant 0 : index
  %a = memref.alloc() : memref<64xi8>
  %view = memref.view %a[%c0][] : memref<64xi8> to memref<8xf32>
  call @drop(%a, %view) : (memref<64xi8>, memref<8xf32>) -> ()
  memref.dealloc %a : memref<64xi8>
  return
}

func.func @a_passed_view_with_a_shift_does_not() {
  %c16 = arith.constant 16 : index
  %a = memref.alloc() : memref<64xi8>
  %view = memref.view %a[%c16][] : memref<64xi8> to memref<8xf32>
  call @drop(%a, %view) : (memref<64xi8>, memref<8xf32>) -> ()
  memref.dealloc %a : memref<64xi8>  // expect: double-free
  return
}
