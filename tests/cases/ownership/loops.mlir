!M = memref<8xf32>
func.func private @use(!M)

func.func @frees_on_each_trip(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M  // expect: leak "when the loop at line 8 does not run"
  scf.for %i = %c0 to %n step %c1 {
    memref.dealloc %a : !M  // expect: double-free "when the loop at line 8 is past its first trip"
  }
  return
}

func.func @has_one_trip() {
  %a = memref.alloc() : !M
  affine.for %i = 0 to 4 step 4 {
    memref.dealloc %a : !M
  }
  %b = memref.alloc() : !M
  scf.forall (%i, %j) in (1, 1) {
    memref.dealloc %b : !M
  }
  return
}

func.func @frees_on_the_last_trip_and_if_there_is_none(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  %final = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @use(%a) : (!M) -> ()
    %is_last = arith.cmpi eq, %i, %final : index
    scf.if %is_last {
      memref.dealloc %a : !M
    }
  }
  %empty = arith.cmpi eq, %n, %c0 : index
  scf.if %empty {
    memref.dealloc %a : !M
  }
  return
}

func.func @spares_the_first_trip(%from: index, %to: index, %step: index, %in: !M) {
  %last = scf.for %i = %from to %to step %step iter_args(%it = %in) -> !M {
    %next = memref.alloc() : !M
    %later = arith.cmpi ne, %i, %from : index
    scf.if %later {
      memref.dealloc %it : !M
    }
    scf.yield %next : !M
  }
  %ran = arith.cmpi slt, %from, %to : index
  scf.if %ran {
    memref.dealloc %last : !M
  }
  return
}

func.func @swaps_an_even_number_of_times() {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  %r:2 = affine.for %i = 0 to 10 iter_args(%x = %a, %y = %b) -> (!M, !M) {
    affine.yield %y, %x : !M, !M
  }
  memref.dealloc %r#0 : !M
  memref.dealloc %b : !M
  return
}

func.func @swaps_an_odd_number_of_times() {
  %a = memref.alloc() : !M  // expect: leak
  %b = memref.alloc() : !M
  %r:2 = affine.for %i = 0 to 11 iter_args(%x = %a, %y = %b) -> (!M, !M) {
    affine.yield %y, %x : !M, !M
  }
  memref.dealloc %r#0 : !M
  memref.dealloc %b : !M  // expect: double-free
  return
}

func.func @fails_on_the_sixth_trip(%n: index, %in: !M) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  %r:6 = scf.for %i = %c0 to %n step %c1
      iter_args(%0 = %in, %1 = %in, %2 = %in, %3 = %in, %4 = %in, %5 = %a) -> (!M, !M, !M, !M, !M, !M) {
    func.call @use(%0) : (!M) -> ()  // expect: use-after-free
    scf.yield %1, %2, %3, %4, %5, %0 : !M, !M, !M, !M, !M, !M
  }
  return
}

func.func private @coin() -> i1
func.func @irreducible(%c: i1) {
  %a = memref.alloc() : !M
  cf.cond_br %c, ^ping(%a : !M), ^pong(%a : !M)
^ping(%x: !M):
  %b = memref.alloc() : !M
  memref.dealloc %x : !M
  cf.br ^pong(%b : !M)
^pong(%y: !M):
  %again = func.call @coin() : () -> i1
  cf.cond_br %again, ^ping(%y : !M), ^done
^done:
  memref.dealloc %y : !M
  return
}

func.func @irreducible_and_leaking(%c: i1) {
  %a = memref.alloc() : !M
  cf.cond_br %c, ^ping, ^pong(%a : !M)
^ping:
  %b = memref.alloc() : !M  // expect: leak
  cf.br ^pong(%a : !M)
^pong(%y: !M):
  %again = func.call @coin() : () -> i1
  cf.cond_br %again, ^ping, ^done
^done:
  memref.dealloc %y : !M
  return
}

func.func @never_ends() {
  %once = memref.alloc() : !M
  cf.br ^serve
^serve:
  %each_time = memref.alloc() : !M  // expect: leak
  func.call @use(%once) : (!M) -> ()
  cf.br ^serve
}

func.func @linalg_body(%out: !M) {
  %table = memref.alloc() : !M
  memref.dealloc %table : !M
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%out : !M) {
  ^bb0(%x: f32):
    %i = linalg.index 0 : index
    %y = memref.load %table[%i] : !M  // expect: use-after-free
    %scratch = memref.alloc() : !M  // expect: leak
    linalg.yield %y : f32
  }
  return
}
