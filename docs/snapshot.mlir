func.func private @log(memref<8xf32>)
func.func private @release(%buffer: memref<8xf32>) {
  memref.dealloc %buffer : memref<8xf32>
  return
}

func.func @snapshot(%x: f32) {
  %state = memref.alloc() : memref<8xf32>
  linalg.fill ins(%x : f32) outs(%state : memref<8xf32>)
  %copy = bufferization.clone %state : memref<8xf32> to memref<8xf32>
  func.call @release(%state) : (memref<8xf32>) -> ()
  func.call @log(%copy) : (memref<8xf32>) -> ()
  memref.dealloc %copy : memref<8xf32>
  return
}
