func.func private @use(memref<4xf32>)

func.func @blocks(%way: i32, %in: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  cf.switch %way : i32, [
    default: ^join(%in : memref<4xf32>),
    0: ^join(%a : memref<4xf32>),
    1: ^free_before_done
  ]
^free_before_done:
  memref.dealloc %a : memref<4xf32>
  cf.br ^done
^join(%r: memref<4xf32>):
  func.call @use(%r) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<4xf32>
  cf.br ^done
^done:
  return
}

func.func @regions(%way: index, %in: memref<4xf32>) {
  %false = arith.constant false
  %true = arith.constant true
  %r, %owns_r = scf.index_switch %way -> memref<4xf32>, i1
  case 2 {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a, %true : memref<4xf32>, i1
  }
  default {
    scf.yield %in, %false : memref<4xf32>, i1
  }
  func.call @use(%r) : (memref<4xf32>) -> ()
  scf.if %owns_r {
    memref.dealloc %r : memref<4xf32>
  }
  return
}
