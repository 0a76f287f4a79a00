// The callee uses it asynchronously, so the last use cannot be seen, and the free waits for the end.
func.func private @start(%m: memref<4xf32>) {
  %token = async.execute {
    %c0 = arith.constant 0 : index
    %0 = memref.load %m[%c0] : memref<4xf32>
    async.yield
  }
  async.await %token : !async.token
  return
}
func.func private @other()
func.func @f() {
  %a = memref.alloc() : memref<4xf32>
  call @start(%a) : (memref<4xf32>) -> ()
  call @other() : () -> ()
  return
}
