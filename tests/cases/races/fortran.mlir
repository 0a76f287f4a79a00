!vector = !fir.ref<!fir.array<10xf32>>
!matrix = !fir.ref<!fir.array<10x10xf32>>
!point = !fir.type<point{x:f32,y:f32}>
omp.private {type = private} @integer : i32
omp.private {type = private} @real : f32

// a(i) = a(i + 1) through a private temporary, and b(i) = b(i) through a shared one.
func.func @elements(%arg0: !vector, %arg1: !vector) {
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  %c10 = arith.constant 10 : index
  %shape = fir.shape %c10 : (index) -> !fir.shape<1>
  %a:2 = hlfir.declare %arg0(%shape) {uniq_name = "_QFEa"} : (!vector, !fir.shape<1>) -> (!vector, !vector)
  %b:2 = hlfir.declare %arg1(%shape) {uniq_name = "_QFEb"} : (!vector, !fir.shape<1>) -> (!vector, !vector)
  %counter = fir.alloca i32
  %temporary = fir.alloca f32
  %shared = fir.alloca f32
  omp.parallel {
    omp.wsloop private(@integer %counter -> %i, @real %temporary -> %own : !fir.ref<i32>, !fir.ref<f32>) {
      omp.loop_nest (%trip) : i32 = (%c1) to (%c9) inclusive step (%c1) {
        %variable:2 = hlfir.declare %i {uniq_name = "_QFEi"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
        %t:2 = hlfir.declare %own {uniq_name = "_QFEt"} : (!fir.ref<f32>) -> (!fir.ref<f32>, !fir.ref<f32>)
        hlfir.assign %trip to %variable#0 : i32, !fir.ref<i32>
        %at = fir.load %variable#0 : !fir.ref<i32>
        %next = arith.addi %at, %c1 : i32
        %a_next = hlfir.designate %a#0 (%next) : (!vector, i32) -> !fir.ref<f32>
        %a_at = hlfir.designate %a#0 (%at) : (!vector, i32) -> !fir.ref<f32>
        %b_at = hlfir.designate %b#0 (%at) : (!vector, i32) -> !fir.ref<f32>
        %x = fir.load %a_next : !fir.ref<f32>
        hlfir.assign %x to %t#0 : f32, !fir.ref<f32>
        hlfir.assign %x to %a_at : f32, !fir.ref<f32>  // expect: data-race
        %y = fir.load %b_at : !fir.ref<f32>
        hlfir.assign %y to %shared : f32, !fir.ref<f32>  // expect: data-race
        hlfir.assign %y to %b_at : f32, !fir.ref<f32>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

func.func private @negate(%own: !vector, %other: !vector) {
  %c3 = arith.constant 3 : index
  %from = hlfir.designate %other (%c3) : (!vector, index) -> !fir.ref<f32>
  %to = hlfir.designate %own (%c3) : (!vector, index) -> !fir.ref<f32>
  %x = fir.load %from : !fir.ref<f32>
  %y = arith.negf %x : f32
  hlfir.assign %y to %to : f32, !fir.ref<f32>  // expect: data-race
  return
}

func.func private @clear(%own: !vector, %zero: f32) {
  hlfir.assign %zero to %own : f32, !vector
  return
}

// Each trip passes on its own column, and then the first column too.
func.func @columns(%a: !matrix, %zero: f32) {
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %shape = fir.shape %c10 : (index) -> !fir.shape<1>
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%j) : index = (%c1) to (%c10) inclusive step (%c1) {
        %column = hlfir.designate %a (%c1:%c10:%c1, %j) shape %shape : (!matrix, index, index, index, index, !fir.shape<1>) -> !vector
        fir.call @clear(%column, %zero) : (!vector, f32) -> ()
        omp.yield
      }
    }
    omp.wsloop {
      omp.loop_nest (%j) : index = (%c1) to (%c10) inclusive step (%c1) {
        %column = hlfir.designate %a (%c1:%c10:%c1, %j) shape %shape : (!matrix, index, index, index, index, !fir.shape<1>) -> !vector
        %first = hlfir.designate %a (%c1:%c10:%c1, %c1) shape %shape : (!matrix, index, index, index, index, !fir.shape<1>) -> !vector
        fir.call @negate(%column, %first) : (!vector, !vector) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

func.func @components(%p: !fir.ref<!point>, %q: !fir.ref<!point>, %v: f32) {
  %px = hlfir.designate %p{"x"} : (!fir.ref<!point>) -> !fir.ref<f32>
  %py = hlfir.designate %p{"y"} : (!fir.ref<!point>) -> !fir.ref<f32>
  %qy = hlfir.designate %q{"y"} : (!fir.ref<!point>) -> !fir.ref<f32>
  omp.parallel {
    omp.single nowait {
      hlfir.assign %v to %px : f32, !fir.ref<f32>
      hlfir.assign %v to %qy : f32, !fir.ref<f32>  // expect: data-race
      omp.terminator
    }
    %0 = fir.load %py : !fir.ref<f32>
    %1 = fir.load %qy : !fir.ref<f32>
    omp.terminator
  }
  return
}

func.func private @omp_get_thread_num() -> i32

// After the barrier, each thread sees what thread 0 has stored. Under the lock, each draws a number of its own.
func.func @what_others_store(%a: !vector, %v: f32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %k = fir.alloca i32
  fir.store %c0 to %k : !fir.ref<i32>
  omp.parallel num_threads(%c4 : i32) {
    %me = fir.call @omp_get_thread_num() : () -> i32
    %is_first = arith.cmpi eq, %me, %c0 : i32
    fir.if %is_first {
      fir.store %c1 to %k : !fir.ref<i32>
    }
    omp.barrier
    %at = fir.load %k : !fir.ref<i32>
    %element = hlfir.designate %a (%at) : (!vector, i32) -> !fir.ref<f32>
    %x = fir.load %element : !fir.ref<f32>
    omp.terminator
  }
  fir.store %c0 to %k : !fir.ref<i32>
  omp.parallel {
    %ticket = fir.alloca i32
    omp.critical {
      %old = fir.load %k : !fir.ref<i32>
      %new = arith.addi %old, %c1 : i32
      fir.store %new to %k : !fir.ref<i32>
      fir.store %new to %ticket : !fir.ref<i32>
      omp.terminator
    }
    %at = fir.load %ticket : !fir.ref<i32>
    %element = hlfir.designate %a (%at) : (!vector, i32) -> !fir.ref<f32>
    hlfir.assign %v to %element : f32, !fir.ref<f32>
    omp.terminator
  }
  return
}

// The private copy of the distance starts as the original, which is 1.
func.func @first_private(%a: !vector) {
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  %k = fir.alloca i32
  fir.store %c1 to %k : !fir.ref<i32>
  omp.parallel private(@first %k -> %own : !fir.ref<i32>) {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%c1) to (%c9) inclusive step (%c1) {
        %distance = fir.load %own : !fir.ref<i32>
        %next = arith.addi %i, %distance : i32
        %from = hlfir.designate %a (%next) : (!vector, i32) -> !fir.ref<f32>
        %to = hlfir.designate %a (%i) : (!vector, i32) -> !fir.ref<f32>
        hlfir.assign %from to %to : !fir.ref<f32>, !fir.ref<f32>  // expect: data-race
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

omp.private {type = firstprivate} @first : i32 copy {
^bb0(%original: !fir.ref<i32>, %copy: !fir.ref<i32>):
  hlfir.assign %original to %copy : !fir.ref<i32>, !fir.ref<i32>
  omp.yield(%copy : !fir.ref<i32>)
}

// Each thread reads the original of a first-private copy, and not that of a private one.
func.func @copied_while_written(%x: i32) {
  %copied = fir.alloca i32
  %blank = fir.alloca i32
  omp.parallel {
    omp.master {
      fir.store %x to %copied : !fir.ref<i32>  // expect: data-race
      fir.store %x to %blank : !fir.ref<i32>
      omp.terminator
    }
    omp.wsloop private(@first %copied -> %a, @integer %blank -> %b : !fir.ref<i32>, !fir.ref<i32>) {
      omp.loop_nest (%i) : i32 = (%x) to (%x) inclusive step (%x) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}
