func.func private @use(memref<4xf32>)
func.func private @coin() -> i1

func.func @f(%in: memref<4xf32>) {
  %true = arith.constant true
  %false = arith.constant false
  cf.br ^head(%in, %false : memref<4xf32>, i1)
^head(%state: memref<4xf32>, %owns_state: i1):
  func.call @use(%state) : (memref<4xf32>) -> ()
  scf.if %owns_state {
    memref.dealloc %state : memref<4xf32>
  }
  %next = memref.alloc() : memref<4xf32>
  %more = func.call @coin() : () -> i1
  cf.cond_br %more, ^head(%next, %true : memref<4xf32>, i1), ^done
^done:
  memref.dealloc %next : memref<4xf32>
  return
}
