// A dummy argument or a pointer may have a shape of more elements than it was given.
!Six = !fir.array<6xf32>
!Square = !fir.array<3x3xf32>
!Rows = !fir.box<!fir.ptr<!fir.array<?x?xf32>>>

func.func private @_QPsquare(%given: !fir.ref<!Square>, %v: f32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %shape = fir.shape %c3, %c3 : (index, index) -> !fir.shape<2>
  %b:2 = hlfir.declare %given(%shape) {uniq_name = "_QFsquareEb"} : (!fir.ref<!Square>, !fir.shape<2>) -> (!fir.ref<!Square>, !fir.ref<!Square>)
  %good = hlfir.designate %b#0 (%c3, %c2) : (!fir.ref<!Square>, index, index) -> !fir.ref<f32>
  hlfir.assign %v to %good : f32, !fir.ref<f32>
  %bad = hlfir.designate %b#0 (%c2, %c3) : (!fir.ref<!Square>, index, index) -> !fir.ref<f32>  // expect: out-of-bounds
  hlfir.assign %v to %bad : f32, !fir.ref<f32>
  hlfir.assign %v to %b#0 : f32, !fir.ref<!Square>  // expect: out-of-bounds
  return
}

func.func @_QPshort(%v: f32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %memory = fir.alloca !Six
  %shape = fir.shape %c6 : (index) -> !fir.shape<1>
  %a:2 = hlfir.declare %memory(%shape) {uniq_name = "_QFshortEa"} : (!fir.ref<!Six>, !fir.shape<1>) -> (!fir.ref<!Six>, !fir.ref<!Six>)
  %passed = fir.convert %a#0 : (!fir.ref<!Six>) -> !fir.ref<!Square>
  fir.call @_QPsquare(%passed, %v) : (!fir.ref<!Square>, f32) -> ()
  %box = fir.embox %a#0(%shape) : (!fir.ref<!Six>, !fir.shape<1>) -> !fir.box<!fir.ptr<!fir.array<?xf32>>>
  %square = fir.shape %c3, %c3 : (index, index) -> !fir.shape<2>
  %p = fir.rebox %box(%square) : (!fir.box<!fir.ptr<!fir.array<?xf32>>>, !fir.shape<2>) -> !Rows
  %good = hlfir.designate %p (%c3, %c2) : (!Rows, index, index) -> !fir.ref<f32>
  hlfir.assign %v to %good : f32, !fir.ref<f32>
  %bad = hlfir.designate %p (%c2, %c3) : (!Rows, index, index) -> !fir.ref<f32>  // expect: out-of-bounds
  hlfir.assign %v to %bad : f32, !fir.ref<f32>
  return
}

// -----

!Six = !fir.array<6xf32>
!Four = !fir.array<4xf32>
!Some = !fir.box<!fir.array<?xf32>>

func.func private @_QPshaped(%given: !Some, %v: f32) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %y:2 = hlfir.declare %given {uniq_name = "_QFshapedEy"} : (!Some) -> (!Some, !Some)
  %good = hlfir.designate %y#0 (%c3) : (!Some, index) -> !fir.ref<f32>
  hlfir.assign %v to %good : f32, !fir.ref<f32>
  %bad = hlfir.designate %y#0 (%c4) : (!Some, index) -> !fir.ref<f32>  // expect: out-of-bounds
  hlfir.assign %v to %bad : f32, !fir.ref<f32>
  return
}

func.func private @_QPof_element(%given: !fir.ref<!Four>, %v: f32) {
  %c4 = arith.constant 4 : index
  %shape = fir.shape %c4 : (index) -> !fir.shape<1>
  %x:2 = hlfir.declare %given(%shape) {uniq_name = "_QFelementEx"} : (!fir.ref<!Four>, !fir.shape<1>) -> (!fir.ref<!Four>, !fir.ref<!Four>)
  %box = fir.embox %x#0(%shape) : (!fir.ref<!Four>, !fir.shape<1>) -> !fir.box<!Four>
  %passed = fir.convert %box : (!fir.box<!Four>) -> !Some
  fir.call @_QPshaped(%passed, %v) : (!Some, f32) -> ()
  return
}

func.func private @_QPof_section(%given: !fir.ref<!Four>) {
  %c4 = arith.constant 4 : index
  %copy = fir.alloca !Four
  %shape = fir.shape %c4 : (index) -> !fir.shape<1>
  %x:2 = hlfir.declare %given(%shape) {uniq_name = "_QFsectionEx"} : (!fir.ref<!Four>, !fir.shape<1>) -> (!fir.ref<!Four>, !fir.ref<!Four>)
  hlfir.assign %x#0 to %copy : !fir.ref<!Four>, !fir.ref<!Four>  // expect: out-of-bounds
  return
}

func.func private @_QPfits(%given: !fir.ref<!Four>, %v: f32) {
  %c4 = arith.constant 4 : index
  %shape = fir.shape %c4 : (index) -> !fir.shape<1>
  %x:2 = hlfir.declare %given(%shape) {uniq_name = "_QFfitsEx"} : (!fir.ref<!Four>, !fir.shape<1>) -> (!fir.ref<!Four>, !fir.ref<!Four>)
  hlfir.assign %v to %x#0 : f32, !fir.ref<!Four>
  return
}

func.func @_QPparts(%v: f32) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %memory = fir.alloca !Six
  %shape = fir.shape %c6 : (index) -> !fir.shape<1>
  %a:2 = hlfir.declare %memory(%shape) {uniq_name = "_QFpartsEa"} : (!fir.ref<!Six>, !fir.shape<1>) -> (!fir.ref<!Six>, !fir.ref<!Six>)
  %third = hlfir.designate %a#0 (%c3) : (!fir.ref<!Six>, index) -> !fir.ref<f32>
  %last_four = fir.convert %third : (!fir.ref<f32>) -> !fir.ref<!Four>
  fir.call @_QPfits(%last_four, %v) : (!fir.ref<!Four>, f32) -> ()
  %fourth = hlfir.designate %a#0 (%c4) : (!fir.ref<!Six>, index) -> !fir.ref<f32>
  %last_three = fir.convert %fourth : (!fir.ref<f32>) -> !fir.ref<!Four>
  fir.call @_QPof_element(%last_three, %v) : (!fir.ref<!Four>, f32) -> ()
  %three = fir.shape %c3 : (index) -> !fir.shape<1>
  %section = hlfir.designate %a#0 (%c4:%c6:%c1) shape %three : (!fir.ref<!Six>, index, index, index, !fir.shape<1>) -> !fir.ref<!fir.array<3xf32>>
  %short = fir.convert %section : (!fir.ref<!fir.array<3xf32>>) -> !fir.ref<!Four>
  fir.call @_QPof_section(%short) : (!fir.ref<!Four>) -> ()
  return
}
