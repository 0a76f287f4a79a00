// Each loop's sum fits in 32 bits, but what is made of it may not.

func.func @two_sums_right(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 1 : i32
  %p = affine.for %ip = 0 to 100 iter_args(%ap = %z) -> i32 {
    %kp = arith.index_cast %ip : index to i32
    %tp = arith.cmpi sgt, %kp, %one : i32
    %up = arith.addi %ap, %big : i32
    %np = arith.select %tp, %up, %ap : i32
    affine.yield %np : i32
  }
  %q = affine.for %iq = 0 to 100 iter_args(%aq = %z) -> i32 {
    %kq = arith.index_cast %iq : index to i32
    %tq = arith.cmpi sgt, %kq, %one : i32
    %uq = arith.addi %aq, %big : i32
    %nq = arith.select %tq, %uq, %aq : i32
    affine.yield %nq : i32
  }
  %r = arith.addi %p, %q : i32
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>
  return
}

func.func @two_sums_wrong(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 15000000 : i32
  %p = affine.for %ip = 0 to 100 iter_args(%ap = %z) -> i32 {
    %kp = arith.index_cast %ip : index to i32
    %tp = arith.cmpi sgt, %kp, %one : i32
    %up = arith.addi %ap, %big : i32
    %np = arith.select %tp, %up, %ap : i32
    affine.yield %np : i32
  }
  %q = affine.for %iq = 0 to 100 iter_args(%aq = %z) -> i32 {
    %kq = arith.index_cast %iq : index to i32
    %tq = arith.cmpi sgt, %kq, %one : i32
    %uq = arith.addi %aq, %big : i32
    %nq = arith.select %tq, %uq, %aq : i32
    affine.yield %nq : i32
  }
  %r = arith.addi %p, %q : i32
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>  // open: access
  return
}

func.func @scaled_after_right(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 1 : i32
  %p = affine.for %ip = 0 to 1000 iter_args(%ap = %z) -> i32 {
    %kp = arith.index_cast %ip : index to i32
    %tp = arith.cmpi sgt, %kp, %one : i32
    %up = arith.addi %ap, %big : i32
    %np = arith.select %tp, %up, %ap : i32
    affine.yield %np : i32
  }
  %g = arith.constant 3000 : i32
  %r = arith.muli %p, %g : i32
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>
  return
}

func.func @scaled_after_wrong(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 1000 : i32
  %p = affine.for %ip = 0 to 1000 iter_args(%ap = %z) -> i32 {
    %kp = arith.index_cast %ip : index to i32
    %tp = arith.cmpi sgt, %kp, %one : i32
    %up = arith.addi %ap, %big : i32
    %np = arith.select %tp, %up, %ap : i32
    affine.yield %np : i32
  }
  %g = arith.constant 3000 : i32
  %r = arith.muli %p, %g : i32
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>  // open: access
  return
}

func.func @start_i32_right(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 1 : i32
  %g = arith.constant 2147480000 : i32
  %r = affine.for %ir = 0 to 100 iter_args(%ar = %g) -> i32 {
    %kr = arith.index_cast %ir : index to i32
    %or = arith.andi %kr, %one : i32
    %dr = arith.addi %or, %big : i32
    %nr = arith.addi %ar, %dr : i32
    affine.yield %nr : i32
  }
  
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>
  return
}

func.func @start_i32_wrong(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 100 : i32
  %g = arith.constant 2147480000 : i32
  %r = affine.for %ir = 0 to 100 iter_args(%ar = %g) -> i32 {
    %kr = arith.index_cast %ir : index to i32
    %or = arith.andi %kr, %one : i32
    %dr = arith.addi %or, %big : i32
    %nr = arith.addi %ar, %dr : i32
    affine.yield %nr : i32
  }
  
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>  // open: access
  return
}

func.func @added_to_an_input(%x: i32, %m: memref<16xi32>) {
  %z = arith.constant 0 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 2147483000 : i32
  %p = arith.maxsi %x, %z : i32
  %r = arith.addi %p, %big : i32
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %x, %m[%at] : memref<16xi32>  // expect: out-of-bounds warning
  return
}

func.func @handed_on_right(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 1 : i32
  %p = affine.for %ip = 0 to 100 iter_args(%ap = %z) -> i32 {
    %kp = arith.index_cast %ip : index to i32
    %op = arith.andi %kp, %one : i32
    %dp = arith.addi %op, %big : i32
    %np = arith.addi %ap, %dp : i32
    affine.yield %np : i32
  }
  %r = affine.for %ir = 0 to 100 iter_args(%ar = %p) -> i32 {
    %kr = arith.index_cast %ir : index to i32
    %or = arith.andi %kr, %one : i32
    %dr = arith.addi %or, %big : i32
    %nr = arith.addi %ar, %dr : i32
    affine.yield %nr : i32
  }
  
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>
  return
}

func.func @handed_on_wrong(%c: i1) {
  %m = memref.alloca() : memref<16xi8>
  %b = arith.constant 1 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %top = arith.constant 15 : i32
  %big = arith.constant 15000000 : i32
  %p = affine.for %ip = 0 to 100 iter_args(%ap = %z) -> i32 {
    %kp = arith.index_cast %ip : index to i32
    %op = arith.andi %kp, %one : i32
    %dp = arith.addi %op, %big : i32
    %np = arith.addi %ap, %dp : i32
    affine.yield %np : i32
  }
  %r = affine.for %ir = 0 to 100 iter_args(%ar = %p) -> i32 {
    %kr = arith.index_cast %ir : index to i32
    %or = arith.andi %kr, %one : i32
    %dr = arith.addi %or, %big : i32
    %nr = arith.addi %ar, %dr : i32
    affine.yield %nr : i32
  }
  
  %low = arith.minsi %r, %top : i32
  %at = arith.index_cast %low : i32 to index
  memref.store %b, %m[%at] : memref<16xi8>  // open: access
  return
}
