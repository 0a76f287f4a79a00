// Fortran: the array is deallocated after the last use of the pointer into it.
//   allocate(field(n)); edge => field(1); edge = 0; deallocate(field)
func.func @_QPclear(%n: index) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %field = fir.allocmem !fir.array<?xf32>, %n {uniq_name = "_QFclearEfield.alloc"}
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %edge = fir.array_coor %field(%shape) %c1 : (!fir.heap<!fir.array<?xf32>>, !fir.shape<1>, index) -> !fir.ref<f32>
  fir.store %zero to %edge : !fir.ref<f32>
  fir.freemem %field : !fir.heap<!fir.array<?xf32>>
  return
}
