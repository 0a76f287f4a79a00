!M = memref<8xf32>
func.func private @use(!M)

func.func @through_a_slot() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %slots = memref.alloca() : memref<2xmemref<8xf32>>
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  memref.store %a, %slots[%c0] : memref<2xmemref<8xf32>>
  memref.store %b, %slots[%c1] : memref<2xmemref<8xf32>>
  %first = memref.load %slots[%c0] : memref<2xmemref<8xf32>>
  memref.dealloc %first : !M
  func.call @use(%a) : (!M) -> ()  // expect: use-after-free
  return
}

func.func @flag_in_memory(%c: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %owned = memref.alloca() : memref<i1>
  memref.store %true, %owned[] : memref<i1>
  %a = memref.alloc() : !M
  scf.if %c {
    memref.dealloc %a : !M
    memref.store %false, %owned[] : memref<i1>
  }
  %still = memref.load %owned[] : memref<i1>
  scf.if %still {
    memref.dealloc %a : !M
  }
  return
}

func.func @hands_over_through_memory(%out: memref<memref<8xf32>>) {
  %a = memref.alloc() : !M
  memref.store %a, %out[] : memref<memref<8xf32>>
  return
}

func.func @list(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %list = memref.alloc(%n) : memref<?xmemref<8xf32>>
  scf.for %i = %c0 to %n step %c1 {
    %item = memref.alloc() : !M
    memref.store %item, %list[%i] : memref<?xmemref<8xf32>>
  }
  scf.for %i = %c0 to %n step %c1 {
    %item = memref.load %list[%i] : memref<?xmemref<8xf32>>
    func.call @use(%item) : (!M) -> ()
    memref.dealloc %item : !M
  }
  memref.dealloc %list : memref<?xmemref<8xf32>>
  return
}

func.func @list_whose_elements_are_never_freed(%n: index, %k: index) {
  %list = memref.alloc(%n) : memref<?xmemref<8xf32>>
  affine.for %i = 0 to %n {
    %item = memref.alloc() : !M  // expect: leak
    affine.store %item, %list[%i] : memref<?xmemref<8xf32>>
  }
  %one = memref.load %list[%k] : memref<?xmemref<8xf32>>
  func.call @use(%one) : (!M) -> ()
  memref.dealloc %list : memref<?xmemref<8xf32>>
  return
}

func.func @tensor_of_a_freed_buffer(%i: index) -> f32 {
  %a = memref.alloc() : !M
  %t = bufferization.to_tensor %a : !M to tensor<8xf32>
  %before = tensor.extract %t[%i] : tensor<8xf32>
  memref.dealloc %a : !M
  %after = tensor.extract %t[%i] : tensor<8xf32>  // expect: use-after-free
  return %after : f32
}

func.func @buffer_of_a_tensor() -> tensor<8xf32> {
  %a = memref.alloc() : !M
  %t = bufferization.to_tensor %a : !M to tensor<8xf32>
  %b = bufferization.to_buffer %t : tensor<8xf32> to !M
  memref.dealloc %b : !M
  %kept = memref.alloc() : !M
  %result = bufferization.to_tensor %kept : !M to tensor<8xf32>
  return %result : tensor<8xf32>
}

func.func @frees_what_it_handed_over(%out: memref<memref<8xf32>>) {
  %a = memref.alloc() : !M
  memref.store %a, %out[] : memref<memref<8xf32>>
  memref.dealloc %a : !M
  %again = memref.load %out[] : memref<memref<8xf32>>
  func.call @use(%again) : (!M) -> ()  // expect: use-after-free
  return
}

func.func @replaces_what_it_was_handed(%slot: memref<memref<8xf32>>, %n: index) {
  affine.for %i = 0 to %n {
    %old = memref.load %slot[] : memref<memref<8xf32>>
    %new = memref.alloc() : !M
    memref.dealloc %old : !M
    memref.store %new, %slot[] : memref<memref<8xf32>>
  }
  return
}
