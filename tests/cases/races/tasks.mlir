// Which tasks run beside the one that starts them, and which of them each wait is for.

func.func @child(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.parallel {
    omp.single {
      omp.task {
        memref.store %one, %x[] : memref<i32>
        omp.terminator
      }
      omp.taskwait
      %v = memref.load %x[] : memref<i32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @grandchild(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.parallel {
    omp.single {
      omp.task {
        omp.task {
          memref.store %one, %x[] : memref<i32>
          omp.terminator
        }
        omp.terminator
      }
      omp.taskwait
      %v = memref.load %x[] : memref<i32>  // expect: data-race
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @grandchild_in_a_group(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.parallel {
    omp.single {
      omp.taskgroup {
        omp.task {
          omp.task {
            memref.store %one, %x[] : memref<i32>
            omp.terminator
          }
          omp.terminator
        }
        omp.terminator
      }
      %v = memref.load %x[] : memref<i32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @before_the_group(%x: memref<i32>, %y: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.parallel {
    omp.single {
      omp.task {
        memref.store %one, %x[] : memref<i32>
        omp.terminator
      }
      omp.taskgroup {
        omp.task {
          memref.store %one, %y[] : memref<i32>
          omp.terminator
        }
        omp.terminator
      }
      %v = memref.load %x[] : memref<i32>  // expect: data-race
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @sibling(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.parallel {
    omp.single {
      omp.task {
        memref.store %one, %x[] : memref<i32>
        omp.terminator
      }
      omp.task {
        omp.taskwait
        %v = memref.load %x[] : memref<i32>  // expect: data-race
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @inner_team(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.parallel {
    omp.single {
      omp.task {
        memref.store %one, %x[] : memref<i32>
        omp.terminator
      }
      omp.parallel {
        omp.barrier
        omp.terminator
      }
      %v = memref.load %x[] : memref<i32>  // expect: data-race
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @undeferred(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %no = arith.constant false
  omp.parallel {
    omp.single {
      omp.task if(%no) {
        memref.store %one, %x[] : memref<i32>
        omp.terminator
      }
      %v = memref.load %x[] : memref<i32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @deferred(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %yes = arith.constant true
  omp.parallel {
    omp.single {
      omp.task if(%yes) {
        memref.store %one, %x[] : memref<i32>
        omp.terminator
      }
      %v = memref.load %x[] : memref<i32>  // expect: data-race
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @final(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %yes = arith.constant true
  omp.parallel {
    omp.single {
      omp.task final(%yes) {
        omp.task {
          memref.store %one, %x[] : memref<i32>
          omp.terminator
        }
        %v = memref.load %x[] : memref<i32>
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @not_final(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %no = arith.constant false
  omp.parallel {
    omp.single {
      omp.task final(%no) {
        omp.task {
          memref.store %one, %x[] : memref<i32>
          omp.terminator
        }
        %v = memref.load %x[] : memref<i32>  // expect: data-race
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @main(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.task {
    memref.store %one, %x[] : memref<i32>
    omp.terminator
  }
  %v = memref.load %x[] : memref<i32>
  return
}

func.func @in_a_callers_team(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.task {
    memref.store %one, %x[] : memref<i32>
    omp.terminator
  }
  %v = memref.load %x[] : memref<i32>  // expect: data-race
  return
}

func.func @loop(%a: memref<8xi32>) {
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.single {
      omp.taskloop {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          memref.store %one, %a[%i] : memref<8xi32>
          omp.yield
        }
      }
      %v = memref.load %a[%c1] : memref<8xi32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @loop_without_a_group(%a: memref<8xi32>) {
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.single {
      omp.taskloop nogroup {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          memref.store %one, %a[%i] : memref<8xi32>
          omp.yield
        }
      }
      %v = memref.load %a[%c1] : memref<8xi32>  // expect: data-race
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @one_task(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.single {
      omp.taskloop num_tasks(%one : i32) {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          %v = memref.load %x[] : memref<i32>
          %w = arith.addi %v, %one : i32
          memref.store %w, %x[] : memref<i32>
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @one_grain(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %five = arith.constant 5 : i32
  omp.parallel {
    omp.single {
      omp.taskloop grainsize(%five : i32) {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          %v = memref.load %x[] : memref<i32>
          %w = arith.addi %v, %one : i32
          memref.store %w, %x[] : memref<i32>
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @four_grains(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  omp.parallel {
    omp.single {
      omp.taskloop grainsize(%two : i32) {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          %v = memref.load %x[] : memref<i32>
          %w = arith.addi %v, %one : i32
          memref.store %w, %x[] : memref<i32>  // expect: data-race
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @one_team(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  omp.teams num_teams(to %one : i32) {
    %v = memref.load %x[] : memref<i32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %x[] : memref<i32>
    omp.terminator
  }
  return
}

func.func @two_teams(%x: memref<i32>) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  omp.teams num_teams(to %two : i32) {
    %v = memref.load %x[] : memref<i32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %x[] : memref<i32>  // expect: data-race
    omp.terminator
  }
  return
}

func.func @pairs_to_a_team(%a: memref<8xi32>) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  omp.teams {
    omp.distribute dist_schedule_static dist_schedule_chunk_size(%two : i32) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %h = arith.divui %i, %c2 : index
        %v = memref.load %a[%h] : memref<8xi32>
        %w = arith.addi %v, %one : i32
        memref.store %w, %a[%h] : memref<8xi32>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

func.func @trips_to_a_team(%a: memref<8xi32>) {
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  omp.teams {
    omp.distribute dist_schedule_static dist_schedule_chunk_size(%one : i32) {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        %h = arith.divui %i, %c2 : index
        %v = memref.load %a[%h] : memref<8xi32>
        %w = arith.addi %v, %one : i32
        memref.store %w, %a[%h] : memref<8xi32>  // expect: data-race
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

func.func @loop_of_tasks_in_a_team(%x: memref<index>, %y: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  omp.parallel num_threads(%one : i32) {
    omp.taskloop {
      omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
        memref.store %i, %x[] : memref<index>
        omp.yield
      }
    }
    omp.terminator
  }
  omp.parallel num_threads(%two : i32) {
    omp.single {
      omp.taskloop {
        omp.loop_nest (%i) : index = (%c0) to (%c8) step (%c1) {
          memref.store %i, %y[] : memref<index>  // expect: data-race
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}
