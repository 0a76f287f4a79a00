func.func private @use(memref<4xf32>)

func.func @f(%n: index, %in: memref<4xf32>) {
  %true = arith.constant true
  %false = arith.constant false
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last, %owns_last = scf.for %i = %c0 to %n step %c1 iter_args(%state = %in, %owns_state = %false) -> (memref<4xf32>, i1) {
    %next = memref.alloc() : memref<4xf32>
    memref.copy %state, %next : memref<4xf32> to memref<4xf32>
    scf.if %owns_state {
      memref.dealloc %state : memref<4xf32>
    }
    scf.yield %next, %true : memref<4xf32>, i1
  }
  func.call @use(%last) : (memref<4xf32>) -> ()
  scf.if %owns_last {
    memref.dealloc %last : memref<4xf32>
  }
  return
}
