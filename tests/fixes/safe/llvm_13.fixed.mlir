func private @use(memref<4xf32>)

func @f(%c: i1, %in: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  %r = select %c, %a, %in : memref<4xf32>
  cond_br %c, ^keep, ^free_before_done
^free_before_done:
  memref.dealloc %a : memref<4xf32>
  br ^done
^keep:
  call @use(%r) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<4xf32>
  br ^done
^done:
  return
}

func @g(%c: i1) -> memref<4xf32> {
  %true = constant true
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %r = select %c, %a, %b : memref<4xf32>
  scf.if %c {
    memref.dealloc %b : memref<4xf32>
  }
  %not_c = xor %c, %true : i1
  scf.if %not_c {
    memref.dealloc %a : memref<4xf32>
  }
  return %r : memref<4xf32>
}
