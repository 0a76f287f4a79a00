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
