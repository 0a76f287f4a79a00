// A program that tests an allocation expects that it may fail, also where it goes through it first.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P

llvm.func @test_between(%x: i64) -> !P {
  %null = llvm.mlir.zero : !P
  %size = llvm.mlir.constant(8 : i64) : i64
  %untested = llvm.call @malloc(%size) : (i64) -> !P
  llvm.store %x, %untested : i64, !P
  %p = llvm.call @malloc(%size) : (i64) -> !P
  llvm.store %x, %p : i64, !P  // open: access
  %failed = llvm.icmp "eq" %p, %null : !P
  llvm.cond_br %failed, ^end(%untested : !P), ^more
^more:
  llvm.store %untested, %p : !P, !P
  llvm.br ^end(%p : !P)
^end(%result: !P):
  llvm.return %result : !P
}
