// because: it is mixed with %old, which may be anybody's
func.func @f(%c: i1, %i: index, %shelf: memref<?xmemref<f32>>, %x: f32) {
  %old = memref.load %shelf[%i] : memref<?xmemref<f32>>
  %either = scf.if %c -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    scf.yield %new : memref<f32>
  } else {
    scf.yield %old : memref<f32>
  }
  memref.store %x, %either[] : memref<f32>
  return
}
