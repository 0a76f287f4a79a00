llvm.func @acme_open(!llvm.ptr)
llvm.func @acme_close(!llvm.ptr)

llvm.func @closed_twice_and_used(%one: i64) -> i8 {
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.call @acme_open(%slot) : (!llvm.ptr) -> ()
  %handle = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @acme_close(%slot) : (!llvm.ptr) -> ()
  llvm.call @acme_close(%slot) : (!llvm.ptr) -> ()
  %x = llvm.load %handle : !llvm.ptr -> i8  // expect: use-after-free
  llvm.return %x : i8
}

llvm.func @opened_twice(%one: i64) {
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.call @acme_open(%slot) : (!llvm.ptr) -> ()  // expect: leak
  llvm.call @acme_open(%slot) : (!llvm.ptr) -> ()
  llvm.call @acme_close(%slot) : (!llvm.ptr) -> ()
  llvm.return
}
