// The same with ops that are followed. An op table would do that for the pool's own.
func.func @scratch(%size: index) {
  %zero = arith.constant 0 : i8
  %block = memref.alloc(%size) : memref<?xi8>
  linalg.fill ins(%zero : i8) outs(%block : memref<?xi8>)
  memref.dealloc %block : memref<?xi8>
  return
}
