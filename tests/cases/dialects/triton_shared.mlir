!ring = !ttg.memdesc<3x16xf32, #ttg.shared_memory, mutable>
!slot = !ttg.memdesc<16xf32, #ttg.shared_memory, mutable>
!half = !ttg.memdesc<8xf32, #ttg.shared_memory, mutable, 16>

tt.func public @turns(%v: tensor<16xf32>) {
  %c-1 = arith.constant -1 : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c100 = arith.constant 100 : i32
  %ring = ttg.local_alloc : () -> !ring
  %end:2 = scf.for %i = %c0 to %c100 step %c1 iter_args(%a = %c-1, %b = %c-1) -> (i32, i32) : i32 {
    %a1 = arith.addi %a, %c1 : i32
    %a_wraps = arith.cmpi sge, %a1, %c3 : i32
    %good = arith.select %a_wraps, %c0, %a1 : i32
    %b1 = arith.addi %b, %c1 : i32
    %b_wraps = arith.cmpi sge, %b1, %c4 : i32
    %bad = arith.select %b_wraps, %c0, %b1 : i32
    %s = ttg.memdesc_index %ring[%good] : !ring -> !slot
    %t = ttg.memdesc_index %ring[%bad] : !ring -> !slot  // expect: out-of-bounds
    ttg.local_store %v, %s : tensor<16xf32> -> !slot
    ttg.local_store %v, %t : tensor<16xf32> -> !slot
    scf.yield %good, %bad : i32, i32
  }
  tt.return
}

tt.func public @unwritten(%v: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %slot = ttg.local_alloc : () -> !slot
  %low = ttg.memdesc_subslice %slot[0] : !slot -> !half
  %high = ttg.memdesc_subslice %slot[8] : !slot -> !half
  %filled = ttg.local_alloc %v : (tensor<8xf32>) -> !half
  ttg.local_store %v, %low : tensor<8xf32> -> !half
  %a = ttg.local_load %low : !half -> tensor<8xf32>
  %b = ttg.local_load %high : !half -> tensor<8xf32>  // expect: uninitialized-read
  %c = ttg.local_load %filled : !half -> tensor<8xf32>
  tt.return %a, %b, %c : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

tt.func public @hands_out_unwritten(%out: tensor<16x!tt.ptr<f32>>) {
  %slot = ttg.local_alloc : () -> !slot
  %v = ttg.local_load %slot : !slot -> tensor<16xf32>  // expect: uninitialized-read
  tt.store %out, %v : tensor<16x!tt.ptr<f32>>
  tt.return
}
