// The caller knows the flag that the recursion has to guess, so it gets no warning.
func.func private @release(%m: memref<f32>, %flags: memref<?xi1>, %i: index, %again: i1) {
  %no = arith.constant false
  %frees = memref.load %flags[%i] : memref<?xi1>
  scf.if %again {
    func.call @release(%m, %flags, %i, %no) : (memref<f32>, memref<?xi1>, index, i1) -> ()
  } else {
    bufferization.dealloc (%m : memref<f32>) if (%frees)
  }
  return
}

func.func @f(%flags: memref<?xi1>, %i: index, %again: i1) {
  %yes = arith.constant true
  %m = memref.alloc() : memref<f32>  // open: coarse-check
  %frees = memref.load %flags[%i] : memref<?xi1>
  %is_left = arith.xori %frees, %yes : i1
  func.call @release(%m, %flags, %i, %again) : (memref<f32>, memref<?xi1>, index, i1) -> ()
  bufferization.dealloc (%m : memref<f32>) if (%is_left)
  return
}
