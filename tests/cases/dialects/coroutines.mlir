// What -async-to-async-runtime makes of async.execute.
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

func.func @freed_after_the_wait(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %t = call @task(%a, %x) : (memref<f32>, f32) -> !async.token
  async.runtime.await %t : !async.token
  memref.dealloc %a : memref<f32>
  return
}

func.func @freed_before_the_wait(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %t = call @task(%a, %x) : (memref<f32>, f32) -> !async.token  // expect: use-after-free
  memref.dealloc %a : memref<f32>
  async.runtime.await %t : !async.token
  return
}

func.func @dropping_the_token_is_no_wait(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %t = call @task(%a, %x) : (memref<f32>, f32) -> !async.token  // expect: use-after-free
  async.runtime.drop_ref %t {count = 1 : i64} : !async.token
  memref.dealloc %a : memref<f32>
  return
}

func.func @freed_after_its_group(%x: f32, %n: index) {
  %a = memref.alloc() : memref<f32>
  %group = async.runtime.create_group %n : !async.group
  %t = call @task(%a, %x) : (memref<f32>, f32) -> !async.token
  %rank = async.runtime.add_to_group %t, %group : !async.token
  async.runtime.await %group : !async.group
  memref.dealloc %a : memref<f32>
  return
}

func.func @freed_before_its_group(%x: f32, %n: index) {
  %a = memref.alloc() : memref<f32>
  %group = async.runtime.create_group %n : !async.group
  %t = call @task(%a, %x) : (memref<f32>, f32) -> !async.token  // expect: use-after-free
  %rank = async.runtime.add_to_group %t, %group : !async.token
  memref.dealloc %a : memref<f32>
  async.runtime.await %group : !async.group
  return
}

func.func private @gated(%gate: !async.token, %handle: !async.coro.handle, %buffer: memref<f32>, %x: f32) -> !async.token {
  %done = async.runtime.create : !async.token
  async.runtime.await_and_resume %gate, %handle : !async.token
  async.runtime.drop_ref %gate {count = 1 : i64} : !async.token
  memref.store %x, %buffer[] : memref<f32>
  async.runtime.set_available %done : !async.token
  return %done : !async.token
}

func.func @written_before_the_gate_opens(%handle: !async.coro.handle, %x: f32) {
  %a = memref.alloc() : memref<f32>
  %gate = async.runtime.create : !async.token
  async.runtime.add_ref %gate {count = 1 : i64} : !async.token
  %t = call @gated(%gate, %handle, %a, %x) : (!async.token, !async.coro.handle, memref<f32>, f32) -> !async.token
  memref.store %x, %a[] : memref<f32>
  async.runtime.set_available %gate : !async.token
  async.runtime.drop_ref %gate {count = 1 : i64} : !async.token
  async.runtime.await %t : !async.token
  memref.dealloc %a : memref<f32>
  return
}

async.func private @not_yet_a_coroutine() -> !async.value<memref<f32>> {
  %a = memref.alloc() : memref<f32>
  return %a : memref<f32>
}

func.func @loaded_from_a_future() {
  %value = async.call @not_yet_a_coroutine() : () -> !async.value<memref<f32>>
  async.runtime.await %value : !async.value<memref<f32>>
  %a = async.runtime.load %value : <memref<f32>>
  memref.dealloc %a : memref<f32>
  return
}

func.func private @measure(%handle: !async.coro.handle, %buffer: memref<?xf32>) -> !async.token {
  %done = async.runtime.create : !async.token
  async.runtime.resume %handle
  %c0 = arith.constant 0 : index
  %size = memref.dim %buffer, %c0 : memref<?xf32>
  async.runtime.set_available %done : !async.token
  return %done : !async.token
}

func.func @a_size_is_no_use(%handle: !async.coro.handle, %n: index) {
  %a = memref.alloc(%n) : memref<?xf32>
  %t = call @measure(%handle, %a) : (!async.coro.handle, memref<?xf32>) -> !async.token
  memref.dealloc %a : memref<?xf32>
  async.runtime.await %t : !async.token
  return
}
