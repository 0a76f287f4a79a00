// Neither the loop nor the `if` carries anything yet.
func.func private @use(memref<4xf32>)
func.func private @coin() -> i1

func.func @f() {
  %a = memref.alloc() : memref<4xf32>
  scf.while : () -> () {
    %again = func.call @coin() : () -> i1
    %stop = scf.execute_region -> i1 {
      scf.if %again {
      } else {
        %early = func.call @coin() : () -> i1
        scf.if %early {
          memref.dealloc %a : memref<4xf32>
        }
      }
      scf.yield %again : i1
    }
    scf.condition(%stop)
  } do {
    func.call @use(%a) : (memref<4xf32>) -> ()
    scf.yield
  }
  return
}

func.func @g(%n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %a = memref.alloc() : memref<4xf32>
  scf.for %i = %c0 to %n step %c1 : i32 {
    %is_first = arith.cmpi eq, %i, %c0 : i32
    scf.if %is_first {
      memref.dealloc %a : memref<4xf32>
    }
  }
  return
}
