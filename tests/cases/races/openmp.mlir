omp.critical.declare @one
omp.critical.declare @two
func.func private @omp_set_lock(memref<i64>)
func.func private @omp_unset_lock(memref<i64>)

func.func @nowait(%a: memref<9xindex>, %b: memref<9xindex>, %c: memref<9xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        memref.store %i, %a[%i] : memref<9xindex>
        omp.yield
      }
    }
    omp.wsloop nowait schedule(static) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %x = memref.load %a[%c1] : memref<9xindex>
        memref.store %i, %b[%i] : memref<9xindex>
        memref.store %i, %c[%i] : memref<9xindex>  // expect: data-race
        omp.yield
      }
    }
    // The same static schedule gives each thread the same trips.
    omp.wsloop schedule(static) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %next = arith.addi %i, %c1 : index
        %x = memref.load %b[%i] : memref<9xindex>
        %y = memref.load %c[%next] : memref<9xindex>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

func.func @counters(%a: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%c0) to (%c8) inclusive step (%c1) {
        memref.store %i, %a[%i] : memref<8xindex>  // expect: out-of-bounds
        omp.yield
      }
    }
    omp.terminator
  }
  omp.simd {
    omp.loop_nest (%i) : index = (%c1) to (%c8) step (%c1) {
      %before = arith.subi %i, %c1 : index
      %x = memref.load %a[%before] : memref<8xindex>
      memref.store %x, %a[%i] : memref<8xindex>  // expect: data-race
      omp.yield
    }
  }
  return
}

func.func @one_thread(%a: memref<f32>, %b: memref<f32>, %c: memref<f32>, %d: memref<f32>, %x: f32) {
  omp.parallel {
    omp.single {
      memref.store %x, %a[] : memref<f32>
      omp.terminator
    }
    omp.master {
      memref.store %x, %b[] : memref<f32>  // expect: data-race
      memref.store %x, %c[] : memref<f32>
      omp.terminator
    }
    omp.master {
      %0 = memref.load %c[] : memref<f32>
      omp.terminator
    }
    %1 = memref.load %a[] : memref<f32>
    %2 = memref.load %b[] : memref<f32>
    omp.sections {
      omp.section {
        memref.store %x, %d[] : memref<f32>  // expect: data-race
        omp.terminator
      }
      omp.section {
        %3 = memref.load %d[] : memref<f32>
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @critical(%a: memref<f32>, %b: memref<f32>) {
  omp.parallel {
    omp.critical(@one) {
      %x = memref.load %a[] : memref<f32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %a[] : memref<f32>
      memref.store %y, %b[] : memref<f32>  // expect: data-race
      omp.terminator
    }
    omp.critical(@two) {
      %x = memref.load %b[] : memref<f32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @lock(%lock: memref<i64>, %a: memref<f32>) {
  omp.parallel {
    func.call @omp_set_lock(%lock) : (memref<i64>) -> ()
    %x = memref.load %a[] : memref<f32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %a[] : memref<f32>
    func.call @omp_unset_lock(%lock) : (memref<i64>) -> ()
    omp.terminator
  }
  return
}

llvm.func @atomic(%a: !llvm.ptr, %b: !llvm.ptr, %x: i32) {
  omp.parallel {
    omp.atomic.write %a = %x : !llvm.ptr, i32
    omp.atomic.write %b = %x : !llvm.ptr, i32  // expect: data-race
    %0 = llvm.load %b : !llvm.ptr -> i32
    omp.terminator
  }
  llvm.return
}

func.func @teams(%a: memref<8xindex>, %b: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.teams {
    omp.distribute {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        memref.store %i, %a[%i] : memref<8xindex>
        omp.yield
      }
    }
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          memref.store %i, %b[%i] : memref<8xindex>  // expect: data-race
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}
