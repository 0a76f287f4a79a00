// Products and quotients of unknowns, which a few sample sizes make affine.

func.func private @use(f32)

func.func @coalesced(%m: index, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca(%m, %n) : memref<?x?xf32>
  %total = arith.muli %m, %n : index
  scf.for %k = %c0 to %total step %c1 {
    %i, %j = affine.delinearize_index %k into (%m, %n) : index, index
    memref.store %x, %a[%i, %j] : memref<?x?xf32>
    memref.store %x, %a[%j, %i] : memref<?x?xf32>  // expect: out-of-bounds warning "when %m is 2 and %n is 3, on the last trip of the loop at line 10"
  }
  return
}

func.func @flattened_by_hand(%m: index, %n: index, %x: f32) {
  %total = arith.muli %m, %n : index
  %right = memref.alloca(%total) : memref<?xf32>
  %wrong = memref.alloca(%total) : memref<?xf32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.store %x, %right[%i * symbol(%n) + %j] : memref<?xf32>
      affine.store %x, %wrong[%i * symbol(%m) + %j] : memref<?xf32>  // expect: out-of-bounds warning
    }
  }
  affine.for %k = 0 to %total {
    %y = affine.load %right[%k] : memref<?xf32>
    %z = affine.load %wrong[%k] : memref<?xf32>  // expect: uninitialized-read warning
    func.call @use(%y) : (f32) -> ()
    func.call @use(%z) : (f32) -> ()
  }
  return
}

func.func @collapsed(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %a = memref.alloca(%n) : memref<2x?xf32>
  affine.for %j = 0 to %n {
    affine.store %x, %a[0, %j] : memref<2x?xf32>
  }
  %flat = memref.collapse_shape %a [[0, 1]] : memref<2x?xf32> into memref<?xf32>
  affine.for %j = 0 to %n {
    %first = affine.load %flat[%j] : memref<?xf32>
    %second = affine.load %flat[%j + symbol(%n)] : memref<?xf32>  // expect: uninitialized-read warning
    func.call @use(%first) : (f32) -> ()
    func.call @use(%second) : (f32) -> ()
  }
  return
}

// The callers must see to it that the sizes fit their buffer.
func.func @a_buffer_from_elsewhere(%out: memref<4xf32>, %m: index, %n: index, %x: f32) {
  %total = arith.muli %m, %n : index
  %a = memref.alloca(%total) : memref<?xf32>
  affine.for %k = 0 to %total {
    affine.store %x, %a[%k] : memref<?xf32>
    affine.store %x, %out[%k] : memref<4xf32>
  }
  return
}

func.func @a_least_size(%m: index, %n: index, %x: f32) {
  %total = arith.muli %m, %n : index
  %flat = memref.alloca(%total) : memref<?xf32>
  %a = memref.alloca(%m, %n) : memref<?x?xf32>
  affine.store %x, %a[3, 3] : memref<?x?xf32>
  return
}
