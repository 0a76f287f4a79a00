memref.global constant @weights : memref<4xf32> = dense<1.0>

func.func @faults(%out: memref<4xf32>, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  memref.store %v, %out[%c4] : memref<4xf32> loc("model.py":3:1)
  %weights = memref.get_global @weights : memref<4xf32>
  memref.store %v, %weights[%c0] : memref<4xf32>
  %0 = memref.alloca() : memref<4xf32>
  %1 = memref.load %0[%c0] : memref<4xf32>
  return %1 : f32
}

func.func @consume(%input: memref<4xf32>) {
  %large = memref.realloc %input : memref<4xf32> to memref<8xf32>
  memref.dealloc %large : memref<8xf32>
  return
}
