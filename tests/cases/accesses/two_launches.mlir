// The same op asks each launch for its own size.
func.func @sizes(%m: memref<8xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %size = gpu.block_dim x
    %y = memref.load %m[%size] : memref<8xf32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %size = gpu.block_dim x
    %y = memref.load %m[%size] : memref<8xf32>  // expect: out-of-bounds note
    gpu.terminator
  }
  return
}
