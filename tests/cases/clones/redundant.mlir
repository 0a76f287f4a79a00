func.func private @use(memref<4xf32>)

func.func private @clear(%m: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%m : memref<4xf32>)
  return
}

func.func private @handed_over(%m: memref<?xf32>) -> memref<4xf32> {
  %b = bufferization.clone %m : memref<?xf32> to memref<4xf32>  // expect: redundant-clone
  memref.dealloc %m : memref<?xf32>
  return %b : memref<4xf32>
}

func.func private @first(%m: memref<4xf32>) -> f32 {
  %x = affine.load %m[0] : memref<4xf32>
  return %x : f32
}

func.func @only_read(%out: memref<4xf32>) {
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: redundant-clone
  linalg.copy ins(%b : memref<4xf32>) outs(%out : memref<4xf32>)
  %x = func.call @first(%b) : (memref<4xf32>) -> f32
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @the_source_is_the_callers(%in: memref<4xf32>) {
  %b = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @no_free_can_go(%in: memref<4xf32>) -> memref<4xf32> {
  %b = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  return %b : memref<4xf32>
}

func.func @the_clone_is_written(%i: index, %x: f32) {
  %in = memref.alloca() : memref<4xf32>
  %b = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  memref.store %x, %b[%i] : memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @a_callee_writes_the_source() {
  %in = memref.alloca() : memref<4xf32>
  %b = bufferization.clone %in : memref<4xf32> to memref<4xf32>
  func.call @clear(%in) : (memref<4xf32>) -> ()
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @an_alias_may_be_written(%c: i1, %in: memref<4xf32>, %i: index, %x: f32) {
  %a = memref.alloca() : memref<4xf32>
  %either = arith.select %c, %a, %in : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  memref.store %x, %either[%i] : memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @written_once_the_source_is_gone(%i: index, %x: f32) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: redundant-clone
  func.call @use(%a) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<4xf32>
  memref.store %x, %b[%i] : memref<4xf32>
  return %b : memref<4xf32>
}

func.func @both_cannot_go_if_the_second_then_sees_a_write(%i: index, %x: f32) {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: redundant-clone
  %view = memref.cast %b : memref<4xf32> to memref<?xf32>
  %c = bufferization.clone %view : memref<?xf32> to memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  memref.store %x, %a[%i] : memref<4xf32>
  func.call @use(%c) : (memref<4xf32>) -> ()
  memref.dealloc %c : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}

func.func @freed_in_a_later_block(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: redundant-clone
  cf.cond_br %c, ^read, ^done
^read:
  func.call @use(%a) : (memref<4xf32>) -> ()
  cf.br ^done
^done:
  memref.dealloc %a : memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @another_allocator() -> memref<4xf32> {
  %a = gpu.alloc () : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  gpu.dealloc %a : memref<4xf32>
  return %b : memref<4xf32>
}

func.func @the_clone_packs_a_strided_buffer(%in: memref<4xf32, strided<[?]>>) {
  %b = bufferization.clone %in : memref<4xf32, strided<[?]>> to memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func private @unseen(memref<4xf32>)

func.func @a_function_without_a_body_may_write() {
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  func.call @unseen(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @written_through_memory() {
  %shelf = memref.alloca() : memref<memref<4xf32>>
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  memref.store %a, %shelf[] : memref<memref<4xf32>>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  %again = memref.load %shelf[] : memref<memref<4xf32>>
  func.call @clear(%again) : (memref<4xf32>) -> ()
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @written_by_an_earlier_task(%start: !async.token) {
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  %task = async.execute [%start] {
    func.call @clear(%a) : (memref<4xf32>) -> ()
    async.yield
  }
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>  // expect: data-race
  async.await %task : !async.token
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @edited_as_a_tensor(%x: f32, %i: index) {
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  %t = bufferization.to_tensor %b restrict writable : memref<4xf32> to tensor<4xf32>
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @the_type_hides_that_the_clone_packs(%i: index) {
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  %odd = memref.subview %a[%i] [2] [%i] : memref<4xf32> to memref<2xf32, strided<[?], offset: ?>>
  %b = bufferization.clone %odd : memref<2xf32, strided<[?], offset: ?>> to memref<2xf32, strided<[?], offset: ?>>
  %x = affine.load %b[0] : memref<2xf32, strided<[?], offset: ?>>
  memref.dealloc %b : memref<2xf32, strided<[?], offset: ?>>
  return
}

func.func @written_by_another_thread(%x: f32) {
  %a = memref.alloca() : memref<4xf32>
  func.call @clear(%a) : (memref<4xf32>) -> ()
  omp.parallel {
    %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
    omp.barrier
    func.call @use(%b) : (memref<4xf32>) -> ()
    memref.dealloc %b : memref<4xf32>
    omp.master {
      affine.store %x, %a[0] : memref<4xf32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func private @use(memref<4xf32>)

func.func @written_through_its_address(%x: f32) {
  %a = memref.alloca() : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %bits = arith.index_cast %address : index to i64
  %p = llvm.inttoptr %bits : i64 to !llvm.ptr
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  llvm.store %x, %p : f32, !llvm.ptr
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
}

func.func @its_address_is_not_that_of_an_aligned_source() -> index {
  %a = memref.alloc() {alignment = 64} : memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %b : memref<4xf32> -> index
  memref.dealloc %b : memref<4xf32>
  return %address : index
}

// -----

func.func private @use(memref<4xf32>)

func.func @written_on_a_path_without_the_free(%c: i1, %x: f32) {
  %a = memref.alloc() : memref<4xf32>
  func.call @use(%a) : (memref<4xf32>) -> ()
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  cf.cond_br %c, ^done, ^stop
^done:
  memref.dealloc %a : memref<4xf32>
  func.call @use(%b) : (memref<4xf32>) -> ()
  memref.dealloc %b : memref<4xf32>
  return
^stop:
  affine.store %x, %b[0] : memref<4xf32>
  func.call @use(%a) : (memref<4xf32>) -> ()
  llvm.unreachable
}
