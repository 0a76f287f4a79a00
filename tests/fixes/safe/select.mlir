func.func @f(%c: i1) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %chosen = arith.select %c, %a, %b : memref<4xf32>
  return %chosen : memref<4xf32>
}
