func.func @f(%c: i1) -> memref<4xf32> {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %chosen = arith.select %c, %a, %b : memref<4xf32>
  scf.if %c {
    memref.dealloc %b : memref<4xf32>
  }
  %not_c = arith.xori %c, %true : i1
  scf.if %not_c {
    memref.dealloc %a : memref<4xf32>
  }
  return %chosen : memref<4xf32>
}
