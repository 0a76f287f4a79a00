!M = memref<8xf32>
func.func private @use(!M)

func.func private @drop_if(%c: i1, %m: !M) {
  scf.if %c {
    memref.dealloc %m : !M
  }
  return
}

func.func @hands_over(%c: i1) {
  %a = memref.alloc() : !M
  func.call @drop_if(%c, %a) : (i1, !M) -> ()
  scf.if %c {
  } else {
    memref.dealloc %a : !M
  }
  return
}

func.func @hands_over_and_frees(%c: i1) {
  %a = memref.alloc() : !M
  func.call @drop_if(%c, %a) : (i1, !M) -> ()
  memref.dealloc %a : !M  // expect: double-free "when %c is true"
  return
}

func.func private @make() -> !M
func.func @owns_what_a_declaration_returns() {
  %a = func.call @make() : () -> !M  // expect: leak warning
  return
}

func.func private @same(%m: !M) -> !M {
  return %m : !M
}

func.func @knows_what_a_body_returns() {
  %a = memref.alloc() : !M
  %b = func.call @same(%a) : (!M) -> !M
  memref.dealloc %b : !M
  return
}

func.func private @leaks_unless(%tidy: i1) {
  %a = memref.alloc() : !M
  scf.if %tidy {
    memref.dealloc %a : !M
  }
  return
}

func.func @always_asks_to_be_tidy() {
  %true = arith.constant true
  func.call @leaks_unless(%true) : (i1) -> ()
  return
}

func.func private @reads(%m: !M) {
  func.call @use(%m) : (!M) -> ()  // expect: use-after-free
  return
}

func.func private @drops(%m: !M) {
  memref.dealloc %m : !M  // expect: invalid-free
  return
}

func.func @passes_bad_buffers() {
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  func.call @reads(%a) : (!M) -> ()
  %stack = memref.alloca() : !M
  func.call @drops(%stack) : (!M) -> ()
  return
}

func.func private @renew(%n: index, %old: !M) -> !M {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %done, ^stop, ^again
^stop:
  return %old : !M
^again:
  %new = memref.alloc() : !M
  memref.dealloc %old : !M
  %fewer = arith.subi %n, %c1 : index
  %last = func.call @renew(%fewer, %new) : (index, !M) -> !M
  return %last : !M
}

func.func @recurses(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  %b = func.call @renew(%n, %a) : (index, !M) -> !M
  %unchanged = arith.cmpi eq, %n, %c0 : index
  scf.if %unchanged {
    func.call @use(%a) : (!M) -> ()
  } else {
    func.call @use(%a) : (!M) -> ()  // expect: use-after-free "when %n is greater than 0"
  }
  memref.dealloc %b : !M
  return
}

func.func @breaks_the_convention(%in: !M, %other: !M) -> !M {
  %true = arith.constant true
  func.call @drop_if(%true, %in) : (i1, !M) -> ()  // expect: frees-argument
  return %other : !M  // expect: returns-borrowed
}

func.func private @fills_a_part(%a: memref<8xf32>, %i: index, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %square = arith.muli %i, %i : index
  %from = arith.remsi %square, %c8 : index
  %to = arith.minsi %i, %c8 : index
  scf.for %j = %from to %to step %c1 {
    memref.store %x, %a[%j] : memref<8xf32>
  }
  return
}

// Each round of the recursion asks the same question of two computed numbers.
func.func @recurs_around_computed_bounds(%a: memref<8xf32>, %i: index, %x: f32, %again: i1) {
  %false = arith.constant false
  func.call @fills_a_part(%a, %i, %x) : (memref<8xf32>, index, f32) -> ()
  scf.if %again {
    func.call @recurs_around_computed_bounds(%a, %i, %x, %false) : (memref<8xf32>, index, f32, i1) -> ()
  }
  return
}

func.func private @small_and_large() -> (memref<2xi8>, memref<64xi8>) {
  %small = memref.alloc() : memref<2xi8>
  %large = memref.alloc() : memref<64xi8>
  return %small, %large : memref<2xi8>, memref<64xi8>
}

func.func @each_result_is_its_own_buffer() {
  %first, %second = func.call @small_and_large() : () -> (memref<2xi8>, memref<64xi8>)  // expect: leak, leak
  return
}
