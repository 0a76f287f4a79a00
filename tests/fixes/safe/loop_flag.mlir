func.func private @use(memref<4xf32>)

func.func @f(%n: index, %in: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%state = %in) -> memref<4xf32> {
    %next = memref.alloc() : memref<4xf32>
    memref.copy %state, %next : memref<4xf32> to memref<4xf32>
    scf.yield %next : memref<4xf32>
  }
  func.call @use(%last) : (memref<4xf32>) -> ()
  return
}
