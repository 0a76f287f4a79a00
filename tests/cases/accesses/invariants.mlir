// What a loop carries unevenly is known by bounds that hold on entry and that each trip keeps.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @push(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c2 = llvm.mlir.constant(2 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %first = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.br ^head(%c0, %c1, %first : i64, i64, !llvm.ptr)
^head(%i: i64, %capacity: i64, %p: !llvm.ptr):
  %goes_on = llvm.icmp "slt" %i, %n : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %fits = llvm.icmp "slt" %i, %capacity : i64
  llvm.cond_br %fits, ^push(%capacity, %p : i64, !llvm.ptr), ^grow
^grow:
  %doubled = llvm.mul %capacity, %c2 : i64
  %bytes = llvm.mul %doubled, %c8 : i64
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %larger = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.br ^push(%doubled, %larger : i64, !llvm.ptr)
^push(%room: i64, %q: !llvm.ptr):
  %at = llvm.getelementptr %q[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next, %room, %q : i64, i64, !llvm.ptr)
^done:
  llvm.store %c0, %p : i64, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @grows_too_late(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c2 = llvm.mlir.constant(2 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %first = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.br ^head(%c0, %c1, %first : i64, i64, !llvm.ptr)
^head(%i: i64, %capacity: i64, %p: !llvm.ptr):
  %goes_on = llvm.icmp "slt" %i, %n : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %fits = llvm.icmp "sle" %i, %capacity : i64
  llvm.cond_br %fits, ^push(%capacity, %p : i64, !llvm.ptr), ^grow
^grow:
  %doubled = llvm.mul %capacity, %c2 : i64
  %bytes = llvm.mul %doubled, %c8 : i64
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %larger = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.br ^push(%doubled, %larger : i64, !llvm.ptr)
^push(%room: i64, %q: !llvm.ptr):
  %at = llvm.getelementptr %q[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr  // open: access
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next, %room, %q : i64, i64, !llvm.ptr)
^done:
  llvm.store %c0, %p : i64, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @grows_only_its_capacity(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c2 = llvm.mlir.constant(2 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %first = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.br ^head(%c0, %c1, %first : i64, i64, !llvm.ptr)
^head(%i: i64, %capacity: i64, %p: !llvm.ptr):
  %goes_on = llvm.icmp "slt" %i, %n : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %fits = llvm.icmp "slt" %i, %capacity : i64
  llvm.cond_br %fits, ^push(%capacity, %p : i64, !llvm.ptr), ^grow
^grow:
  %doubled = llvm.mul %capacity, %c2 : i64
  %bytes = llvm.mul %capacity, %c8 : i64
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %larger = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.br ^push(%doubled, %larger : i64, !llvm.ptr)
^push(%room: i64, %q: !llvm.ptr):
  %at = llvm.getelementptr %q[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr  // expect: out-of-bounds warning
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next, %room, %q : i64, i64, !llvm.ptr)
^done:
  llvm.store %c0, %p : i64, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

func.func @filter(%a: memref<?xf32>, %limit: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %kept = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
    %x = memref.load %a[%i] : memref<?xf32>
    memref.store %x, %a[%count] : memref<?xf32>
    %keeps = arith.cmpf ogt, %x, %limit : f32
    %more = arith.addi %count, %step : index
    %next = arith.select %keeps, %more, %count : index
    scf.yield %next : index
  }
  scf.for %i = %c0 to %kept step %c1 {
    memref.store %limit, %a[%i] : memref<?xf32>
  }
  return
}

func.func @filter_that_skips(%a: memref<?xf32>, %limit: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 2 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %kept = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
    %x = memref.load %a[%i] : memref<?xf32>
    memref.store %x, %a[%count] : memref<?xf32>  // open: access
    %keeps = arith.cmpf ogt, %x, %limit : f32
    %more = arith.addi %count, %step : index
    %next = arith.select %keeps, %more, %count : index
    scf.yield %next : index
  }
  scf.for %i = %c0 to %kept step %c1 {
    memref.store %limit, %a[%i] : memref<?xf32>  // open: access
  }
  return
}

func.func @sum(%a: memref<16xf32>, %n: index, %flag: i1, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : i32
  %c31 = arith.constant 31 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%h = %c31) -> i32 {
    %slot = arith.remsi %h, %c16 : i32
    %at = arith.index_cast %slot : i32 to index
    memref.store %x, %a[%at] : memref<16xf32>
    %mixed = arith.addi %h, %c31 : i32
    %next = arith.select %flag, %mixed, %h : i32
    scf.yield %next : i32
  }
  return
}

// The product wraps on the seventh trip.
func.func @hash(%a: memref<16xf32>, %n: index, %flag: i1, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : i32
  %c31 = arith.constant 31 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%h = %c31) -> i32 {
    %slot = arith.remsi %h, %c16 : i32
    %at = arith.index_cast %slot : i32 to index
    memref.store %x, %a[%at] : memref<16xf32>  // open: access
    %mixed = arith.muli %h, %c31 : i32
    %next = arith.select %flag, %mixed, %h : i32
    scf.yield %next : i32
  }
  return
}

func.func @short_sum(%a: memref<16xf32>, %flag: i1, %x: f32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c16 = arith.constant 16 : i32
  %n = arith.constant 100 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> i32 : i32 {
    %slot = arith.remsi %sum, %c16 : i32
    %at = arith.index_cast %slot : i32 to index
    memref.store %x, %a[%at] : memref<16xf32>
    %more = arith.addi %sum, %i : i32
    %next = arith.select %flag, %more, %sum : i32
    scf.yield %next : i32
  }
  return
}

// The sum wraps after 65,536 trips.
func.func @long_sum(%a: memref<16xf32>, %flag: i1, %x: f32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c16 = arith.constant 16 : i32
  %n = arith.constant 70000 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> i32 : i32 {
    %slot = arith.remsi %sum, %c16 : i32
    %at = arith.index_cast %slot : i32 to index
    memref.store %x, %a[%at] : memref<16xf32>  // open: access
    %more = arith.addi %sum, %i : i32
    %next = arith.select %flag, %more, %sum : i32
    scf.yield %next : i32
  }
  return
}

// The walk that tries the bounds keeps no log of threads.
func.func @beside_a_barrier(%n: index, %keeps: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc(%n) : memref<?xindex>
  omp.parallel {
    omp.barrier
    omp.terminator
  }
  %count = scf.for %i = %c0 to %n step %c1 iter_args(%length = %c0) -> index {
    memref.store %i, %a[%length] : memref<?xindex>
    %longer = arith.addi %length, %c1 : index
    %next = arith.select %keeps, %longer, %length : index
    scf.yield %next : index
  }
  memref.dealloc %a : memref<?xindex>
  return
}
