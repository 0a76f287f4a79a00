// 100 elements are not a whole number of tiles of 32.
func.func @scale(%values: memref<100xf32>, %factor: vector<32xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 100 step 32 {
    %tile = vector.transfer_read %values[%i], %zero : memref<100xf32>, vector<32xf32>
    %scaled = arith.mulf %tile, %factor : vector<32xf32>
    vector.transfer_write %scaled, %values[%i] : vector<32xf32>, memref<100xf32>
  }
  return
}
