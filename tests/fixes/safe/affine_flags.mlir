func.func private @use(memref<4xf32>)

#small = affine_set<(i) : (3 - i >= 0)>

func.func @f(%n: index, %in: memref<4xf32>) {
  %last = affine.for %i = 0 to %n iter_args(%state = %in) -> (memref<4xf32>) {
    %next = affine.if #small(%i) -> memref<4xf32> {
      %new = memref.alloc() : memref<4xf32>
      affine.yield %new : memref<4xf32>
    } else {
      affine.yield %in : memref<4xf32>
    }
    memref.copy %state, %next : memref<4xf32> to memref<4xf32>
    affine.yield %next : memref<4xf32>
  }
  func.call @use(%last) : (memref<4xf32>) -> ()
  return
}
