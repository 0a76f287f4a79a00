!tile = memref<8xf32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @rounds(%a: memref<32xf32>) workgroup(%safe: !tile, %hasty: !tile) kernel {
      %c0 = arith.constant 0 : index
      %c7 = arith.constant 7 : index
      %c8 = arith.constant 8 : index
      %c32 = arith.constant 32 : index
      %me = gpu.thread_id x
      %other = arith.subi %c7, %me : index
      scf.for %i = %me to %c32 step %c8 {
        %x = memref.load %a[%i] : memref<32xf32>
        memref.store %x, %safe[%me] : !tile
        memref.store %x, %hasty[%me] : !tile  // expect: data-race
        gpu.barrier
        %y = memref.load %safe[%other] : !tile
        gpu.barrier
        %z = memref.load %hasty[%other] : !tile
      }
      gpu.return
    }

    // With two buffers in turn, one barrier a trip is enough.
    gpu.func @double_buffer(%x: f32) workgroup(%tiles: memref<2x8xf32, #gpu.address_space<workgroup>>) kernel {
      %me = gpu.thread_id x
      affine.for %k = 0 to 10 {
        %turn = affine.apply affine_map<(k) -> (k mod 2)>(%k)
        memref.store %x, %tiles[%turn, %me] : memref<2x8xf32, #gpu.address_space<workgroup>>
        gpu.barrier
        %first = affine.load %tiles[%k mod 2, 0] : memref<2x8xf32, #gpu.address_space<workgroup>>
      }
      gpu.return
    }

    gpu.func @tree(%steps: index) workgroup(%sums: !tile, %late: !tile) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %me = gpu.thread_id x
      scf.for %k = %c0 to %steps step %c1 {
        %half = arith.shrui %c4, %k : index
        %adds = arith.cmpi ult, %me, %half : index
        %other = arith.addi %me, %half : index
        scf.if %adds {
          %x = memref.load %sums[%other] : !tile
          memref.store %x, %sums[%me] : !tile
        }
        gpu.barrier
      }
      scf.for %k = %c0 to %steps step %c1 {
        %half = arith.shrui %c4, %k : index
        %adds = arith.cmpi ult, %me, %half : index
        %other = arith.addi %me, %half : index
        scf.if %adds {
          %x = memref.load %late[%other] : !tile
          memref.store %x, %late[%me] : !tile  // expect: data-race
        }
      }
      gpu.return
    }

    gpu.func @blocks(%a: memref<16xindex>, %b: memref<16xindex>) kernel {
      %me = gpu.thread_id x
      %i = gpu.global_id x
      memref.store %i, %a[%i] : memref<16xindex>
      gpu.barrier
      memref.store %i, %b[%me] : memref<16xindex>  // expect: data-race
      gpu.return
    }

    gpu.func @divergent() kernel {
      %c0 = arith.constant 0 : index
      %block = gpu.block_id x
      %me = gpu.thread_id x
      %is_first_block = arith.cmpi eq, %block, %c0 : index
      scf.if %is_first_block {
        gpu.barrier
      }
      %is_first = arith.cmpi eq, %me, %c0 : index
      scf.if %is_first {
        gpu.barrier  // expect: data-race
      }
      gpu.return
    }

    // Nothing launches those from here on.
    gpu.func @stated(%a: memref<30xindex>) kernel attributes {known_block_size = array<i32: 32, 2, 1>} {
      %me = gpu.thread_id x
      memref.store %me, %a[%me] : memref<30xindex>  // expect: out-of-bounds "when the thread id x is 31", data-race
      gpu.return
    }

    gpu.func @bounded(%a: memref<32xindex>, %b: memref<16xindex>) kernel {
      %me = gpu.thread_id x upper_bound 64
      %lane = gpu.lane_id upper_bound 32
      %x = memref.load %a[%lane] : memref<32xindex>
      %y = memref.load %b[%lane] : memref<16xindex>  // expect: out-of-bounds
      npu.use %x, %y : index
      gpu.return
    }

    gpu.func @any_size(%a: memref<8xindex>) kernel {
      %c0 = arith.constant 0 : index
      %me = gpu.thread_id x
      memref.store %me, %a[%c0] : memref<8xindex>
      gpu.return
    }

    llvm.mlir.global internal @staged() {addr_space = 3 : i32} : !llvm.array<32 x i32>
    llvm.func @lowered(%out: !llvm.ptr) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 32, 1, 1>, gpu.known_grid_size = array<i32: 2, 1, 1>} {
      %me = nvvm.read.ptx.sreg.tid.x : i32
      %staged = llvm.mlir.addressof @staged : !llvm.ptr<3>
      %mine = llvm.getelementptr %staged[%me] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
      llvm.store %me, %mine : i32, !llvm.ptr<3>
      nvvm.barrier0
      %first = llvm.load %staged : !llvm.ptr<3> -> i32
      %block = nvvm.read.ptx.sreg.ctaid.x : i32
      %place = llvm.getelementptr %out[%me] : (!llvm.ptr, i32) -> !llvm.ptr, i32
      llvm.store %block, %place : i32, !llvm.ptr  // expect: data-race
      llvm.return
    }
  }

  func.func @host(%a: memref<32xf32>, %x: f32, %b: memref<16xindex>, %c: memref<16xindex>) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    gpu.launch_func @kernels::@rounds blocks in (%c2, %c1, %c1) threads in (%c8, %c1, %c1) args(%a : memref<32xf32>)
    gpu.launch_func @kernels::@double_buffer blocks in (%c2, %c1, %c1) threads in (%c8, %c1, %c1) args(%x : f32)
    gpu.launch_func @kernels::@tree blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%c3 : index)
    gpu.launch_func @kernels::@blocks blocks in (%c2, %c1, %c1) threads in (%c8, %c1, %c1) args(%b : memref<16xindex>, %c : memref<16xindex>)
    gpu.launch_func @kernels::@divergent blocks in (%c2, %c1, %c1) threads in (%c8, %c1, %c1)
    return
  }

  func.func private @maybe_a_barrier()

  func.func @unknown_order(%x: f32) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
      memref.store %x, %tile[%tx] : !tile
      func.call @maybe_a_barrier() : () -> ()
      %y = memref.load %tile[%c1] : !tile
      gpu.terminator
    }
    return
  }
}
