// Unoptimised code keeps each variable in a stack slot. To store unwritten bits there is not yet to use them.
!P = !llvm.ptr
llvm.func @sink(i32)

llvm.func @overwritten() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %blank = llvm.alloca %one x i32 : (i32) -> !P
  %variable = llvm.alloca %one x i32 : (i32) -> !P
  %x = llvm.load %blank : !P -> i32
  %y = llvm.add %x, %one : i32
  llvm.store %y, %variable : i32, !P
  llvm.store %one, %variable : i32, !P
  %again = llvm.load %variable : !P -> i32
  llvm.call @sink(%again) : (i32) -> ()
  llvm.return
}

llvm.func @loaded_again() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %blank = llvm.alloca %one x i32 : (i32) -> !P
  %variable = llvm.alloca %one x i32 : (i32) -> !P
  %x = llvm.load %blank : !P -> i32  // expect: uninitialized-read
  %y = llvm.add %x, %one : i32
  llvm.store %y, %variable : i32, !P
  %again = llvm.load %variable : !P -> i32
  llvm.call @sink(%again) : (i32) -> ()
  llvm.return
}

// Only a later trip would use the last term, and what that does is not followed.
llvm.func @last_term_unused() {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c2 = llvm.mlir.constant(2 : i64) : i64
  %one = llvm.mlir.constant(1 : i32) : i32
  %terms = llvm.alloca %c2 x i32 : (i64) -> !P
  %variable = llvm.alloca %c1 x i32 : (i64) -> !P
  llvm.store %one, %terms : i32, !P
  llvm.store %one, %variable : i32, !P
  llvm.br ^test(%c0 : i64)
^test(%i: i64):
  %goes_on = llvm.icmp "slt" %i, %c2 : i64
  llvm.cond_br %goes_on, ^body, ^end
^body:
  %again = llvm.load %variable : !P -> i32
  llvm.call @sink(%again) : (i32) -> ()
  %at = llvm.getelementptr %terms[%i] : (!P, i64) -> !P, i32
  %x = llvm.load %at : !P -> i32  // expect: uninitialized-read warning
  %sum = llvm.load %variable : !P -> i32
  %y = llvm.add %sum, %x : i32
  llvm.store %y, %variable : i32, !P
  %next = llvm.add %i, %c1 : i64
  llvm.br ^test(%next : i64)
^end:
  llvm.return
}

llvm.func @last_term_used() {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c2 = llvm.mlir.constant(2 : i64) : i64
  %one = llvm.mlir.constant(1 : i32) : i32
  %terms = llvm.alloca %c2 x i32 : (i64) -> !P
  %variable = llvm.alloca %c1 x i32 : (i64) -> !P
  llvm.store %one, %terms : i32, !P
  llvm.store %one, %variable : i32, !P
  llvm.br ^test(%c0 : i64)
^test(%i: i64):
  %goes_on = llvm.icmp "slt" %i, %c2 : i64
  llvm.cond_br %goes_on, ^body, ^end
^body:
  %at = llvm.getelementptr %terms[%i] : (!P, i64) -> !P, i32
  %x = llvm.load %at : !P -> i32  // expect: uninitialized-read
  %sum = llvm.load %variable : !P -> i32
  %y = llvm.add %sum, %x : i32
  llvm.store %y, %variable : i32, !P
  %next = llvm.add %i, %c1 : i64
  llvm.br ^test(%next : i64)
^end:
  %again = llvm.load %variable : !P -> i32
  llvm.call @sink(%again) : (i32) -> ()
  llvm.return
}
