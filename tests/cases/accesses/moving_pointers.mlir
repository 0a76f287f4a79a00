// A loop swaps two buffers of one size.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @bad(%again: i1, %x: i32) {
  %size = llvm.mlir.constant(16 : i64) : i64
  %a = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %b = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.br ^trip(%a, %b : !llvm.ptr, !llvm.ptr)
^trip(%old: !llvm.ptr, %new: !llvm.ptr):
  %last = llvm.getelementptr %new[4] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr  // expect: out-of-bounds
  llvm.cond_br %again, ^trip(%new, %old : !llvm.ptr, !llvm.ptr), ^done
^done:
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @good(%again: i1, %x: i32) {
  %size = llvm.mlir.constant(16 : i64) : i64
  %a = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %b = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.br ^trip(%a, %b : !llvm.ptr, !llvm.ptr)
^trip(%old: !llvm.ptr, %new: !llvm.ptr):
  %last = llvm.getelementptr %new[3] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr
  llvm.cond_br %again, ^trip(%new, %old : !llvm.ptr, !llvm.ptr), ^done
^done:
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// C aligns a pointer itself, and keeps the one to free just before it.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @bad(%x: i32) {
  %size = llvm.mlir.constant(87 : i64) : i64
  %room = llvm.mlir.constant(71 : i64) : i64
  %mask = llvm.mlir.constant(-64 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %past = llvm.add %address, %room : i64
  %rounded = llvm.and %past, %mask : i64
  %q = llvm.inttoptr %rounded : i64 to !llvm.ptr
  %header = llvm.getelementptr %q[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %header : i32, !llvm.ptr
  %last = llvm.getelementptr %q[4] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr  // expect: out-of-bounds
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @good(%x: i32) {
  %size = llvm.mlir.constant(87 : i64) : i64
  %room = llvm.mlir.constant(71 : i64) : i64
  %mask = llvm.mlir.constant(-64 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %past = llvm.add %address, %room : i64
  %rounded = llvm.and %past, %mask : i64
  %q = llvm.inttoptr %rounded : i64 to !llvm.ptr
  %header = llvm.getelementptr %q[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %header : i32, !llvm.ptr
  %last = llvm.getelementptr %q[3] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// The bytes by which MLIR rounds a size up are no part of the buffer.
llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr

llvm.func @bad(%x: i32) -> !llvm.ptr {
  %size = llvm.mlir.constant(16 : index) : i64
  %alignment = llvm.mlir.constant(64 : index) : i64
  %almost = llvm.mlir.constant(63 : index) : i64
  %bumped = llvm.add %size, %almost : i64
  %rest = llvm.urem %bumped, %alignment : i64
  %rounded = llvm.sub %bumped, %rest : i64
  %p = llvm.call @aligned_alloc(%alignment, %rounded) : (i64, i64) -> !llvm.ptr
  %last = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr  // expect: out-of-bounds
  llvm.return %p : !llvm.ptr
}

llvm.func @good(%x: i32) -> !llvm.ptr {
  %size = llvm.mlir.constant(16 : index) : i64
  %alignment = llvm.mlir.constant(64 : index) : i64
  %almost = llvm.mlir.constant(63 : index) : i64
  %bumped = llvm.add %size, %almost : i64
  %rest = llvm.urem %bumped, %alignment : i64
  %rounded = llvm.sub %bumped, %rest : i64
  %p = llvm.call @aligned_alloc(%alignment, %rounded) : (i64, i64) -> !llvm.ptr
  %last = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// -----

// The vectoriser's loop runs up to a count that is rounded down, and tests for just that.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @bad(%n: i64, %v: vector<4xi8>) -> !llvm.ptr {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %mask = llvm.mlir.constant(9223372036854775804 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %count = llvm.and %n, %mask : i64
  %is_short = llvm.icmp "slt" %n, %c4 : i64
  llvm.cond_br %is_short, ^done, ^trip(%c0 : i64)
^trip(%i: i64):
  %next = llvm.add %i, %c4 : i64
  %at = llvm.getelementptr %p[%next] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %v, %at : vector<4xi8>, !llvm.ptr  // expect: out-of-bounds
  %is_last = llvm.icmp "eq" %next, %count : i64
  llvm.cond_br %is_last, ^done, ^trip(%next : i64)
^done:
  llvm.return %p : !llvm.ptr
}

llvm.func @good(%n: i64, %v: vector<4xi8>) -> !llvm.ptr {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %mask = llvm.mlir.constant(9223372036854775804 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %count = llvm.and %n, %mask : i64
  %is_short = llvm.icmp "slt" %n, %c4 : i64
  llvm.cond_br %is_short, ^done, ^trip(%c0 : i64)
^trip(%i: i64):
  %next = llvm.add %i, %c4 : i64
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %v, %at : vector<4xi8>, !llvm.ptr
  %is_last = llvm.icmp "eq" %next, %count : i64
  llvm.cond_br %is_last, ^done, ^trip(%next : i64)
^done:
  llvm.return %p : !llvm.ptr
}
