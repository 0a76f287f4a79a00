// A guard goes with its free, unless it holds a comment.
func.func @f(%c: i1, %d: i1) {
  %a = memref.alloca() : memref<f32>
  %b = memref.alloca() : memref<f32>
  scf.if %d {
    // Only in the last stage.
  }
  return
}
