// Blocks of a loop nest whose size is worked out at run time, as -async-parallel-for makes them.

func.func private @block(%block: index, %size: index, %rows: index, %columns: index, %a: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.muli %block, %size : index
  %end = arith.addi %first, %size : index
  %last = arith.subi %end, %c1 : index
  %j0 = arith.remsi %first, %columns : index
  %j1 = arith.remsi %last, %columns : index
  %q0 = arith.divsi %first, %columns : index
  %q1 = arith.divsi %last, %columns : index
  %i0 = arith.remsi %q0, %rows : index
  %i1 = arith.remsi %q1, %rows : index
  %i_end = arith.addi %i1, %c1 : index
  %j_end = arith.addi %j1, %c1 : index
  scf.for %i = %i0 to %i_end step %c1 {
    %is_first = arith.cmpi eq, %i, %i0 : index
    %is_last = arith.cmpi eq, %i, %i1 : index
    %from = arith.select %is_first, %j0, %c0 : index
    %to = arith.select %is_last, %j_end, %columns : index
    scf.for %j = %from to %to step %c1 {
      memref.store %x, %a[%i, %j] : memref<?x?xf32>
      %right = arith.addi %j, %c1 : index
      memref.store %x, %a[%i, %right] : memref<?x?xf32>  // open: access
      %above = arith.subi %i, %c1 : index
      memref.store %x, %a[%above, %j] : memref<?x?xf32>  // expect: out-of-bounds warning
    }
  }
  return
}

func.func private @halve(%start: index, %end: index, %size: index, %rows: index, %columns: index, %a: memref<?x?xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.while (%stop = %end) : (index) -> index {
    %count = arith.subi %stop, %start : index
    %is_many = arith.cmpi sgt, %count, %c1 : index
    scf.condition(%is_many) %stop : index
  } do {
  ^bb0(%stop: index):
    %count = arith.subi %stop, %start : index
    %half = arith.divsi %count, %c2 : index
    %middle = arith.addi %start, %half : index
    func.call @hand_on(%middle, %stop, %size, %rows, %columns, %a, %x) : (index, index, index, index, index, memref<?x?xf32>, f32) -> ()
    scf.yield %middle : index
  }
  func.call @block(%start, %size, %rows, %columns, %a, %x) : (index, index, index, index, memref<?x?xf32>, f32) -> ()
  return
}

func.func private @hand_on(%start: index, %end: index, %size: index, %rows: index, %columns: index, %a: memref<?x?xf32>, %x: f32) {
  func.call @halve(%start, %end, %size, %rows, %columns, %a, %x) : (index, index, index, index, index, memref<?x?xf32>, f32) -> ()
  return
}

func.func @in_blocks(%rows: index, %columns: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %a = memref.alloca(%rows, %columns) : memref<?x?xf32>
  %total = arith.muli %rows, %columns : index
  %size = arith.ceildivsi %total, %c32 : index
  %count = arith.ceildivsi %total, %size : index
  func.call @halve(%c0, %count, %size, %rows, %columns, %a, %x) : (index, index, index, index, index, memref<?x?xf32>, f32) -> ()
  return
}

// The number of trips of a loop in steps of 3, as -arith-expand rounds it up.
func.func @in_steps(%n: index, %k: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %false = arith.constant false
  %a = memref.alloca(%n) : memref<?xf32>
  %q = arith.divsi %n, %c3 : index
  %back = arith.muli %q, %c3 : index
  %is_inexact = arith.cmpi ne, %n, %back : index
  %is_negative = arith.cmpi slt, %n, %c0 : index
  %is_natural = arith.cmpi eq, %is_negative, %false : i1
  %is_short = arith.andi %is_inexact, %is_natural : i1
  %more = arith.addi %q, %c1 : index
  %trips = arith.select %is_short, %more, %q : index
  %too_many = arith.select %is_natural, %more, %q : index
  scf.for %t = %c0 to %k step %c1 {
    %trip = arith.remsi %t, %trips : index
    %i = arith.muli %trip, %c3 : index
    memref.store %x, %a[%i] : memref<?xf32>
    %further = arith.remsi %t, %too_many : index
    %j = arith.muli %further, %c3 : index
    memref.store %x, %a[%j] : memref<?xf32>  // expect: out-of-bounds warning
  }
  return
}

// A tile whose length is a minimum, in a buffer that has been flattened.
func.func @tiled(%n: index, %m: index, %x: f32) {
  %total = arith.muli %n, %m : index
  %a = memref.alloca(%total) : memref<?xf32>
  affine.for %tile = 0 to %n step 4 {
    affine.for %i = 0 to min affine_map<(t)[n] -> (n - t, 4)>(%tile)[%n] {
      affine.for %j = 0 to %m {
        affine.store %x, %a[(%tile + %i) * symbol(%m) + %j] : memref<?xf32>
      }
    }
  }
  return
}
