// bufferization.dealloc spares what it retains, and says who owns it afterwards.
func.func @pick(%fresh: i1, %x: f32, %cached: memref<4xf32>, %out: memref<4xf32>) {
  %true = arith.constant true
  %scratch = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%scratch : memref<4xf32>)
  %source = arith.select %fresh, %scratch, %cached : memref<4xf32>
  bufferization.dealloc (%scratch : memref<4xf32>) if (%true)
  memref.copy %source, %out : memref<4xf32> to memref<4xf32>
  return
}
