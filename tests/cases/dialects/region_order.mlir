// Regions run in the order of the table's edges, whatever their order in the text.
func.func private @use(memref<f32>)

func.func @frees_in_the_region_that_runs_last() {
  %a = memref.alloc() : memref<f32>
  "acme.second_first"() ({
    memref.dealloc %a : memref<f32>
    "acme.yield"() : () -> ()
  }, {
    func.call @use(%a) : (memref<f32>) -> ()
    "acme.yield"() : () -> ()
  }) : () -> ()
  return
}

func.func @frees_in_the_region_that_runs_first() {
  %a = memref.alloc() : memref<f32>
  "acme.second_first"() ({
    func.call @use(%a) : (memref<f32>) -> ()  // expect: use-after-free
    "acme.yield"() : () -> ()
  }, {
    memref.dealloc %a : memref<f32>
    "acme.yield"() : () -> ()
  }) : () -> ()
  return
}
