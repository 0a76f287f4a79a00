// A recursion says through a pointer whether it has freed.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)
llvm.func @goes_on() -> i1

llvm.func internal @descend(%block: !P, %done: !P) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %deeper = llvm.call @goes_on() : () -> i1
  llvm.cond_br %deeper, ^deeper, ^bottom
^deeper:
  llvm.call @descend(%block, %done) : (!P, !P) -> ()
  llvm.return
^bottom:
  %frees = llvm.call @goes_on() : () -> i1
  llvm.cond_br %frees, ^free, ^end
^free:
  llvm.call @free(%block) : (!P) -> ()
  llvm.store %one, %done : i32, !P
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @f(%n: i64) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %done = llvm.alloca %n x i32 : (i64) -> !P
  %a = llvm.call @malloc(%n) : (i64) -> !P
  %b = llvm.call @malloc(%n) : (i64) -> !P
  llvm.store %zero, %done : i32, !P
  llvm.call @descend(%a, %done) : (!P, !P) -> ()
  %said = llvm.load %done : !P -> i32
  %is_left = llvm.icmp "eq" %said, %zero : i32
  llvm.cond_br %is_left, ^left, ^end
^left:
  llvm.call @free(%a) : (!P) -> ()
  llvm.br ^end
^end:
  llvm.call @descend(%b, %done) : (!P, !P) -> ()
  llvm.call @free(%b) : (!P) -> ()  // expect: double-free
  llvm.return
}
