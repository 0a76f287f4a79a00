!V = memref<?xf64>

func.func @the_memref_outlives_its_descriptor(%n: index, %x: f64) {
  %v = memref.alloc(%n) : !V
  %t0 = gpu.wait async
  %h, %t1 = gpu.create_dn_tensor async [%t0] %v, %n : index into !V
  %t2 = gpu.destroy_dn_tensor async [%t1] %h
  gpu.wait [%t2]
  linalg.fill ins(%x : f64) outs(%v : !V)
  memref.dealloc %v : !V
  return
}

func.func @the_descriptor_outlives_its_memref(%n: index, %a: !gpu.sparse.spmat_handle, %work: memref<?xi8>) {
  %v = memref.alloc(%n) : !V
  %t0 = gpu.wait async
  %h, %t1 = gpu.create_dn_tensor async [%t0] %v, %n : index into !V
  gpu.wait [%t1]
  memref.dealloc %v : !V
  %t2 = gpu.spmv async [%t1] %a, %h, %h, %work : memref<?xi8> into f64  // expect: use-after-free
  %t3 = gpu.destroy_dn_tensor async [%t2] %h
  gpu.wait [%t3]
  return
}

func.func @never_destroyed(%n: index, %i: memref<?xindex>, %v: !V) {
  %t0 = gpu.wait async
  %h, %t1 = gpu.create_coo async [%t0] %n, %n, %n, %i, %i, %v : memref<?xindex>, memref<?xindex>, !V  // expect: leak
  gpu.wait [%t1]
  return
}

llvm.func @mgpuStreamCreate() -> !llvm.ptr
llvm.func @mgpuStreamDestroy(!llvm.ptr)
llvm.func @mgpuStreamSynchronize(!llvm.ptr)
llvm.func @mgpuEventCreate() -> !llvm.ptr
llvm.func @mgpuMemAlloc(i64, !llvm.ptr, i8) -> !llvm.ptr
llvm.func @mgpuMemFree(!llvm.ptr, !llvm.ptr)
llvm.func @free(!llvm.ptr)

llvm.func @lowered(%n: i64, %shared: i8) {
  %s = llvm.call @mgpuStreamCreate() : () -> !llvm.ptr
  %e = llvm.call @mgpuEventCreate() : () -> !llvm.ptr  // expect: leak
  %a = llvm.call @mgpuMemAlloc(%n, %s, %shared) : (i64, !llvm.ptr, i8) -> !llvm.ptr
  %b = llvm.call @mgpuMemAlloc(%n, %s, %shared) : (i64, !llvm.ptr, i8) -> !llvm.ptr
  llvm.call @mgpuStreamDestroy(%s) : (!llvm.ptr) -> ()
  llvm.call @mgpuMemFree(%a, %s) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @free(%b) : (!llvm.ptr) -> ()  // expect: mismatched-free
  llvm.call @mgpuStreamSynchronize(%s) : (!llvm.ptr) -> ()  // expect: use-after-free
  llvm.return
}
