// Some printers leave a comma after the last type.

func.func @f(%v: vector<4xf32>, %i: index) {
  %m = memref.alloc() : memref<4xf32>
  npu.store %m[%i], %v : memref<4xf32>, vector<4xf32>,
  memref.dealloc %m : memref<4xf32>
  npu.store %m[%i], %v : memref<4xf32>, vector<4xf32>,  // expect: use-after-free
  return
}
