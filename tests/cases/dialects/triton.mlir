#smem = #ttg.shared_memory
!Ring = !ttg.memdesc<2x8xf16, #shared, #smem, mutable>
!Slot = !ttg.memdesc<8xf16, #shared, #smem, mutable>

tt.func @never_ended(%tile: tensor<8xf16>) -> tensor<8xf16> {
  %a = ttg.local_alloc %tile : (tensor<8xf16>) -> !Slot
  %x = ttg.local_load %a : !Slot -> tensor<8xf16>
  tt.return %x : tensor<8xf16>
}

tt.func @a_load_is_a_copy(%tile: tensor<8xf16>) -> tensor<8xf16> {
  %a = ttg.local_alloc %tile : (tensor<8xf16>) -> !Slot
  %x = ttg.local_load %a : !Slot -> tensor<8xf16>
  ttg.local_dealloc %a : !Slot
  ttg.local_store %x, %a : tensor<8xf16> -> !Slot  // expect: use-after-free
  tt.return %x : tensor<8xf16>
}

tt.func @copy_waited_for(%from: tensor<8x!tt.ptr<f16>>, %i: i32) {
  %ring = ttg.local_alloc : () -> !Ring
  %slot = ttg.memdesc_index %ring[%i] : !Ring -> !Slot
  %copy = ttg.async_copy_global_to_local %from, %slot : tensor<8x!tt.ptr<f16>> -> <8xf16, #shared, #smem, mutable>
  %group = ttg.async_commit_group tokens %copy
  %done = ttg.async_wait %group {num = 0 : i32}
  ttg.local_dealloc %ring : !Ring
  tt.return
}

tt.func @copy_only_committed(%from: tensor<8x!tt.ptr<f16>>, %i: i32) {
  %ring = ttg.local_alloc : () -> !Ring
  %slot = ttg.memdesc_index %ring[%i] : !Ring -> !Slot
  %copy = ttg.async_copy_global_to_local %from, %slot : tensor<8x!tt.ptr<f16>> -> <8xf16, #shared, #smem, mutable>  // expect: use-after-free
  %group = ttg.async_commit_group tokens %copy
  ttg.local_dealloc %ring : !Ring
  tt.return
}

tt.func @ended_on_each_trip(%n: i32, %one: i32) {
  %ring = ttg.local_alloc : () -> !Ring
  scf.for %i = %one to %n step %one : i32 {
    ttg.local_dealloc %ring : !Ring  // expect: double-free
  }
  tt.return
}

tt.func @read_by_an_unknown_op(%acc: tensor<8xf32>) {
  %a = ttg.local_alloc : () -> !Slot
  %t = ttg.memdesc_trans %a {order = array<i32: 0>} : !Slot -> !Slot
  ttg.local_dealloc %a : !Slot
  %d = ttng.warp_group_dot %t, %t, %acc : !Slot * !Slot -> tensor<8xf32>  // expect: use-after-free
  tt.return
}
