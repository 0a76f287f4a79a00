// real :: a(0:9)
// do i = 1, 10; a(i) = 0; end do
func.func @_QPclear(%arg: !fir.ref<!fir.array<10xf32>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %zero = arith.constant 0.0 : f32
  %shape = fir.shape_shift %c0, %c10 : (index, index) -> !fir.shapeshift<1>
  %a:2 = hlfir.declare %arg(%shape) {uniq_name = "_QFclearEa"} : (!fir.ref<!fir.array<10xf32>>, !fir.shapeshift<1>) -> (!fir.box<!fir.array<10xf32>>, !fir.ref<!fir.array<10xf32>>)
  fir.do_loop %i = %c1 to %c10 step %c1 {
    %element = hlfir.designate %a#0 (%i) : (!fir.box<!fir.array<10xf32>>, index) -> !fir.ref<f32>
    hlfir.assign %zero to %element : f32, !fir.ref<f32>
  }
  return
}
