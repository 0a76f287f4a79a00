// The source is freed under another name, so the clone is what keeps the data alive.
func.func @hand_over(%x: f32, %out: memref<4xf32>) {
  %source = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%source : memref<4xf32>)
  %erased = memref.cast %source : memref<4xf32> to memref<?xf32>
  memref.dealloc %erased : memref<?xf32>
  memref.copy %source, %out : memref<4xf32> to memref<4xf32>
  return
}
