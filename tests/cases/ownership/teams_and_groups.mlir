!M = memref<4xf32>
func.func private @use(!M)

func.func @a_group_is_waited_for_later() {
  %c1 = arith.constant 1 : index
  %early = memref.alloc() : !M
  %late = memref.alloc() : !M
  %group = async.create_group %c1 : !async.group
  %done = async.execute {
    func.call @use(%early) : (!M) -> ()  // expect: use-after-free
    func.call @use(%late) : (!M) -> ()
    async.yield
  }
  %position = async.add_to_group %done, %group : !async.token
  memref.dealloc %early : !M
  async.await_all %group
  memref.dealloc %late : !M
  return
}

func.func @a_token_inside_a_future(%x: f32) {
  %a = gpu.alloc () : !M
  %started, %future = async.execute -> !async.value<!gpu.async.token> {
    %stream = gpu.wait async
    %filled = gpu.memset async [%stream] %a, %x : !M, f32
    async.yield %filled : !gpu.async.token
  }
  %ended = async.execute (%future as %filled: !async.value<!gpu.async.token>) {
    %freed = gpu.dealloc async [%filled] %a : !M
    async.yield
  }
  return
}

func.func @no_barrier() {
  %early = memref.alloc() : !M
  %late = memref.alloc() : !M
  omp.parallel {
    %private = memref.alloc() : !M
    omp.single nowait {
      func.call @use(%early) : (!M) -> ()  // expect: use-after-free
      func.call @use(%late) : (!M) -> ()
      func.call @use(%private) : (!M) -> ()
      omp.terminator
    }
    memref.dealloc %private : !M
    omp.master {
      memref.dealloc %early : !M
      omp.terminator
    }
    omp.barrier
    omp.master {
      memref.dealloc %late : !M
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @a_team_of_one(%p: i1) {
  %no = arith.constant false
  %yes = arith.constant true
  %four = arith.constant 4 : i32
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  %c = memref.alloc() : !M
  omp.parallel if(%no) num_threads(%four : i32) {
    memref.dealloc %a : !M
    omp.terminator
  }
  omp.parallel if(%yes) {
    memref.dealloc %b : !M  // expect: double-free
    omp.terminator
  }
  omp.parallel if(%p) {
    memref.dealloc %c : !M  // expect: double-free "when %p is true"
    omp.terminator
  }
  return
}

func.func private @omp_get_thread_num() -> i32

func.func @the_first_thread_frees() {
  %zero = arith.constant 0 : i32
  %shared = memref.alloc() : memref<f32>
  omp.parallel {
    %own = memref.alloc() : memref<f32>  // expect: leak
    %thread = func.call @omp_get_thread_num() : () -> i32
    %is_first = arith.cmpi eq, %thread, %zero : i32
    scf.if %is_first {
      memref.dealloc %shared : memref<f32>
      memref.dealloc %own : memref<f32>
    }
    omp.terminator
  }
  return
}
