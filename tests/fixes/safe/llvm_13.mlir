func private @use(memref<4xf32>)

func @f(%c: i1, %in: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  %r = select %c, %a, %in : memref<4xf32>
  cond_br %c, ^keep, ^done
^keep:
  call @use(%r) : (memref<4xf32>) -> ()
  br ^done
^done:
  return
}

func @g(%c: i1) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %r = select %c, %a, %b : memref<4xf32>
  return %r : memref<4xf32>
}
