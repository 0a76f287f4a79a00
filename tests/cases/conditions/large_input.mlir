// Only an execution confirms a fault behind a loop's products, and it must try the numbers that the branches name.
func.func @bad(%n: i64) {
  %c1000 = arith.constant 1000 : i64
  %a = memref.alloc() : memref<4xf32>  // expect: leak
  %is_large = arith.cmpi sgt, %n, %c1000 : i64
  cf.cond_br %is_large, ^large, ^free
^large:
  %bits = affine.for %i = 0 to 3 iter_args(%x = %n) -> i64 {
    %next = arith.muli %x, %n : i64
    affine.yield %next : i64
  }
  %is_odd = arith.trunci %bits : i64 to i1
  cf.cond_br %is_odd, ^done, ^free
^free:
  memref.dealloc %a : memref<4xf32>
  cf.br ^done
^done:
  return
}

func.func @good(%n: i64) {
  %c1000 = arith.constant 1000 : i64
  %a = memref.alloc() : memref<4xf32>
  %is_large = arith.cmpi sgt, %n, %c1000 : i64
  cf.cond_br %is_large, ^large, ^free
^large:
  cf.br ^free
^free:
  memref.dealloc %a : memref<4xf32>
  return
}
