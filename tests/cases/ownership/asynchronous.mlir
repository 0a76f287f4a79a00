!M = memref<8xf32>
func.func private @use(!M)

func.func @frees_before_the_await() {
  %a = memref.alloc() : !M
  %done = async.execute {
    func.call @use(%a) : (!M) -> ()  // expect: use-after-free
    async.yield
  }
  memref.dealloc %a : !M
  async.await %done : !async.token
  return
}

func.func @frees_in_a_dependent_task() {
  %a = memref.alloc() : !M
  %used = async.execute {
    func.call @use(%a) : (!M) -> ()
    async.yield
  }
  %freed = async.execute [%used] {
    memref.dealloc %a : !M
    async.yield
  }
  async.await %freed : !async.token
  return
}

func.func @passes_a_buffer_through_a_value() {
  %done, %future = async.execute -> !async.value<!M> {
    %a = memref.alloc() : !M
    func.call @use(%a) : (!M) -> ()
    async.yield %a : !M
  }
  %second, %lost = async.execute -> !async.value<!M> {
    %b = memref.alloc() : !M  // expect: leak
    async.yield %b : !M
  }
  %m = async.await %future : !async.value<!M>
  memref.dealloc %m : !M
  return
}

async.func @frees_what_it_awaits(%future: !async.value<!M>) -> !async.token {
  %c0 = arith.constant 0 : index
  await %future : !async.value<!M>
  return
}

func.func @gpu_tokens(%host: !M) {
  %start = gpu.wait async
  %ordered, %t0 = gpu.alloc async [%start] () : !M
  %t1 = gpu.memcpy async [%t0] %ordered, %host : !M, !M
  %t2 = gpu.dealloc async [%t1] %ordered : !M
  %racing, %t3 = gpu.alloc async [%t2] () : !M
  %t4 = gpu.memcpy async [%t3] %racing, %host : !M, !M  // expect: use-after-free
  %t5 = gpu.dealloc async [%t3] %racing : !M
  gpu.wait [%t4, %t5]
  return
}

func.func @token_carried_by_a_loop(%n: index, %device: !M) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !M
  %start = gpu.wait async
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%t = %start) -> !gpu.async.token {
    %next = gpu.memcpy async [%t] %a, %device : !M, !M
    scf.yield %next : !gpu.async.token
  }
  gpu.wait [%end]
  memref.dealloc %a : !M
  return
}
