// The two ops of each function begin alike, and only one of them waits.
func.func @waits(%x: f32) {
  %m = memref.alloc() : memref<4xf32>
  omp.parallel {
    "omp.single"() ({
      omp.terminator
    }) {nowait} : () -> ()
    "omp.single"() ({
      omp.task {
        linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
        omp.terminator
      }
      omp.terminator
    }) : () -> ()
    omp.single {
      memref.dealloc %m : memref<4xf32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @does_not_wait(%x: f32) {
  %m = memref.alloc() : memref<4xf32>
  omp.parallel {
    "omp.single"() ({
      omp.terminator
    }) : () -> ()
    "omp.single"() ({
      omp.task {
        linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)  // expect: use-after-free
        omp.terminator
      }
      omp.terminator
    }) {nowait} : () -> ()
    omp.single {
      memref.dealloc %m : memref<4xf32>
      omp.terminator
    }
    omp.terminator
  }
  return
}
