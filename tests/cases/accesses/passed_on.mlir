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
