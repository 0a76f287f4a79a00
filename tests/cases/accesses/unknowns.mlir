// A loop as `-lift-cf-to-scf` leaves it.
func.func @bad(%a: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 9 : index
  %yes = arith.constant 1 : i32
  %no = arith.constant 0 : i32
  %none = ub.poison : index
  %last = scf.while (%i = %c0) : (index) -> index {
    %below = arith.cmpi slt, %i, %end : index
    %r:2 = scf.if %below -> (index, i32) {
      memref.store %x, %a[%i] : memref<8xf32>  // expect: out-of-bounds
      %next = arith.addi %i, %c1 : index
      scf.yield %next, %yes : index, i32
    } else {
      scf.yield %none, %no : index, i32
    }
    %again = arith.trunci %r#1 : i32 to i1
    scf.condition(%again) %r#0 : index
  } do {
  ^bb0(%j: index):
    scf.yield %j : index
  }
  return
}

func.func @good(%a: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 8 : index
  %yes = arith.constant 1 : i32
  %no = arith.constant 0 : i32
  %none = ub.poison : index
  %last = scf.while (%i = %c0) : (index) -> index {
    %below = arith.cmpi slt, %i, %end : index
    %r:2 = scf.if %below -> (index, i32) {
      memref.store %x, %a[%i] : memref<8xf32>
      %next = arith.addi %i, %c1 : index
      scf.yield %next, %yes : index, i32
    } else {
      scf.yield %none, %no : index, i32
    }
    %again = arith.trunci %r#1 : i32 to i1
    scf.condition(%again) %r#0 : index
  } do {
  ^bb0(%j: index):
    scf.yield %j : index
  }
  return
}

// -----

// Two carried buffers keep their size.
func.func @bad(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %at = arith.constant 8 : index
  %a = memref.alloca(%c8) : memref<?xf32>
  %b = memref.alloca(%c8) : memref<?xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %a, %new = %b) -> (memref<?xf32>, memref<?xf32>) {
    memref.store %x, %new[%at] : memref<?xf32>  // expect: out-of-bounds
    scf.yield %new, %old : memref<?xf32>, memref<?xf32>
  }
  return
}

func.func @good(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %at = arith.constant 7 : index
  %a = memref.alloca(%c8) : memref<?xf32>
  %b = memref.alloca(%c8) : memref<?xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %a, %new = %b) -> (memref<?xf32>, memref<?xf32>) {
    memref.store %x, %new[%at] : memref<?xf32>
    scf.yield %new, %old : memref<?xf32>, memref<?xf32>
  }
  return
}

// -----

// Data from outside may take any branch. What the program itself decides, in a way that is not followed, may not.
func.func @by_data(%flags: memref<4xi1>, %a: memref<4xf32>, %i: index, %x: f32) {
  %c4 = arith.constant 4 : index
  %flag = memref.load %flags[%i] : memref<4xi1>  // open: access
  scf.if %flag {
    memref.store %x, %a[%c4] : memref<4xf32>  // expect: out-of-bounds
  }
  return
}

func.func @by_an_unknown(%a: memref<4xf32>, %n: index, %x: f32) {
  %c4 = arith.constant 4 : index
  %bits = math.ctpop %n : index
  %flag = arith.cmpi eq, %bits, %c4 : index
  scf.if %flag {
    memref.store %x, %a[%c4] : memref<4xf32>  // expect: out-of-bounds warning
  }
  return
}

func.func private @if_long(%a: memref<?xf32>, %length: index, %x: f32) {
  %c99 = arith.constant 99 : index
  %is_long = arith.cmpi sgt, %length, %c99 : index
  scf.if %is_long {
    memref.store %x, %a[%c99] : memref<?xf32>  // open: access
  }
  return
}

func.func @guarded_in_the_callee(%n: index, %x: f32) {
  %c64 = arith.constant 64 : index
  %a = memref.alloca(%c64) : memref<?xf32>
  %bits = math.ctpop %n : index
  call @if_long(%a, %bits, %x) : (memref<?xf32>, index, f32) -> ()
  return
}

// -----

// An update that only clears or sets bits computes nothing from the old ones.
func.func @bad(%bits: i8) {
  %byte = memref.alloca() : memref<i8>
  %old = memref.atomic_rmw addi %bits, %byte[] : (i8, memref<i8>) -> i8  // expect: uninitialized-read
  return
}

func.func @good(%bits: i8) {
  %byte = memref.alloca() : memref<i8>
  %old = memref.atomic_rmw andi %bits, %byte[] : (i8, memref<i8>) -> i8
  return
}

// -----

// `tensor.dim` gives the size that the tensor was made with.
func.func @bad(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %back = arith.constant 0 : index
  %t = tensor.splat %x[%n] : tensor<?xf32>
  %size = tensor.dim %t, %c0 : tensor<?xf32>
  %at = arith.subi %size, %back : index
  %y = tensor.extract %t[%at] : tensor<?xf32>  // expect: out-of-bounds
  return %y : f32
}

func.func @good(%x: f32) -> f32 {
  %n = arith.constant 3 : index
  %c0 = arith.constant 0 : index
  %back = arith.constant 1 : index
  %t = tensor.splat %x[%n] : tensor<?xf32>
  %size = tensor.dim %t, %c0 : tensor<?xf32>
  %at = arith.subi %size, %back : index
  %y = tensor.extract %t[%at] : tensor<?xf32>
  return %y : f32
}

// -----

// The test shows that the pointer may be null. Whether @report returns is not known.
llvm.func @report()
llvm.func @goes_on(%p: !llvm.ptr, %n: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %is_missing = llvm.icmp "eq" %p, %null : !llvm.ptr
  llvm.cond_br %is_missing, ^missing, ^store
^missing:
  llvm.call @report() : () -> ()
  llvm.br ^store
^store:
  llvm.store %n, %p : i32, !llvm.ptr  // expect: null-dereference warning
  llvm.return
}

llvm.func @stops(%p: !llvm.ptr, %n: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %is_missing = llvm.icmp "eq" %p, %null : !llvm.ptr
  llvm.cond_br %is_missing, ^missing, ^store
^missing:
  llvm.call @report() : () -> ()
  llvm.unreachable
^store:
  llvm.store %n, %p : i32, !llvm.ptr  // open: access
  llvm.return
}

// -----

llvm.func @read(i32, !llvm.ptr, i64) -> i64
llvm.func @from_a_file(%file: i32, %n: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %word = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %count = llvm.call @read(%file, %word, %n) : (i32, !llvm.ptr, i64) -> i64  // open: access
  llvm.return
}
