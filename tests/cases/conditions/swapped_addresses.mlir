// Which of two buffers a loop has come to is no input, so only an execution makes an error of it.

func.func @frees_the_other(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.alloc() : memref<f32>
  %y = memref.alloc() : memref<f32>  // expect: leak warning
  %front, %back = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y) -> (memref<f32>, memref<f32>) {
    scf.yield %b, %a : memref<f32>, memref<f32>
  }
  %p = memref.extract_aligned_pointer_as_index %front : memref<f32> -> index
  %q = memref.extract_aligned_pointer_as_index %x : memref<f32> -> index
  %is_x = arith.cmpi eq, %p, %q : index
  %other = arith.select %is_x, %back, %front : memref<f32>
  memref.dealloc %other : memref<f32>
  memref.dealloc %x : memref<f32>
  return
}

func.func @frees_the_same(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.alloc() : memref<f32>
  %y = memref.alloc() : memref<f32>  // expect: leak
  %front, %back = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y) -> (memref<f32>, memref<f32>) {
    scf.yield %b, %a : memref<f32>, memref<f32>
  }
  %p = memref.extract_aligned_pointer_as_index %front : memref<f32> -> index
  %q = memref.extract_aligned_pointer_as_index %x : memref<f32> -> index
  %is_x = arith.cmpi eq, %p, %q : index
  %same = arith.select %is_x, %front, %back : memref<f32>
  memref.dealloc %same : memref<f32>
  memref.dealloc %x : memref<f32>  // expect: double-free
  return
}
