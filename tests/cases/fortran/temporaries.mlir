!Reals = !fir.array<4xf32>
!Value = !hlfir.expr<4xf32>
!Temporary = !fir.box<!fir.heap<!fir.array<?xf32>>>
!Section = !fir.box<!fir.array<?xf32>>

func.func private @_QPshow(!fir.ref<!Reals>)

func.func @an_expression(%x: !fir.ref<!Reals>, %shift: i32) {
  %kept = hlfir.cshift %x %shift : (!fir.ref<!Reals>, i32) -> !Value  // expect: leak
  %e = hlfir.cshift %x %shift : (!fir.ref<!Reals>, i32) -> !Value
  hlfir.assign %e to %x : !Value, !fir.ref<!Reals>
  hlfir.destroy %e : !Value
  %total = hlfir.sum %e : (!Value) -> f32  // expect: use-after-free
  return
}

func.func @moved_if_the_flag_says_so(%must_free: i1) {
  %storage = fir.allocmem !Reals  // expect: leak "when %must_free is false"
  %e = hlfir.as_expr %storage move %must_free : (!fir.heap<!Reals>, i1) -> !Value
  hlfir.destroy %e : !Value
  return
}

func.func @associated(%x: !fir.ref<!Reals>, %shift: i32, %shape: !fir.shape<1>) {
  %e = hlfir.cshift %x %shift : (!fir.ref<!Reals>, i32) -> !Value
  %t:3 = hlfir.associate %e(%shape) : (!Value, !fir.shape<1>) -> (!fir.ref<!Reals>, !fir.ref<!Reals>, i1)
  fir.call @_QPshow(%t#0) : (!fir.ref<!Reals>) -> ()
  hlfir.end_associate %t#1, %t#2 : !fir.ref<!Reals>, i1
  fir.call @_QPshow(%t#0) : (!fir.ref<!Reals>) -> ()  // expect: use-after-free
  hlfir.destroy %e : !Value
  return
}

func.func @copied_in(%x: !Section, %back: i1) {
  %t = fir.alloca !Temporary
  %dense:2 = hlfir.copy_in %x to %t : (!Section, !fir.ref<!Temporary>) -> (!Section, i1)  // expect: leak "when %back is false"
  fir.if %back {
    hlfir.copy_out %t, %dense#1 to %x : (!fir.ref<!Temporary>, i1, !Section) -> ()
  }
  return
}

!Flags = !fir.array<4x!fir.logical<4>>

func.func @a_mask_that_is_cleaned_up_too_soon(%x: !fir.ref<!Reals>, %zero: f32) {
  %false = arith.constant false
  hlfir.where {  // expect: use-after-free
    %mask = fir.allocmem !Flags
    %e = hlfir.as_expr %mask move %false : (!fir.heap<!Flags>, i1) -> !hlfir.expr<4x!fir.logical<4>>
    hlfir.yield %e : !hlfir.expr<4x!fir.logical<4>> cleanup {
      fir.freemem %mask : !fir.heap<!Flags>
    }
  } do {
    hlfir.region_assign {
      hlfir.yield %zero : f32
    } to {
      hlfir.yield %x : !fir.ref<!Reals>
    }
  }
  return
}

func.func @a_mask_that_is_moved(%x: !fir.ref<!Reals>, %zero: f32) {
  %true = arith.constant true
  hlfir.where {
    %mask = fir.allocmem !Flags
    %e = hlfir.as_expr %mask move %true : (!fir.heap<!Flags>, i1) -> !hlfir.expr<4x!fir.logical<4>>
    hlfir.yield %e : !hlfir.expr<4x!fir.logical<4>> cleanup {
      hlfir.destroy %e : !hlfir.expr<4x!fir.logical<4>>
    }
  } do {
    hlfir.region_assign {
      hlfir.yield %zero : f32
    } to {
      hlfir.yield %x : !fir.ref<!Reals>
    }
  }
  return
}
