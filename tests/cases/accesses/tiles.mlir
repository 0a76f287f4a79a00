// A tile is rows of adjacent elements, a fixed distance apart.

!A = !gpu.mma_matrix<16x8xf16, "AOp">
!C = !gpu.mma_matrix<16x8xf16, "COp">

func.func @loads(%m: memref<24x16xf16>, %flat: memref<256xf16>) -> (!A, !A, !A, !A, !A) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %a = gpu.subgroup_mma_load_matrix %m[%c8, %c8] {leadDimension = 16 : index} : memref<24x16xf16> -> !A
  %b = gpu.subgroup_mma_load_matrix %m[%c9, %c0] {leadDimension = 16 : index} : memref<24x16xf16> -> !A  // expect: out-of-bounds
  %c = gpu.subgroup_mma_load_matrix %m[%c9, %c0] {leadDimension = 16 : index, transpose} : memref<24x16xf16> -> !A
  %d = gpu.subgroup_mma_load_matrix %flat[%c8] leadDimension 16 : memref<256xf16> -> !A
  %e = gpu.subgroup_mma_load_matrix %flat[%c9] leadDimension 16 : memref<256xf16> -> !A  // expect: out-of-bounds
  return %a, %b, %c, %d, %e : !A, !A, !A, !A, !A
}

func.func @stores(%tile: !C) -> (f16, f16) {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<16x16xf16>
  gpu.subgroup_mma_store_matrix %tile, %m[%c0, %c0] {leadDimension = 16 : index} : !C, memref<16x16xf16>
  %written = affine.load %m[15, 7] : memref<16x16xf16>
  %blank = affine.load %m[15, 8] : memref<16x16xf16>  // expect: uninitialized-read
  return %written, %blank : f16, f16
}

func.func @amx(%m: memref<16x16xi32>, %short: memref<8x16xi32>, %stride: index) {
  %c0 = arith.constant 0 : index
  %t = amx.tile_load %m[%c0, %c0] : memref<16x16xi32> into !amx.tile<16x16xi32>
  amx.tile_store %short[%c0, %c0], %t, %stride : memref<8x16xi32>, !amx.tile<16x16xi32>
  amx.tile_store %short[%c0, %c0], %t : memref<8x16xi32>, !amx.tile<16x16xi32>  // expect: out-of-bounds
  return
}

func.func @nvgpu(%global: memref<4x16xf16>, %shared: memref<8x16xf16, 3>, %n: index) -> (vector<4x2xf16>, vector<4x2xf16>) {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %a = nvgpu.device_async_copy %global[%c3, %c8], %shared[%c7, %c8], 8 : memref<4x16xf16> to memref<8x16xf16, 3>
  %b = nvgpu.device_async_copy %global[%c3, %c9], %shared[%c7, %c8], 8 : memref<4x16xf16> to memref<8x16xf16, 3>  // expect: out-of-bounds, data-race
  %c = nvgpu.device_async_copy %global[%c7, %c8], %shared[%c7, %c8], 8, %n : memref<4x16xf16> to memref<8x16xf16, 3>
  %x = nvgpu.ldmatrix %shared[%c7, %c8] {numTiles = 4 : i32, transpose = false} : memref<8x16xf16, 3> -> vector<4x2xf16>  // expect: data-race
  %y = nvgpu.ldmatrix %shared[%c7, %c9] {numTiles = 4 : i32, transpose = false} : memref<8x16xf16, 3> -> vector<4x2xf16>  // expect: out-of-bounds, data-race
  return %x, %y : vector<4x2xf16>, vector<4x2xf16>
}

func.func @sme(%m: memref<3x3xf32>, %pad: f32) -> (vector<[4]x[4]xf32>, vector<[4]x[4]xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %mask = vector.create_mask %c3, %c3 : vector<[4]x[4]xi1>
  %a = arm_sme.tile_load %m[%c0, %c0], %pad, %mask : memref<3x3xf32>, vector<[4]x[4]xf32>
  %b = arm_sme.tile_load %m[%c3, %c0], %pad, %mask : memref<3x3xf32>, vector<[4]x[4]xf32>  // expect: out-of-bounds
  return %a, %b : vector<[4]x[4]xf32>, vector<[4]x[4]xf32>
}
