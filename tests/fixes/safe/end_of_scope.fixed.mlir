func.func private @use(memref<4xf32>)

func.func private @work()

func.func @pointer() -> f32 {
  %a = memref.alloc() : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  %x = llvm.load %pointer : !llvm.ptr -> f32
  memref.dealloc %a : memref<4xf32>
  call @work() : () -> ()
  return %x : f32
}

func.func @tensor(%i: index) -> f32 {
  %a = memref.alloc() : memref<4xf32>
  %t = bufferization.to_tensor %a restrict : memref<4xf32> to tensor<4xf32>
  %x = tensor.extract %t[%i] : tensor<4xf32>
  call @work() : () -> ()
  memref.dealloc %a : memref<4xf32>
  return %x : f32
}

func.func @task() {
  %a = memref.alloc() : memref<4xf32>
  %token = async.execute {
    func.call @use(%a) : (memref<4xf32>) -> ()
    async.yield
  }
  async.await %token : !async.token
  call @work() : () -> ()
  memref.dealloc %a : memref<4xf32>
  return
}

func.func @transfer(%far: memref<4xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  %a = memref.alloc() : memref<4xf32>
  memref.dma_start %a[%i], %far[%i], %n, %tag[%i] : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%i], %n : memref<1xi32>
  memref.dealloc %a : memref<4xf32>
  return
}
