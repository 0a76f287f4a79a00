llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @there_and_back(%size: i64, %k: i64) {
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %inside = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %start = llvm.getelementptr %inside[-8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @free(%start) : (!llvm.ptr) -> ()
  %q = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %anywhere = llvm.getelementptr %q[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.call @free(%anywhere) : (!llvm.ptr) -> ()  // expect: invalid-free
  llvm.return
}

llvm.func @steps_back_in_a_loop(%size: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %end = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.br ^back(%zero, %end : i64, !llvm.ptr)
^back(%i: i64, %at: !llvm.ptr):
  %before = llvm.getelementptr %at[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  %next = llvm.add %i, %one : i64
  %more = llvm.icmp "slt" %next, %four : i64
  llvm.cond_br %more, ^back(%next, %before : i64, !llvm.ptr), ^end
^end:
  llvm.call @free(%before) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @masks(%size: i64) {
  %tag = llvm.mlir.constant(1 : i64) : i64
  %slack = llvm.mlir.constant(63 : i64) : i64
  %high = llvm.mlir.constant(-64 : i64) : i64
  %untag = llvm.mlir.constant(-2 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %0 = llvm.ptrtoint %p : !llvm.ptr to i64
  %1 = llvm.or %0, %tag : i64
  %2 = llvm.and %1, %untag : i64
  %untagged = llvm.inttoptr %2 : i64 to !llvm.ptr
  llvm.call @free(%untagged) : (!llvm.ptr) -> ()
  %q = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %3 = llvm.ptrtoint %q : !llvm.ptr to i64
  %4 = llvm.add %3, %slack : i64
  %5 = llvm.and %4, %high : i64
  %aligned = llvm.inttoptr %5 : i64 to !llvm.ptr
  llvm.call @free(%aligned) : (!llvm.ptr) -> ()  // expect: invalid-free
  llvm.return
}

llvm.func @room_within_a_struct(%size: i64, %is_large: i1) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %record = llvm.alloca %one x !llvm.array<16 x i8> : (i64) -> !llvm.ptr
  %room = llvm.getelementptr %record[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.cond_br %is_large, ^grow, ^work(%room : !llvm.ptr)
^grow:
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.br ^work(%p : !llvm.ptr)
^work(%data: !llvm.ptr):
  %is_outside = llvm.icmp "ne" %data, %room : !llvm.ptr
  llvm.cond_br %is_outside, ^release, ^end
^release:
  llvm.call @free(%data) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @error_codes_among_pointers(%size: i64) {
  %lowest = llvm.mlir.constant(-4095 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %is_error = llvm.icmp "uge" %address, %lowest : i64
  llvm.cond_br %is_error, ^end, ^release
^release:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @addresses_are_no_inputs() {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %three = llvm.mlir.constant(3 : i64) : i64
  %a = llvm.call @malloc(%three) : (i64) -> !llvm.ptr
  %b = llvm.call @malloc(%three) : (i64) -> !llvm.ptr  // expect: leak warning
  %end = llvm.getelementptr %a[3] : (!llvm.ptr) -> !llvm.ptr, i8
  %low = llvm.ptrtoint %a : !llvm.ptr to i64
  %high = llvm.ptrtoint %end : !llvm.ptr to i64
  %length = llvm.sub %high, %low : i64
  %bits = llvm.and %low, %three : i64
  %is_three = llvm.icmp "eq" %length, %three : i64
  %is_aligned = llvm.icmp "eq" %bits, %zero : i64
  scf.if %is_three { llvm.call @free(%a) : (!llvm.ptr) -> () }
  scf.if %is_aligned { llvm.call @free(%b) : (!llvm.ptr) -> () }
  llvm.return
}

llvm.func @back_from_either_place(%size: i64, %c: i1) {
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %inside = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %either = llvm.select %c, %p, %inside : i1, !llvm.ptr
  %back = llvm.getelementptr %either[-4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @free(%back) : (!llvm.ptr) -> ()  // expect: invalid-free "when %c is true"
  llvm.return
}
