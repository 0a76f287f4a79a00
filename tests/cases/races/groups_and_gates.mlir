// A wait may leave the newest group pending.
!stage = !ttg.memdesc<64xf32, #shared, #ttg.shared_memory, mutable>
tt.func public @two_stages(%from: tensor<64x!tt.ptr<f32>>) {
  %old = ttg.local_alloc : () -> !stage
  %new = ttg.local_alloc : () -> !stage
  %0 = ttg.async_copy_global_to_local %from, %old : tensor<64x!tt.ptr<f32>> -> !stage
  %1 = ttg.async_commit_group tokens %0
  %2 = ttg.async_copy_global_to_local %from, %new : tensor<64x!tt.ptr<f32>> -> !stage  // expect: use-after-free
  %3 = ttg.async_commit_group tokens %2
  %4 = ttg.async_wait {num = 1 : i32}
  ttg.local_dealloc %old : !stage
  ttg.local_dealloc %new : !stage
  tt.return
}

tt.func public @five_stages(%from: tensor<64x!tt.ptr<f32>>) {
  %old = ttg.local_alloc : () -> !stage
  %new = ttg.local_alloc : () -> !stage
  %0 = ttg.async_copy_global_to_local %from, %old : tensor<64x!tt.ptr<f32>> -> !stage
  %1 = ttg.async_commit_group
  %2 = ttg.async_copy_global_to_local %from, %new : tensor<64x!tt.ptr<f32>> -> !stage  // expect: use-after-free
  %3 = ttg.async_commit_group
  %4 = ttg.async_commit_group
  %5 = ttg.async_commit_group
  %6 = ttg.async_commit_group
  %7 = ttg.async_wait {num = 4 : i32}
  ttg.local_dealloc %old : !stage
  ttg.local_dealloc %new : !stage
  tt.return
}

// -----

// A task does not start before the token that it waits for is set.
func.func @gated(%a: memref<f32>, %x: f32) {
  %gate = async.runtime.create : !async.token
  %done = async.execute [%gate] {
    memref.store %x, %a[] : memref<f32>
    async.yield
  }
  memref.store %x, %a[] : memref<f32>
  async.runtime.set_available %gate : !async.token
  async.await %done : !async.token
  return
}

func.func @free_to_start(%a: memref<f32>, %x: f32) {
  %done = async.execute {
    memref.store %x, %a[] : memref<f32>
    async.yield
  }
  memref.store %x, %a[] : memref<f32>  // expect: data-race
  async.await %done : !async.token
  return
}
