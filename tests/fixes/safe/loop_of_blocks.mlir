func.func private @use(memref<4xf32>)
func.func private @coin() -> i1

func.func @f(%in: memref<4xf32>) {
  cf.br ^head(%in : memref<4xf32>)
^head(%state: memref<4xf32>):
  func.call @use(%state) : (memref<4xf32>) -> ()
  %next = memref.alloc() : memref<4xf32>
  %more = func.call @coin() : () -> i1
  cf.cond_br %more, ^head(%next : memref<4xf32>), ^done
^done:
  return
}
