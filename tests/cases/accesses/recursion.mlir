// Each range lies within that of the first call.
func.func private @search(%low: index, %high: index, %a: memref<16xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %is_open = arith.cmpi slt, %low, %high : index
  scf.if %is_open {
    %sum = arith.addi %low, %high : index
    %middle = arith.divsi %sum, %c2 : index
    %next = arith.addi %middle, %c1 : index
    memref.store %x, %a[%middle] : memref<16xf32>
    // This is past the end once the range is the last element.
    memref.store %x, %a[%next] : memref<16xf32>  // open: access
    func.call @search(%low, %middle, %a, %x) : (index, index, memref<16xf32>, f32) -> ()
    func.call @search(%next, %high, %a, %x) : (index, index, memref<16xf32>, f32) -> ()
  }
  return
}

// The first step goes up, and a later one below the start.
func.func private @turn(%i: index, %a: memref<16xf32>, %x: f32) {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c20 = arith.constant 20 : index
  %is_low = arith.cmpi slt, %i, %c8 : index
  scf.if %is_low {
    memref.store %x, %a[%i] : memref<16xf32>  // open: access
  }
  %up = arith.addi %i, %c3 : index
  %down = arith.subi %i, %c20 : index
  %next = arith.select %is_low, %up, %down : index
  %goes_on = arith.cmpi sgt, %i, %c3 : index
  scf.if %goes_on {
    func.call @turn(%next, %a, %x) : (index, memref<16xf32>, f32) -> ()
  }
  return
}

// The buffers change places.
func.func private @swap(%a: memref<?xf32>, %b: memref<?xf32>, %x: f32, %n: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  memref.store %x, %a[%c8] : memref<?xf32>  // open: access
  %goes_on = arith.cmpi sgt, %n, %c1 : index
  scf.if %goes_on {
    %fewer = arith.subi %n, %c1 : index
    func.call @swap(%b, %a, %x, %fewer) : (memref<?xf32>, memref<?xf32>, f32, index) -> ()
  }
  return
}

func.func @start(%x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %a = memref.alloca() : memref<16xf32>
  %long = memref.alloca(%c16) : memref<?xf32>
  %short = memref.alloca(%c4) : memref<?xf32>
  func.call @search(%c0, %c16, %a, %x) : (index, index, memref<16xf32>, f32) -> ()
  func.call @turn(%c4, %a, %x) : (index, memref<16xf32>, f32) -> ()
  func.call @swap(%long, %short, %x, %n) : (memref<?xf32>, memref<?xf32>, f32, index) -> ()
  return
}

// Only dead code calls this one.
func.func private @never(%i: index, %a: memref<16xf32>, %x: f32) {
  memref.store %x, %a[%i] : memref<16xf32>
  func.call @never(%i, %a, %x) : (index, memref<16xf32>, f32) -> ()
  return
}

func.func @folded(%i: index, %a: memref<16xf32>, %x: f32) {
  %false = arith.constant false
  scf.if %false {
    func.call @never(%i, %a, %x) : (index, memref<16xf32>, f32) -> ()
  }
  return
}

// Nothing else calls this one, so it gets any arguments.
func.func private @alone(%i: index, %a: memref<16xf32>, %x: f32) {
  memref.store %x, %a[%i] : memref<16xf32>  // open: access
  func.call @alone(%i, %a, %x) : (index, memref<16xf32>, f32) -> ()
  return
}

// Each call gets a shorter view.
func.func private @shrink(%a: memref<?xf32, strided<[1]>>, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  memref.store %x, %a[%c3] : memref<?xf32, strided<[1]>>  // open: access
  %fewer = arith.subi %n, %c1 : index
  %goes_on = arith.cmpi sgt, %fewer, %c1 : index
  scf.if %goes_on {
    %part = memref.subview %a[0] [%fewer] [1] : memref<?xf32, strided<[1]>> to memref<?xf32, strided<[1]>>
    func.call @shrink(%part, %fewer, %x) : (memref<?xf32, strided<[1]>>, index, f32) -> ()
  }
  return
}

func.func @whole(%x: f32) {
  %c8 = arith.constant 8 : index
  %a = memref.alloca() : memref<8xf32>
  %view = memref.cast %a : memref<8xf32> to memref<?xf32, strided<[1]>>
  func.call @shrink(%view, %c8, %x) : (memref<?xf32, strided<[1]>>, index, f32) -> ()
  return
}

func.func private @adds(%a: memref<16xf32>, %h: i32, %x: f32, %depth: index) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : i32
  %c31 = arith.constant 31 : i32
  %slot = arith.remsi %h, %c16 : i32
  %at = arith.index_cast %slot : i32 to index
  memref.store %x, %a[%at] : memref<16xf32>
  %next = arith.addi %h, %c31 : i32
  %less = arith.subi %depth, %c1 : index
  %goes_on = arith.cmpi sgt, %depth, %c1 : index
  scf.if %goes_on {
    func.call @adds(%a, %next, %x, %less) : (memref<16xf32>, i32, f32, index) -> ()
  }
  return
}

// The product wraps in the seventh call.
func.func private @multiplies(%a: memref<16xf32>, %h: i32, %x: f32, %depth: index) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : i32
  %c31 = arith.constant 31 : i32
  %slot = arith.remsi %h, %c16 : i32
  %at = arith.index_cast %slot : i32 to index
  memref.store %x, %a[%at] : memref<16xf32>  // open: access
  %next = arith.muli %h, %c31 : i32
  %less = arith.subi %depth, %c1 : index
  %goes_on = arith.cmpi sgt, %depth, %c1 : index
  scf.if %goes_on {
    func.call @multiplies(%a, %next, %x, %less) : (memref<16xf32>, i32, f32, index) -> ()
  }
  return
}

func.func @hashes(%a: memref<16xf32>, %x: f32) {
  %c20 = arith.constant 20 : index
  %c31 = arith.constant 31 : i32
  func.call @adds(%a, %c31, %x, %c20) : (memref<16xf32>, i32, f32, index) -> ()
  func.call @multiplies(%a, %c31, %x, %c20) : (memref<16xf32>, i32, f32, index) -> ()
  return
}
