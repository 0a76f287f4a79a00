!vector = !fir.ref<!fir.array<10xf32>>

// The index and a scalar that is written first belong to the trip. One that is read first does not.
func.func @concurrent(%a: !vector, %t: !fir.ref<f32>, %sum: !fir.ref<f32>) {
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  fir.do_concurrent {
    %i = fir.alloca index {bindc_name = "i"}
    fir.do_concurrent.loop (%trip) = (%c1) to (%c10) step (%c1) {
      fir.store %trip to %i : !fir.ref<index>
      %at = fir.load %i : !fir.ref<index>
      %element = hlfir.designate %a (%at) : (!vector, index) -> !fir.ref<f32>
      %x = fir.load %element : !fir.ref<f32>
      hlfir.assign %x to %t : f32, !fir.ref<f32>
      %y = fir.load %t : !fir.ref<f32>
      %old = fir.load %sum : !fir.ref<f32>
      %new = arith.addf %old, %y : f32
      hlfir.assign %new to %sum : f32, !fir.ref<f32>  // expect: data-race
    }
  }
  return
}

// Lanes read a(i + 1) before they write a(i). Tasks keep no such order, and share their scalars.
func.func @forward(%a: !vector, %t: !fir.ref<f32>) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  omp.simd {
    omp.loop_nest (%i) : index = (%c1) to (%c9) inclusive step (%c1) {
      %next = arith.addi %i, %c1 : index
      %from = hlfir.designate %a (%next) : (!vector, index) -> !fir.ref<f32>
      %to = hlfir.designate %a (%i) : (!vector, index) -> !fir.ref<f32>
      %x = fir.load %from : !fir.ref<f32>
      hlfir.assign %x to %to : f32, !fir.ref<f32>
      omp.yield
    }
  }
  omp.taskloop {
    omp.loop_nest (%i) : index = (%c1) to (%c9) inclusive step (%c1) {
      %from = hlfir.designate %a (%i) : (!vector, index) -> !fir.ref<f32>
      %x = fir.load %from : !fir.ref<f32>
      hlfir.assign %x to %t : f32, !fir.ref<f32>  // expect: data-race
      %y = fir.load %t : !fir.ref<f32>
      omp.yield
    }
  }
  return
}

// A main program's variable is saved, but a thread's copy of one is not.
func.func @_QQmain(%x: f32) {
  omp.parallel {
    %own = fir.alloca f32 {bindc_name = "t", pinned, uniq_name = "_QFEt"}
    hlfir.assign %x to %own : f32, !fir.ref<f32>
    omp.terminator
  }
  return
}
