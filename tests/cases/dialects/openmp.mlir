!M = memref<8xf32>

func.func @device_memory(%device: i32, %keep: i1) {
  %a = omp.target_allocmem %device : i32, i64
  %b = omp.target_allocmem %device : i32, i64  // expect: leak
  omp.target_freemem %device, %a : i32, i64
  return
}

func.func @freed_by_each_thread() {
  %a = memref.alloc() : !M
  omp.parallel {
    memref.dealloc %a : !M  // expect: double-free
    omp.terminator
  }
  return
}

func.func @freed_by_one_thread() {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  omp.parallel {
    %own = memref.alloc() : !M
    omp.single {
      memref.dealloc %a : !M
      omp.terminator
    }
    omp.sections {
      omp.section {
        memref.dealloc %b : !M
        omp.terminator
      }
      omp.terminator
    }
    memref.dealloc %own : !M
    omp.terminator
  }
  return
}

func.func @freed_by_each_thread_in_turn() {
  %a = memref.alloc() : !M
  omp.parallel {
    omp.critical {
      memref.dealloc %a : !M  // expect: double-free
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @a_task_runs_later(%x: f32, %i: index) {
  %a = memref.alloc() : !M
  omp.task {
    memref.store %x, %a[%i] : !M  // expect: use-after-free
    omp.terminator
  }
  memref.dealloc %a : !M
  return
}

func.func @a_task_is_waited_for(%x: f32, %i: index) {
  %a = memref.alloc() : !M
  omp.task {
    memref.store %x, %a[%i] : !M
    omp.terminator
  }
  omp.taskwait
  memref.dealloc %a : !M
  return
}

func.func @a_task_frees_after_another(%x: f32, %i: index) {
  %a = memref.alloc() : !M
  omp.task depend(taskdependout -> %a : !M) {
    memref.store %x, %a[%i] : !M
    omp.terminator
  }
  omp.task depend(taskdependinout -> %a : !M) {
    memref.dealloc %a : !M
    omp.terminator
  }
  return
}
