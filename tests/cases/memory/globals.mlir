!M = memref<8xf32>
!Slot = memref<memref<8xf32>>
memref.global "private" @cache : !Slot = uninitialized
func.func private @use(!M)

func.func private @fill() {
  %cache = memref.get_global @cache : !Slot
  %a = memref.alloc() : !M
  memref.store %a, %cache[] : !Slot
  return
}

func.func private @clear() {
  %cache = memref.get_global @cache : !Slot
  %old = memref.load %cache[] : !Slot
  memref.dealloc %old : !M  // expect: double-free
  return
}

func.func @fills_and_clears() {
  call @fill() : () -> ()
  call @clear() : () -> ()
  return
}

func.func @leaves_it_filled() {
  call @fill() : () -> ()
  return
}

func.func @fills_twice() {
  call @fill() : () -> ()  // expect: leak
  call @fill() : () -> ()
  return
}

func.func @clears_twice() {
  call @fill() : () -> ()
  call @clear() : () -> ()
  call @clear() : () -> ()
  return
}

func.func @uses_what_was_cleared() {
  call @fill() : () -> ()
  call @clear() : () -> ()
  %cache = memref.get_global @cache : !Slot
  %stale = memref.load %cache[] : !Slot
  call @use(%stale) : (!M) -> ()  // expect: use-after-free
  return
}

memref.global "private" @weights : !M = uninitialized

func.func private @the_weights() -> !M {
  %weights = memref.get_global @weights : !M
  return %weights : !M
}

func.func @one_global_under_two_names() {
  %true = arith.constant true
  %named = memref.get_global @weights : !M
  %returned = call @the_weights() : () -> !M
  %owned = bufferization.dealloc (%returned : !M) if (%true) retain (%named : !M)
  return
}
