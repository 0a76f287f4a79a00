// To pass unwritten bits on is not to use them.
func.func private @sink(f32)

func.func private @pick(%a: f32, %b: f32) -> f32 {
  return %a : f32
}

func.func @block_arg_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>
  cf.br ^next(%b, %x : f32, f32)
^next(%p: f32, %q: f32):
  %r = arith.addf %q, %x : f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @block_arg_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>  // expect: uninitialized-read
  cf.br ^next(%b, %x : f32, f32)
^next(%p: f32, %q: f32):
  %r = arith.addf %p, %x : f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @correlated_use_right(%c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>
  %y = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %b : f32
  }
  scf.if %c {
    func.call @sink(%y) : (f32) -> ()
  }
  %r = arith.addf %x, %x : f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @correlated_use_wrong(%c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>  // expect: uninitialized-read
  %y = scf.if %c -> f32 {
    scf.yield %b : f32
  } else {
    scf.yield %b : f32
  }
  scf.if %c {
    func.call @sink(%y) : (f32) -> ()
  }
  %r = arith.addf %x, %x : f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @while_unused_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>
  %y:3 = scf.while (%i = %c0, %p = %b, %q = %x) : (index, f32, f32) -> (index, f32, f32) {
    %go = arith.cmpi ult, %i, %c4 : index
    scf.condition(%go) %i, %p, %q : index, f32, f32
  } do {
  ^bb0(%j: index, %s: f32, %t: f32):
    %k = arith.addi %j, %c1 : index
    %u = arith.addf %s, %x : f32
    scf.yield %k, %u, %t : index, f32, f32
  }
  %r = arith.addf %y#2, %x : f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @while_unused_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>  // expect: uninitialized-read
  %y:3 = scf.while (%i = %c0, %p = %b, %q = %x) : (index, f32, f32) -> (index, f32, f32) {
    %go = arith.cmpi ult, %i, %c4 : index
    scf.condition(%go) %i, %p, %q : index, f32, f32
  } do {
  ^bb0(%j: index, %s: f32, %t: f32):
    %k = arith.addi %j, %c1 : index
    %u = arith.addf %s, %x : f32
    scf.yield %k, %u, %t : index, f32, f32
  }
  %r = arith.addf %y#1, %x : f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @init_overwritten_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %b) -> f32 {
    scf.yield %x : f32
  }
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @init_overwritten_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>  // expect: uninitialized-read warning
  %r = scf.for %i = %c0 to %c0 step %c1 iter_args(%a = %b) -> f32 {
    scf.yield %x : f32
  }
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @ignored_argument_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>
  %r = func.call @pick(%x, %b) : (f32, f32) -> f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @ignored_argument_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.load %m[%c3] : memref<4xf32>  // expect: uninitialized-read
  %r = func.call @pick(%b, %x) : (f32, f32) -> f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func private @choose(%first: i1, %a: f32, %b: f32) -> f32 {
  %twice = arith.addf %b, %b : f32
  %r = arith.select %first, %a, %twice : f32
  return %r : f32
}

func.func private @add(%a: f32, %b: f32) -> f32 {
  %r = arith.addf %a, %b : f32
  return %r : f32
}

func.func @callee_may_drop_it(%x: f32) -> (f32, f32) {
  %yes = arith.constant true
  %m = memref.alloca() : memref<f32>
  %n = memref.alloca() : memref<f32>
  %dropped = memref.load %m[] : memref<f32>
  %added = memref.load %n[] : memref<f32>  // expect: uninitialized-read
  %0 = call @choose(%yes, %x, %dropped) : (i1, f32, f32) -> f32
  %1 = call @add(%x, %added) : (f32, f32) -> f32
  return %0, %1 : f32, f32
}

func.func private @both(%m: memref<f32>, %n: memref<f32>) -> (f32, f32) {
  %dropped = memref.load %m[] : memref<f32>
  %used = memref.load %n[] : memref<f32>  // expect: uninitialized-read
  return %dropped, %used : f32, f32
}

func.func @caller_drops_one() -> f32 {
  %m = memref.alloca() : memref<f32>
  %n = memref.alloca() : memref<f32>
  %r:2 = call @both(%m, %n) : (memref<f32>, memref<f32>) -> (f32, f32)
  return %r#1 : f32
}
