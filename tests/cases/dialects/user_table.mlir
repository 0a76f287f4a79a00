!M = memref<8xf32>

func.func @resources_that_are_no_memrefs() {
  %lost = qpu.alloc(2) : !qpu.reg  // expect: leak
  %reg = qpu.alloc(2) : !qpu.reg
  qpu.dealloc %reg : !qpu.reg
  %bit = qpu.extract %reg[0] : !qpu.reg -> !qpu.bit  // expect: use-after-free
  return
}

func.func @aliases_and_keeps(%key: i32) {
  %a = memref.alloc() : !M
  %tiled = acme.retile %a : !M
  acme.publish %key, %tiled : !M
  %local = memref.alloc() : memref<8xf32, #acme.scratchpad>
  return
}

func.func @forwards_through_a_region() {
  %a = memref.alloc() : !M
  %last = acme.fold (%it = %a) -> !M {
    %next = memref.alloc() : !M
    memref.dealloc %it : !M
    acme.yield %next : !M
  }
  memref.dealloc %last : !M
  return
}

func.func private @pool_get() -> !M
func.func private @pool_put(!M)
func.func @external_functions() {
  %a = func.call @pool_get() : () -> !M
  func.call @pool_put(%a) : (!M) -> ()
  %b = func.call @pool_get() : () -> !M
  memref.dealloc %b : !M  // expect: mismatched-free
  return
}

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @raw_pointers(%size: i64) {
  %lost = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %x = llvm.load %p : !llvm.ptr -> f32  // expect: use-after-free
  llvm.return
}
