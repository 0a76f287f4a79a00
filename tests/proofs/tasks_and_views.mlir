func.func @a_task_outlives_its_slot(%x: f32) -> !async.token {
  %slot = memref.alloca() : memref<f32>  // open: unfollowed-memory
  %t = async.execute {
    memref.store %x, %slot[] : memref<f32>
    async.yield
  }
  return %t : !async.token
}

func.func @a_task_ends_before_its_slot(%x: f32) {
  %slot = memref.alloca() : memref<f32>
  %t = async.execute {
    memref.store %x, %slot[] : memref<f32>
    async.yield
  }
  async.await %t : !async.token
  return
}

func.func @a_token_in_memory(%x: f32, %tokens: memref<!async.token>) {
  %a = memref.alloc() : memref<f32>  // open: unfollowed-memory
  %t = async.execute {
    memref.store %x, %a[] : memref<f32>
    async.yield
  }
  memref.store %t, %tokens[] : memref<!async.token>
  memref.dealloc %a : memref<f32>
  return
}

func.func private @tail(%bytes: memref<64xi8>, %again: i1) -> memref<16xi8> {
  %false = arith.constant false
  %c16 = arith.constant 16 : index
  %view = scf.if %again -> memref<16xi8> {
    %inner = func.call @tail(%bytes, %false) : (memref<64xi8>, i1) -> memref<16xi8>
    scf.yield %inner : memref<16xi8>
  } else {
    %moved = memref.view %bytes[%c16][] : memref<64xi8> to memref<16xi8>
    scf.yield %moved : memref<16xi8>
  }
  return %view : memref<16xi8>
}

func.func @a_view_from_a_recursion(%again: i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<64xi8>  // open: coarse-check
  %view = call @tail(%a, %again) : (memref<64xi8>, i1) -> memref<16xi8>
  %owned = bufferization.dealloc (%a : memref<64xi8>) if (%true) retain (%view : memref<16xi8>)
  memref.dealloc %a : memref<64xi8>
  return
}

func.func private @hand_back(%handle: !async.coro.handle, %buffer: memref<?xf32>) -> !async.value<memref<?xf32>> {
  %value = async.runtime.create : !async.value<memref<?xf32>>
  async.runtime.resume %handle
  async.runtime.store %buffer, %value : <memref<?xf32>>
  async.runtime.set_available %value : !async.value<memref<?xf32>>
  return %value : !async.value<memref<?xf32>>
}

func.func @freed_by_both_names(%handle: !async.coro.handle, %n: index) {
  %a = memref.alloc(%n) : memref<?xf32>  // open: unfollowed-memory
  %value = call @hand_back(%handle, %a) : (!async.coro.handle, memref<?xf32>) -> !async.value<memref<?xf32>>
  async.runtime.await %value : !async.value<memref<?xf32>>
  %b = async.runtime.load %value : <memref<?xf32>>
  memref.dealloc %b : memref<?xf32>
  memref.dealloc %a : memref<?xf32>
  return
}
