!M = memref<8xf32>
func.func private @coin() -> i1

// As -lift-cf-to-scf writes it: an integer says how the loop was left.
func.func @tag_outlasts_the_loop() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %poison = ub.poison : !M
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %r:2 = scf.while : () -> (i32, !M) {
    %done = func.call @coin() : () -> i1
    %way:3 = scf.if %done -> (i32, i32, !M) {
      %early = func.call @coin() : () -> i1
      %tag = scf.if %early -> i32 {
        memref.dealloc %a : !M
        scf.yield %c1 : i32
      } else {
        scf.yield %c0 : i32
      }
      scf.yield %c0, %tag, %a : i32, i32, !M
    } else {
      scf.yield %c1, %c0, %poison : i32, i32, !M
    }
    %again = arith.trunci %way#0 : i32 to i1
    scf.condition(%again) %way#1, %way#2 : i32, !M
  } do {
  ^bb0(%tag: i32, %m: !M):
    scf.yield
  }
  %unfreed = arith.cmpi eq, %r#0, %c0 : i32
  scf.if %unfreed {
    memref.dealloc %r#1 : !M
    memref.dealloc %b : !M
  }
  return
}
