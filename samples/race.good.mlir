// The barrier makes each thread wait until all have stored.
func.func @differences(%values: memref<64xf32>, %steps: memref<64xf32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%me, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             workgroup(%staged : memref<64xf32, #gpu.address_space<workgroup>>) {
    %mine = memref.load %values[%me] : memref<64xf32>
    memref.store %mine, %staged[%me] : memref<64xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %neighbour = affine.apply affine_map<(i) -> ((i + 1) mod 64)>(%me)
    %next = memref.load %staged[%neighbour] : memref<64xf32, #gpu.address_space<workgroup>>
    %step = arith.subf %next, %mine : f32
    memref.store %step, %steps[%me] : memref<64xf32>
    gpu.terminator
  }
  return
}
