// On the first trip there is nothing to free yet.
func.func @f(%from: index, %to: index, %step: index, %x: f32) {
  %none = ub.poison : memref<f32>
  %last = scf.for %i = %from to %to step %step iter_args(%previous = %none) -> memref<f32> {
    %next = memref.alloc() : memref<f32>
    memref.store %x, %next[] : memref<f32>
    scf.yield %next : memref<f32>
  }
  return
}
