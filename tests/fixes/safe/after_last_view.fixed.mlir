func.func @f(%i: index) -> f32 {
  %a = memref.alloc() : memref<8xf32>
  %view = memref.subview %a[2] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 2>>
  %x = memref.load %view[%i] : memref<4xf32, strided<[1], offset: 2>> // stays beside its op
  memref.dealloc %a : memref<8xf32>
  // stays above its op
  %y = arith.addf %x, %x : f32
  return %y : f32
}
