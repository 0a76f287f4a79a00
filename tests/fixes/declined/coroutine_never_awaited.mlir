// because: an asynchronous op that uses it is not waited for
func.func private @task(%buffer: memref<f32>, %x: f32) -> !async.token {
  %done = async.runtime.create : !async.token
  %id = async.coro.id
  %handle = async.coro.begin %id
  %state = async.coro.save %handle
  async.runtime.resume %handle
  async.coro.suspend %state, ^end, ^resume, ^cleanup
^resume:
  memref.store %x, %buffer[] : memref<f32>
  async.runtime.set_available %done : !async.token
  cf.br ^cleanup
^cleanup:
  async.coro.free %id, %handle
  cf.br ^end
^end:
  async.coro.end %handle
  return %done : !async.token
}

func.func @f(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %t = call @task(%a, %x) : (memref<f32>, f32) -> !async.token
  return
}
