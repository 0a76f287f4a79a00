// Neither the loop nor the `if` carries anything yet.
func.func private @use(memref<4xf32>)
func.func private @coin() -> i1

func.func @f() {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xf32>
  %owns_a = scf.while : () -> (i1) {
    %again = func.call @coin() : () -> i1
    %stop, %owns_a_3 = scf.execute_region -> (i1, i1) {
      %owns_a_4 = scf.if %again -> (i1) {
        scf.yield %true : i1
      } else {
        %early = func.call @coin() : () -> i1
        scf.if %early {
          memref.dealloc %a : memref<4xf32>
        }
        %not_early = arith.xori %early, %true : i1
        scf.yield %not_early : i1
      }
      scf.yield %again, %owns_a_4 : i1, i1
    }
    scf.condition(%stop) %owns_a_3 : i1
  } do {
  ^bb0(%owns_a_2: i1):
    func.call @use(%a) : (memref<4xf32>) -> ()
    scf.yield
  }
  scf.if %owns_a {
    memref.dealloc %a : memref<4xf32>
  }
  return
}

func.func @g(%n: i32) {
  %false = arith.constant false
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %a = memref.alloc() : memref<4xf32>
  %owns_a = scf.for %i = %c0 to %n step %c1 iter_args(%owns_a_2 = %true) -> (i1) : i32 {
    %is_first = arith.cmpi eq, %i, %c0 : i32
    scf.if %is_first {
      memref.dealloc %a : memref<4xf32>
    }
    scf.yield %false : i1
  }
  scf.if %owns_a {
    memref.dealloc %a : memref<4xf32>
  }
  return
}
