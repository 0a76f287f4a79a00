// launches.toml states how each of these is called.
!p = !tt.ptr<f32>

// Each program has a row of 40, and a loop carries its pointers along it.
tt.func public @rows(%x: !p) {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %c40 = arith.constant 40 : i32
  %step = arith.constant dense<16> : tensor<16xi32>
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %c40 : i32
  %row = tt.addptr %x, %start : !p, i32
  %lanes = tt.make_range {end = 16 : i32, start = 0 : i32} : tensor<16xi32>
  %base = tt.splat %row : !p -> tensor<16x!p>
  %first = tt.addptr %base, %lanes : tensor<16x!p>, tensor<16xi32>
  %end = scf.for %at = %c0 to %c40 step %c16 iter_args(%pointers = %first) -> (tensor<16x!p>) : i32 {
    %left = arith.subi %c40, %at : i32
    %limit = tt.splat %left : i32 -> tensor<16xi32>
    %mask = arith.cmpi slt, %lanes, %limit : tensor<16xi32>
    %good = tt.load %pointers, %mask : tensor<16x!p>
    %bad = tt.load %pointers : tensor<16x!p>  // expect: out-of-bounds "when the block id x is 2, on the last trip of the loop at line 16"
    npu.use %good, %bad : tensor<16xf32>
    %next = tt.addptr %pointers, %step : tensor<16x!p>, tensor<16xi32>
    scf.yield %next : tensor<16x!p>
  }
  tt.return
}

tt.func public @transposed(%x: !p) {
  %limit = arith.constant dense<120> : tensor<16x8xi32>
  %lanes = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
  %tile = tt.reshape %lanes : tensor<128xi32> -> tensor<8x16xi32>
  %turned = tt.trans %tile {order = array<i32: 1, 0>} : tensor<8x16xi32> -> tensor<16x8xi32>
  %unturned = tt.reshape %lanes : tensor<128xi32> -> tensor<16x8xi32>
  %right = arith.cmpi slt, %turned, %limit : tensor<16x8xi32>
  %wrong = arith.cmpi slt, %unturned, %limit : tensor<16x8xi32>
  %base = tt.splat %x : !p -> tensor<16x8x!p>
  %pointers = tt.addptr %base, %turned : tensor<16x8x!p>, tensor<16x8xi32>
  %good = tt.load %pointers, %right : tensor<16x8x!p>
  %bad = tt.load %pointers, %wrong : tensor<16x8x!p>  // expect: out-of-bounds
  npu.use %good, %bad : tensor<16x8xf32>
  tt.return
}

tt.func public @described(%x: !p) {
  %c0 = arith.constant 0 : i32
  %c10 = arith.constant 10 : i32
  %c12 = arith.constant 12 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 12 : i64
  %right = tt.make_tensor_descriptor %x, [%c10, %c12], [%pitch, %one] : <f32>, <16x16xf32>
  %wrong = tt.make_tensor_descriptor %x, [%c12, %c10], [%pitch, %one] : <f32>, <16x16xf32>
  %good = tt.descriptor_load %right[%c0, %c0] : !tt.tensordesc<16x16xf32> -> tensor<16x16xf32>
  %bad = tt.descriptor_load %wrong[%c0, %c0] : !tt.tensordesc<16x16xf32> -> tensor<16x16xf32>  // expect: out-of-bounds
  npu.use %good, %bad : tensor<16x16xf32>
  tt.return
}

tt.func public @offsets(%x: !p, %pitch: i32) {
  %id = tt.get_program_id x : i32
  %wide_id = arith.extsi %id : i32 to i64
  %wide_pitch = arith.extsi %pitch : i32 to i64
  %wide = arith.muli %wide_id, %wide_pitch : i64
  %narrow = arith.muli %id, %pitch : i32
  %right = tt.addptr %x, %wide : !p, i64
  %wrong = tt.addptr %x, %narrow : !p, i32
  %good = tt.load %right : !p
  %bad = tt.load %wrong : !p  // expect: out-of-bounds "when the block id x is 2"
  npu.use %good, %bad : f32
  tt.return
}

// Programs come in groups of four, of which the last is short.
tt.func public @groups(%x: !p) {
  %c4 = arith.constant 4 : i32
  %c10 = arith.constant 10 : i32
  %id = tt.get_program_id x : i32
  %group = arith.divsi %id, %c4 : i32
  %first = arith.muli %group, %c4 : i32
  %left = arith.subi %c10, %first : i32
  %size = arith.minsi %left, %c4 : i32
  %place = arith.remsi %id, %size : i32
  %start = tt.addptr %x, %first : !p, i32
  %right = tt.addptr %start, %place : !p, i32
  %wrong = tt.addptr %right, %place : !p, i32
  %good = tt.load %right : !p
  %bad = tt.load %wrong : !p  // expect: out-of-bounds "when the block id x is 9"
  npu.use %good, %bad : f32
  tt.return
}

tt.func public @any_size(%x: !p, %n: i32) {
  %c8 = arith.constant 8 : i32
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %c8 : i32
  %block = tt.addptr %x, %start : !p, i32
  %lanes = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32>
  %base = tt.splat %block : !p -> tensor<8x!p>
  %pointers = tt.addptr %base, %lanes : tensor<8x!p>, tensor<8xi32>
  %good = tt.load %block : !p
  %bad = tt.load %pointers : tensor<8x!p>  // expect: out-of-bounds warning "when %n is 1 and the block id x is 0"
  npu.use %good, %bad : f32, tensor<8xf32>
  tt.return
}

func.func @memrefs(%m: memref<2x?xf32>, %i: index, %v: f32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  memref.store %v, %m[%c1, %c4] : memref<2x?xf32>
  memref.store %v, %m[%c1, %i] : memref<2x?xf32>  // expect: out-of-bounds
  return
}

llvm.func @pointers(%p: !llvm.ptr, %n: i64, %v: f32) {
  %last = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, f32
  %past = llvm.getelementptr %p[%n] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %v, %last : f32, !llvm.ptr
  llvm.store %v, %past : f32, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}

gpu.module @kernels {
  gpu.func @threads(%m: memref<?xf32>, %v: f32) kernel {
    %block = gpu.block_id x
    %size = gpu.block_dim x
    %thread = gpu.thread_id x
    %first = arith.muli %block, %size : index
    %i = arith.addi %first, %thread : index
    memref.store %v, %m[%i] : memref<?xf32>  // expect: out-of-bounds "when the block id x is 1 and the thread id x is 31"
    gpu.return
  }
}

tt.func public @one_place(%x: !p) {
  %c1 = arith.constant 1 : i32
  %id = tt.get_program_id x : i32
  %own = arith.sitofp %id : i32 to f32
  %later = arith.addi %id, %c1 : i32
  %mine = tt.addptr %x, %later : !p, i32
  tt.store %mine, %own : !p
  tt.store %x, %own : !p  // expect: data-race
  tt.return
}
