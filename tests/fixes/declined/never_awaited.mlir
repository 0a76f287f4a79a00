// because: an asynchronous op that uses it is not waited for
func.func private @use(memref<4xf32>)

func.func @f() {
  %a = memref.alloc() : memref<4xf32>
  %token = async.execute {
    func.call @use(%a) : (memref<4xf32>) -> ()
    async.yield
  }
  return
}
