// A function is checked with what each call gives it.

func.func private @use(f32)

func.func private @clear(%a: memref<?xf32>, %n: index) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.store %zero, %a[%i] : memref<?xf32>
  }
  return
}

func.func @clears_a_part() {
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %a = memref.alloca(%c8) : memref<?xf32>
  call @clear(%a, %c6) : (memref<?xf32>, index) -> ()
  %cleared = affine.load %a[5] : memref<?xf32>
  %blank = affine.load %a[6] : memref<?xf32>  // expect: uninitialized-read
  call @use(%cleared) : (f32) -> ()
  call @use(%blank) : (f32) -> ()
  return
}

func.func private @at(%a: memref<8xf32>, %i: index) -> f32 {
  %x = memref.load %a[%i] : memref<8xf32>  // expect: out-of-bounds
  return %x : f32
}

func.func @one_call_of_two_is_wrong(%a: memref<8xf32>) -> (f32, f32) {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %x = call @at(%a, %c7) : (memref<8xf32>, index) -> f32
  %y = call @at(%a, %c8) : (memref<8xf32>, index) -> f32
  return %x, %y : f32, f32
}

func.func private @make(%n: index) -> memref<?xf32> {
  %a = memref.alloc(%n) : memref<?xf32>
  return %a : memref<?xf32>
}

func.func @a_result_keeps_its_size(%x: f32) {
  %c4 = arith.constant 4 : index
  %a = call @make(%c4) : (index) -> memref<?xf32>
  affine.store %x, %a[3] : memref<?xf32>
  affine.store %x, %a[4] : memref<?xf32>  // expect: out-of-bounds
  memref.dealloc %a : memref<?xf32>
  return
}

func.func private @count_down(%a: memref<4xf32>, %i: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %a[%i] : memref<4xf32>
  %more = arith.cmpi sgt, %i, %c0 : index
  scf.if %more {
    %next = arith.subi %i, %c1 : index
    func.call @count_down(%a, %next, %x) : (memref<4xf32>, index, f32) -> ()
  }
  return
}

func.func @recursion_may_write_all(%x: f32) -> f32 {
  %c3 = arith.constant 3 : index
  %a = memref.alloca() : memref<4xf32>
  call @count_down(%a, %c3, %x) : (memref<4xf32>, index, f32) -> ()
  %y = affine.load %a[0] : memref<4xf32>
  return %y : f32
}
