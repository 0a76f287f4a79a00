!window = memref<4xf32, strided<[1], offset: ?>>

// The loops have the same ops, and differ in the value that they index with.
func.func @same_ops(%m: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %four = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %past = arith.addi %c4, %four : index
    %near = arith.addi %c0, %c1 : index
    %far = arith.addi %c4, %c4 : index
    memref.store %x, %m[%near] : memref<8xf32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %past = arith.addi %c4, %c4 : index
    %near = arith.addi %c0, %c1 : index
    %far = arith.addi %c4, %c4 : index
    memref.store %x, %m[%far] : memref<8xf32>  // expect: out-of-bounds
  }
  return
}

// They differ in a mask that is made outside.
func.func @masks(%m: memref<4xf32>, %v: vector<8xf32>) {
  %c0 = arith.constant 0 : index
  %four = vector.constant_mask [4] : vector<8xi1>
  %five = vector.constant_mask [5] : vector<8xi1>
  affine.for %i = 0 to 2 {
    vector.maskedstore %m[%c0], %four, %v : memref<4xf32>, vector<8xi1>, vector<8xf32>
  }
  affine.for %i = 0 to 2 {
    vector.maskedstore %m[%c0], %five, %v : memref<4xf32>, vector<8xi1>, vector<8xf32>  // expect: out-of-bounds
  }
  return
}

// They differ in the text between two regions.
func.func @cases(%m: memref<4xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    scf.index_switch %i
    case 0 {
      scf.yield
    }
    case 3 {
      memref.store %x, %m[%i] : memref<4xf32>
      scf.yield
    }
    default {
    }
  }
  affine.for %i = 0 to 8 {
    scf.index_switch %i
    case 0 {
      scf.yield
    }
    case 4 {
      memref.store %x, %m[%i] : memref<4xf32>  // expect: out-of-bounds
      scf.yield
    }
    default {
    }
  }
  return
}

// They differ in where their views lie in the buffer, and a vector runs on past its view.
func.func @windows(%m: memref<16xf32>, %v: vector<8xf32>) {
  %c0 = arith.constant 0 : index
  %c12 = arith.constant 12 : index
  %first = memref.subview %m[%c0] [4] [1] : memref<16xf32> to !window
  %last = memref.subview %m[%c12] [4] [1] : memref<16xf32> to !window
  affine.for %i = 0 to 2 {
    vector.store %v, %first[%c0] : !window, vector<8xf32>
  }
  affine.for %i = 0 to 2 {
    vector.store %v, %last[%c0] : !window, vector<8xf32>  // expect: out-of-bounds
  }
  return
}

// One loop is harmless when it is called alone, and not when several threads call it.
memref.global "private" @sums : memref<4xf32> = dense<1.0>
func.func private @double_sums() {
  %sums = memref.get_global @sums : memref<4xf32>
  affine.for %i = 0 to 4 {
    %x = affine.load %sums[%i] : memref<4xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %sums[%i] : memref<4xf32>  // expect: data-race
  }
  return
}
func.func @alone_then_at_once() {
  func.call @double_sums() : () -> ()
  scf.forall (%i) in (4) {
    func.call @double_sums() : () -> ()
  }
  return
}
