// On the first trip there is nothing to free yet.
func.func @f(%from: index, %to: index, %step: index, %x: f32) {
  %true = arith.constant true
  %false = arith.constant false
  %none = ub.poison : memref<f32>
  %last, %owns_last = scf.for %i = %from to %to step %step iter_args(%previous = %none, %owns_previous = %false) -> (memref<f32>, i1) {
    scf.if %owns_previous {
      memref.dealloc %previous : memref<f32>
    }
    %next = memref.alloc() : memref<f32>
    memref.store %x, %next[] : memref<f32>
    scf.yield %next, %true : memref<f32>, i1
  }
  scf.if %owns_last {
    memref.dealloc %last : memref<f32>
  }
  return
}
