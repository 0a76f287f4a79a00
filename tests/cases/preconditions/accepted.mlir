// options: before-deallocation

func.func private @make() -> memref<4xf32>

func.func @leaks_are_left_to_the_pass(%c: i1, %n: index) {
  %a = memref.alloc() : memref<4xf32>
  %r = scf.for %i = %n to %n step %n iter_args(%it = %a) -> memref<4xf32> {
    %new = func.call @make() : () -> memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  cf.cond_br %c, ^join(%a : memref<4xf32>), ^join(%r : memref<4xf32>)
^join(%m: memref<4xf32>):
  return
}

func.func @a_branch_backwards_that_closes_no_loop() {
  cf.br ^second
^first:
  return
^second:
  cf.br ^first
}

func.func @region_without_buffer_results() {
  %0 = "test.one_region_with_recursive_memory_effects"() ({
    %a = memref.alloc() : memref<4xf32>
    "test.return"() : () -> ()
  }) : () -> i32
  return
}

func.func @manual_memory() {
  %a = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  memref.dealloc %a {bufferization.manual_deallocation} : memref<4xf32>
  return
}

func.func @region_on_tensors_of_a_buffer(%m: memref<4xf32>) -> tensor<4xf32> {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%t : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
