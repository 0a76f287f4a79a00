// The test is the wrong way round, so the store runs only if the pointer is null.
llvm.func @report(%total: !llvm.ptr, %n: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %wanted = llvm.icmp "eq" %total, %null : !llvm.ptr
  llvm.cond_br %wanted, ^store, ^done
^store:
  llvm.store %n, %total : i32, !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}
