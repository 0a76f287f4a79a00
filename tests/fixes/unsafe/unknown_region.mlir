// The leak is certain, but the op may run its region after the free.
func.func @f(%x: f32) {
  %a = memref.alloc() : memref<f32>
  "acme.spawn"() ({
    memref.store %x, %a[] : memref<f32>
  }) : () -> ()
  return
}
