// The buffers die after the loop, where two ways meet, and in a block that every run passes.
func.func private @use(memref<f32>)
func.func private @coin() -> i1
func.func @f() {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %c = memref.alloc() : memref<f32>
  cf.br ^loop
^loop:
  call @use(%a) : (memref<f32>) -> ()
  call @use(%c) : (memref<f32>) -> ()
  %again = call @coin() : () -> i1
  cf.cond_br %again, ^loop, ^choose
^choose:
  memref.dealloc %c : memref<f32>
  %wanted = call @coin() : () -> i1
  cf.cond_br %wanted, ^work, ^skip
^work:
  call @use(%b) : (memref<f32>) -> ()
  cf.br ^done
^skip:
  cf.br ^done
^done:
  memref.dealloc %b : memref<f32>
  call @use(%a) : (memref<f32>) -> ()
  memref.dealloc %a : memref<f32>
  return
}

// -----

// An early return passes by all later blocks.
func.func private @use(memref<f32>)
func.func @g(%stop: i1) {
  %a = memref.alloc() : memref<f32>
  cf.cond_br %stop, ^give_up, ^go_on
^give_up:
  memref.dealloc %a : memref<f32>
  return
^go_on:
  cf.br ^work
^work:
  call @use(%a) : (memref<f32>) -> ()
  memref.dealloc %a : memref<f32>
  return
}
