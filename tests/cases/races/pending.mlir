func.func @tokens(%a: memref<f32>, %b: memref<f32>, %x: f32) {
  %first = async.execute {
    memref.store %x, %a[] : memref<f32>
    async.yield
  }
  %second = async.execute [%first] {
    %0 = memref.load %a[] : memref<f32>
    memref.store %x, %b[] : memref<f32>
    async.yield
  }
  async.await %first : !async.token
  %1 = memref.load %a[] : memref<f32>
  %2 = memref.load %b[] : memref<f32>  // expect: data-race
  async.await %second : !async.token
  memref.store %x, %a[] : memref<f32>
  memref.store %x, %b[] : memref<f32>
  return
}

func.func @group(%a: memref<8xindex>, %last: memref<index>) {
  %c8 = arith.constant 8 : index
  %group = async.create_group %c8 : !async.group
  affine.for %i = 0 to 8 {
    %token = async.execute {
      memref.store %i, %a[%i] : memref<8xindex>
      memref.store %i, %last[] : memref<index>  // expect: data-race
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %x = affine.load %a[3] : memref<8xindex>
  return
}

func.func @wait_in_a_loop(%a: memref<index>, %b: memref<index>) {
  affine.for %i = 0 to 8 {
    %token = async.execute {
      memref.store %i, %a[] : memref<index>
      memref.store %i, %b[] : memref<index>
      async.yield
    }
    %early = memref.load %b[] : memref<index>  // expect: data-race
    async.await %token : !async.token
    %x = memref.load %a[] : memref<index>
  }
  return
}

func.func @streams(%host: memref<8xf32>, %device: memref<8xf32>, %back: memref<8xf32>) {
  %start = gpu.wait async
  %there = gpu.memcpy async [%start] %device, %host : memref<8xf32>, memref<8xf32>
  %home = gpu.memcpy async [%there] %back, %device : memref<8xf32>, memref<8xf32>
  gpu.wait [%there]
  %early = affine.load %back[0] : memref<8xf32>  // expect: data-race
  gpu.wait [%home]
  %x = affine.load %back[0] : memref<8xf32>
  return
}

// Each trip starts the next transfer, and waits for its own.
func.func @double_buffer(%far: memref<9x4xf32>, %near: memref<2x4xf32, 1>, %tags: memref<2xi32>) {
  %c4 = arith.constant 4 : index
  affine.dma_start %far[0, 0], %near[0, 0], %tags[0], %c4 : memref<9x4xf32>, memref<2x4xf32, 1>, memref<2xi32>
  affine.for %i = 0 to 8 {
    affine.dma_start %far[%i + 1, 0], %near[(%i + 1) mod 2, 0], %tags[(%i + 1) mod 2], %c4 : memref<9x4xf32>, memref<2x4xf32, 1>, memref<2xi32>
    affine.dma_wait %tags[%i mod 2], %c4 : memref<2xi32>
    %x = affine.load %near[%i mod 2, 1] : memref<2x4xf32, 1>
    %y = affine.load %near[(%i + 1) mod 2, 1] : memref<2x4xf32, 1>  // expect: data-race
  }
  affine.dma_wait %tags[0], %c4 : memref<2xi32>
  return
}

!slots = !ttg.memdesc<3x16xf32, #shared, #smem, mutable>
!slot = !ttg.memdesc<16xf32, #shared, #smem, mutable>

// Two groups stay pending, so only the oldest of three slots is ready.
tt.func @groups(%from: tensor<16x!tt.ptr<f32>>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %slots = ttg.local_alloc : () -> !slots
  %first = ttg.memdesc_index %slots[%c0] : !slots -> !slot
  %0 = ttg.async_copy_global_to_local %from, %first : tensor<16x!tt.ptr<f32>> -> !slot
  %1 = ttg.async_commit_group tokens %0
  %second = ttg.memdesc_index %slots[%c1] : !slots -> !slot
  %2 = ttg.async_copy_global_to_local %from, %second : tensor<16x!tt.ptr<f32>> -> !slot
  %3 = ttg.async_commit_group tokens %2
  scf.for %k = %c0 to %n step %c1 : i32 {
    %k1 = arith.addi %k, %c1 : i32
    %k2 = arith.addi %k, %c2 : i32
    %at0 = arith.remsi %k, %c3 : i32
    %at1 = arith.remsi %k1, %c3 : i32
    %at2 = arith.remsi %k2, %c3 : i32
    %oldest = ttg.memdesc_index %slots[%at0] : !slots -> !slot
    %middle = ttg.memdesc_index %slots[%at1] : !slots -> !slot
    %newest = ttg.memdesc_index %slots[%at2] : !slots -> !slot
    %4 = ttg.async_copy_global_to_local %from, %newest : tensor<16x!tt.ptr<f32>> -> !slot
    %5 = ttg.async_commit_group tokens %4
    %6 = ttg.async_wait {num = 2 : i32}
    %ready = ttg.local_load %oldest : !slot -> tensor<16xf32>
    %early = ttg.local_load %middle : !slot -> tensor<16xf32>  // expect: data-race
  }
  %7 = ttg.async_wait {num = 0 : i32}
  tt.return
}
