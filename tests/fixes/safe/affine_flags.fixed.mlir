func.func private @use(memref<4xf32>)

#small = affine_set<(i) : (3 - i >= 0)>

func.func @f(%n: index, %in: memref<4xf32>) {
  %true = arith.constant true
  %false = arith.constant false
  %last, %owns_last = affine.for %i = 0 to %n iter_args(%state = %in, %owns_state = %false) -> (memref<4xf32>, i1) {
    %next, %owns_next = affine.if #small(%i) -> (memref<4xf32>, i1) {
      %new = memref.alloc() : memref<4xf32>
      affine.yield %new, %true : memref<4xf32>, i1
    } else {
      affine.yield %in, %false : memref<4xf32>, i1
    }
    memref.copy %state, %next : memref<4xf32> to memref<4xf32>
    scf.if %owns_state {
      memref.dealloc %state : memref<4xf32>
    }
    affine.yield %next, %owns_next : memref<4xf32>, i1
  }
  func.call @use(%last) : (memref<4xf32>) -> ()
  scf.if %owns_last {
    memref.dealloc %last : memref<4xf32>
  }
  return
}
