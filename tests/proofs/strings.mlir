!string = !fir.box<!fir.heap<!fir.char<1,?>>>
!view = !fir.box<!fir.ptr<!fir.char<1,?>>>

// Assigning a string of another length moves it, which only matters to a pointer.
func.func @assigned(%n: index, %longer: !fir.boxchar<1>) {
  %plain = fir.alloca !string
  %target = fir.alloca !string
  %pointer = fir.alloca !view
  %a = fir.allocmem !fir.char<1,?>(%n : index)
  %b = fir.allocmem !fir.char<1,?>(%n : index)  // open: unconfirmed-conditions
  %boxed_a = fir.embox %a typeparams %n : (!fir.heap<!fir.char<1,?>>, index) -> !string
  %boxed_b = fir.embox %b typeparams %n : (!fir.heap<!fir.char<1,?>>, index) -> !string
  fir.store %boxed_a to %plain : !fir.ref<!string>
  fir.store %boxed_b to %target : !fir.ref<!string>
  %view = fir.rebox %boxed_b : (!string) -> !view
  fir.store %view to %pointer : !fir.ref<!view>
  hlfir.assign %longer to %plain realloc : !fir.boxchar<1>, !fir.ref<!string>
  hlfir.assign %longer to %target realloc : !fir.boxchar<1>, !fir.ref<!string>
  fir.freemem %a : !fir.heap<!fir.char<1,?>>
  fir.freemem %b : !fir.heap<!fir.char<1,?>>
  return
}
