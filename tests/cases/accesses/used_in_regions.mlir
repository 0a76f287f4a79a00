// What is loaded is used in a region that needs no steps of its own.
func.func @unwritten(%mask: vector<4xi1>) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read warning
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %sum : f32
}

func.func @written(%mask: vector<4xi1>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %sum : f32
}

func.func @summed(%x: f32) -> f32 {
  %m = memref.alloca() : memref<2xf32>
  affine.store %x, %m[0] : memref<2xf32>
  %written = affine.load %m[0] : memref<2xf32>
  %unwritten = affine.load %m[1] : memref<2xf32>  // expect: uninitialized-read
  %sum = affine.for %i = 0 to 2 iter_args(%so_far = %written) -> f32 {
    %next = arith.addf %so_far, %unwritten : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
