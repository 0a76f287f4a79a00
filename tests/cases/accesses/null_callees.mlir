// A call goes through its pointer.
llvm.func @f() {
  llvm.return
}

llvm.func @fp_slot_right(%c: i1) {
  %f = llvm.mlir.addressof @f : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.select %c, %f, %null : i1, !llvm.ptr
  %s = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %null, %s : !llvm.ptr, !llvm.ptr
  llvm.cond_br %c, ^set, ^end
^set:
  llvm.store %f, %s : !llvm.ptr, !llvm.ptr
  llvm.br ^go
^go:
  %q = llvm.load %s : !llvm.ptr -> !llvm.ptr
  llvm.call %q() : !llvm.ptr, () -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @fp_slot_wrong(%c: i1) {
  %f = llvm.mlir.addressof @f : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.select %c, %f, %null : i1, !llvm.ptr
  %s = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %null, %s : !llvm.ptr, !llvm.ptr
  llvm.cond_br %c, ^set, ^go
^set:
  llvm.store %f, %s : !llvm.ptr, !llvm.ptr
  llvm.br ^go
^go:
  %q = llvm.load %s : !llvm.ptr -> !llvm.ptr
  llvm.call %q() : !llvm.ptr, () -> ()  // expect: null-dereference
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @fp_tested_right(%c: i1) {
  %f = llvm.mlir.addressof @f : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %p = llvm.select %c, %f, %null : i1, !llvm.ptr
  %t = llvm.icmp "ne" %p, %null : !llvm.ptr
  llvm.cond_br %t, ^go, ^end
^go:
  llvm.call %p() : !llvm.ptr, () -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @fp_tested_wrong(%c: i1) {
  %f = llvm.mlir.addressof @f : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %p = llvm.select %c, %f, %null : i1, !llvm.ptr
  %t = llvm.icmp "eq" %p, %null : !llvm.ptr
  llvm.cond_br %t, ^go, ^end
^go:
  llvm.call %p() : !llvm.ptr, () -> ()  // expect: null-dereference
  llvm.br ^end
^end:
  llvm.return
}
