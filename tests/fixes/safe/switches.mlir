func.func private @use(memref<4xf32>)

func.func @blocks(%way: i32, %in: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  cf.switch %way : i32, [
    default: ^join(%in : memref<4xf32>),
    0: ^join(%a : memref<4xf32>),
    1: ^done
  ]
^join(%r: memref<4xf32>):
  func.call @use(%r) : (memref<4xf32>) -> ()
  cf.br ^done
^done:
  return
}

func.func @regions(%way: index, %in: memref<4xf32>) {
  %r = scf.index_switch %way -> memref<4xf32>
  case 2 {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  }
  default {
    scf.yield %in : memref<4xf32>
  }
  func.call @use(%r) : (memref<4xf32>) -> ()
  return
}
