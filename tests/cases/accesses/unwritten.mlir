// Which elements earlier statements and earlier trips have written.

func.func private @use(f32)
func.func private @fill(memref<4xf32>)

func.func @skipped_remainder(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloca(%n) : memref<?xf32>
  %half = arith.divui %n, %c2 : index
  %even = arith.muli %half, %c2 : index
  scf.for %i = %c0 to %even step %c1 {
    memref.store %x, %a[%i] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %y = memref.load %a[%i] : memref<?xf32>  // expect: uninitialized-read warning "when %n is 1, on the first trip of the loop at line 16"
    func.call @use(%y) : (f32) -> ()
  }
  scf.for %i = %even to %n step %c1 {
    memref.store %x, %a[%i] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %y = memref.load %a[%i] : memref<?xf32>
    func.call @use(%y) : (f32) -> ()
  }
  return
}

func.func @border(%inner: memref<4x4xf32>) {
  %padded = memref.alloca() : memref<6x6xf32>
  %middle = memref.subview %padded[1, 1] [4, 4] [1, 1] : memref<6x6xf32> to memref<4x4xf32, strided<[6, 1], offset: 7>>
  memref.copy %inner, %middle : memref<4x4xf32> to memref<4x4xf32, strided<[6, 1], offset: 7>>
  %inside = affine.load %padded[4, 4] : memref<6x6xf32>
  %outside = affine.load %padded[4, 5] : memref<6x6xf32>  // expect: uninitialized-read
  call @use(%inside) : (f32) -> ()
  call @use(%outside) : (f32) -> ()
  return
}

func.func @grown(%x: f32) {
  %small = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%small : memref<4xf32>)
  %large = memref.realloc %small : memref<4xf32> to memref<8xf32>
  %kept = affine.load %large[3] : memref<8xf32>
  %tail = affine.load %large[4] : memref<8xf32>  // expect: uninitialized-read
  call @use(%kept) : (f32) -> ()
  call @use(%tail) : (f32) -> ()
  memref.dealloc %large : memref<8xf32>
  return
}

func.func @earlier_trips(%x: f32) {
  %a = memref.alloca() : memref<9xf32>
  affine.store %x, %a[0] : memref<9xf32>
  affine.for %i = 1 to 8 {
    %before = affine.load %a[%i - 1] : memref<9xf32>
    %after = affine.load %a[%i + 1] : memref<9xf32>  // expect: uninitialized-read
    %sum = arith.addf %before, %after : f32
    affine.store %sum, %a[%i] : memref<9xf32>
  }
  return
}

func.func @interleaved(%x: f32) {
  %a = memref.alloca() : memref<8xf32>
  affine.for %i = 0 to 4 {
    affine.store %x, %a[2 * %i] : memref<8xf32>
  }
  affine.for %i = 0 to 8 step 2 {
    %even = affine.load %a[%i] : memref<8xf32>
    %odd = affine.load %a[%i + 1] : memref<8xf32>  // expect: uninitialized-read
    func.call @use(%even) : (f32) -> ()
    func.call @use(%odd) : (f32) -> ()
  }
  return
}

func.func @written_on_one_way(%flag: i1, %x: f32) {
  %a = memref.alloca() : memref<f32>
  scf.if %flag {
    memref.store %x, %a[] : memref<f32>
  }
  %early = memref.load %a[] : memref<f32>
  scf.if %flag {
    func.call @use(%early) : (f32) -> ()
  }
  %y = memref.load %a[] : memref<f32>  // expect: uninitialized-read "when %flag is false"
  call @use(%y) : (f32) -> ()
  return
}

func.func @a_copy_is_harmless_until_it_is_used(%x: f32) {
  %a = memref.alloca() : memref<4xf32>
  %b = memref.alloca() : memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%b : memref<4xf32>)
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  affine.store %x, %b[1] : memref<4xf32>
  %copied = affine.load %b[0] : memref<4xf32>
  %rewritten = affine.load %b[1] : memref<4xf32>
  %blank = affine.load %b[2] : memref<4xf32>  // expect: uninitialized-read
  call @use(%copied) : (f32) -> ()
  call @use(%rewritten) : (f32) -> ()
  call @use(%blank) : (f32) -> ()
  return
}

func.func @left_in_an_argument(%left: memref<4xf32>, %replaced: memref<4xf32>, %x: f32) {
  %a = memref.alloca() : memref<4xf32>
  memref.copy %a, %left : memref<4xf32> to memref<4xf32>  // expect: uninitialized-read
  memref.copy %a, %replaced : memref<4xf32> to memref<4xf32>
  linalg.fill ins(%x : f32) outs(%replaced : memref<4xf32>)
  return
}

func.func @nothing_uses_the_value() {
  %a = memref.alloca() : memref<f32>
  %named = memref.load %a[] : memref<f32>
  memref.load %a[] : memref<f32>
  return
}

func.func @unseen_code_may_write_all() {
  %a = memref.alloca() : memref<4xf32>
  %b = memref.alloca() : memref<4xf32>
  %early = affine.load %a[0] : memref<4xf32>  // expect: uninitialized-read
  call @use(%early) : (f32) -> ()
  call @fill(%a) : (memref<4xf32>) -> ()
  "unknown.op"(%b) : (memref<4xf32>) -> ()
  %x = affine.load %a[0] : memref<4xf32>
  %y = affine.load %b[0] : memref<4xf32>
  call @use(%x) : (f32) -> ()
  call @use(%y) : (f32) -> ()
  return
}

func.func @written_by_the_loop_that_reads(%x: f32) {
  %a = memref.alloca() : memref<8xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xf32>
    %first = affine.load %a[0] : memref<8xf32>
    func.call @use(%first) : (f32) -> ()
  }
  %last = affine.load %a[7] : memref<8xf32>
  call @use(%last) : (f32) -> ()
  return
}

func.func @a_flag_that_passes_through_memory(%flag: i1, %x: f32) {
  %a = memref.alloca() : memref<f32>
  %never = memref.alloca() : memref<f32>
  %is_set = memref.alloca() : memref<i1>
  scf.if %flag {
    memref.store %x, %a[] : memref<f32>
  }
  memref.store %flag, %is_set[] : memref<i1>
  %loaded = memref.load %is_set[] : memref<i1>
  scf.if %loaded {
    %y = memref.load %a[] : memref<f32>
    %z = memref.load %never[] : memref<f32>  // expect: uninitialized-read
    func.call @use(%y) : (f32) -> ()
    func.call @use(%z) : (f32) -> ()
  }
  return
}

func.func @a_container_may_be_empty(%length: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %items = memref.alloca() : memref<16xf32>
  %sum = memref.alloca() : memref<f32>
  %count = memref.load %length[] : memref<index>
  scf.for %i = %c0 to %count step %c1 {
    %item = memref.load %items[%i] : memref<16xf32>
    %old = memref.load %sum[] : memref<f32>  // expect: uninitialized-read
    %new = arith.addf %old, %item : f32
    memref.store %new, %sum[] : memref<f32>
  }
  return
}
