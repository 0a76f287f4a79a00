!vector = !fir.ref<!fir.array<8xf32>>
!bytes = !fir.ref<!fir.array<36xi8>>
!heap = !fir.heap<!fir.array<8xf32>>
omp.private {type = private} @integer : i32
fir.global @overlaid : !fir.array<36xi8>

// Two static loops share out their trips alike only if their chunks agree.
func.func @chunks(%a: memref<8xindex>, %b: memref<8xindex>, %pairs: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.wsloop nowait schedule(static = %c2 : index) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %pair = arith.divui %i, %c2 : index
        memref.store %i, %pairs[%pair] : memref<4xindex>
        memref.store %i, %a[%i] : memref<8xindex>
        memref.store %i, %b[%i] : memref<8xindex>  // expect: data-race
        omp.yield
      }
    }
    omp.wsloop nowait schedule(static = %c2 : index) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %x = memref.load %a[%i] : memref<8xindex>
        omp.yield
      }
    }
    omp.wsloop schedule(static) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %x = memref.load %b[%i] : memref<8xindex>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// Of collapsed loops, every counter has to agree.
func.func @collapsed(%a: memref<8x8xindex>, %b: memref<8x8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.wsloop nowait schedule(static) {
      omp.loop_nest (%i, %j) : index = (%c0, %c0) to (%c8, %c8) step (%c1, %c1) collapse(2) {
        memref.store %i, %a[%i, %j] : memref<8x8xindex>
        memref.store %i, %b[%i, %j] : memref<8x8xindex>  // expect: data-race
        omp.yield
      }
    }
    omp.wsloop schedule(static) {
      "omp.loop_nest"(%c0, %c0, %c8, %c8, %c1, %c1) <{collapse_num_loops = 2 : i64}> ({
      ^bb0(%i: index, %j: index):
        %x = memref.load %a[%i, %j] : memref<8x8xindex>
        %y = memref.load %b[%c0, %j] : memref<8x8xindex>
        omp.yield
      }) : (index, index, index, index, index, index) -> ()
    }
    omp.terminator
  }
  return
}

// A reduction orders its own threads or lanes, and not those of the team around it.
func.func @reductions(%s: !fir.ref<f32>, %t: !fir.ref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.parallel {
      omp.wsloop reduction(@add %s -> %own : !fir.ref<f32>) {  // expect: data-race
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          %x = fir.load %own : !fir.ref<f32>
          fir.store %x to %own : !fir.ref<f32>
          omp.yield
        }
      }
      omp.terminator
    }
    omp.simd reduction(@add %t -> %own : !fir.ref<f32>) {  // expect: data-race
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %x = fir.load %own : !fir.ref<f32>
        fir.store %x to %own : !fir.ref<f32>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// Not decided: Flang has the last lane store the index of a simd loop into the shared original.
func.func @last_index(%index: !fir.ref<i32>) {
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  omp.parallel {
    omp.simd private(@integer %index -> %own : !fir.ref<i32>) {
      omp.loop_nest (%i) : i32 = (%c1) to (%c8) inclusive step (%c1) {
        %is_last = arith.cmpi eq, %i, %c8 : i32
        fir.if %is_last {
          hlfir.assign %i to %index : i32, !fir.ref<i32>
        }
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// Not decided, though it races: all threads write what one of them has allocated.
func.func @published(%shared: !fir.ref<!fir.box<!heap>>, %x: f32) {
  %c8 = arith.constant 8 : index
  %shape = fir.shape %c8 : (index) -> !fir.shape<1>
  omp.parallel {
    omp.single {
      %new = fir.allocmem !fir.array<8xf32>
      %box = fir.embox %new(%shape) : (!heap, !fir.shape<1>) -> !fir.box<!heap>
      fir.store %box to %shared : !fir.ref<!fir.box<!heap>>
      omp.terminator
    }
    %array = fir.load %shared : !fir.ref<!fir.box<!heap>>
    %last = hlfir.designate %array (%c8) : (!fir.box<!heap>, index) -> !fir.ref<f32>
    hlfir.assign %x to %last : f32, !fir.ref<f32>
    omp.terminator
  }
  return
}

// In WHERE and FORALL all threads may read one array. If they assign to one, that is not decided.
func.func @masked(%a: !vector) {
  omp.parallel {
    %own = fir.alloca !fir.array<8xf32>
    hlfir.region_assign {
      hlfir.yield %a : !vector
    } to {
      hlfir.yield %own : !vector
    }
    omp.terminator
  }
  omp.parallel {
    %x = arith.constant 0.0 : f32
    hlfir.region_assign {
      hlfir.yield %x : f32
    } to {
      "hlfir.yield"(%a) ({}) : (!vector) -> ()
    }
    omp.terminator
  }
  return
}

// Not decided, though it races: under EQUIVALENCE, f(1) is e(2).
func.func @equivalence(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %storage = fir.address_of(@overlaid) : !bytes
  %first = fir.coordinate_of %storage, %c0 : (!bytes, index) -> !fir.ref<i8>
  %second = fir.coordinate_of %storage, %c4 : (!bytes, index) -> !fir.ref<i8>
  %e = fir.convert %first : (!fir.ref<i8>) -> !fir.ptr<!fir.array<8xf32>>
  %f = fir.convert %second : (!fir.ref<i8>) -> !fir.ptr<!fir.array<8xf32>>
  %e2 = hlfir.designate %e (%c2) : (!fir.ptr<!fir.array<8xf32>>, index) -> !fir.ref<f32>
  %f1 = hlfir.designate %f (%c1) : (!fir.ptr<!fir.array<8xf32>>, index) -> !fir.ref<f32>
  omp.parallel {
    omp.master {
      hlfir.assign %x to %f1 : f32, !fir.ref<f32>
      omp.terminator
    }
    %y = fir.load %e2 : !fir.ref<f32>
    omp.terminator
  }
  return
}
