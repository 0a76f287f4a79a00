func.func @dead_block_in_a_loop(%n: index) {
  affine.for %i = 0 to %n {
    %a = memref.alloc() : memref<f32>
    acme.scope {
      memref.dealloc %a : memref<f32>
      acme.yield
    ^dead:
      acme.yield
    }
  }
  return
}

func.func @leak_in_a_region_that_ends_in_an_empty_block() {
  scf.execute_region {
    %a = memref.alloc() : memref<f32>  // expect: leak
    cf.br ^empty
  ^empty:
  }
  return
}
