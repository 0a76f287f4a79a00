// What LLVM's vectorizer leaves of loops over lowered buffers. The guards around an op say what its operands are.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @swaps_aligned_buffers(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c63 = llvm.mlir.constant(63 : i64) : i64
  %m64 = llvm.mlir.constant(-64 : i64) : i64
  %c80 = llvm.mlir.constant(80 : i64) : i64
  %a = llvm.call @malloc(%c80) : (i64) -> !llvm.ptr
  %a_at = llvm.ptrtoint %a : !llvm.ptr to i64
  %a_up = llvm.add %a_at, %c63 : i64
  %a_down = llvm.and %a_up, %m64 : i64
  %a_aligned = llvm.inttoptr %a_down : i64 to !llvm.ptr
  %b = llvm.call @malloc(%c80) : (i64) -> !llvm.ptr
  %b_at = llvm.ptrtoint %b : !llvm.ptr to i64
  %b_up = llvm.add %b_at, %c63 : i64
  %b_down = llvm.and %b_up, %m64 : i64
  %b_aligned = llvm.inttoptr %b_down : i64 to !llvm.ptr
  llvm.br ^loop(%c0, %a_aligned, %b_aligned : i64, !llvm.ptr, !llvm.ptr)
^loop(%i: i64, %p: !llvm.ptr, %q: !llvm.ptr):
  %at = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %next = llvm.add %i, %c1 : i64
  %goes_on = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %goes_on, ^loop(%next, %q, %p : i64, !llvm.ptr, !llvm.ptr), ^done
^done:
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @reaches_past_the_aligned_part(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c63 = llvm.mlir.constant(63 : i64) : i64
  %m64 = llvm.mlir.constant(-64 : i64) : i64
  %c80 = llvm.mlir.constant(80 : i64) : i64
  %a = llvm.call @malloc(%c80) : (i64) -> !llvm.ptr
  %a_at = llvm.ptrtoint %a : !llvm.ptr to i64
  %a_up = llvm.add %a_at, %c63 : i64
  %a_down = llvm.and %a_up, %m64 : i64
  %a_aligned = llvm.inttoptr %a_down : i64 to !llvm.ptr
  %b = llvm.call @malloc(%c80) : (i64) -> !llvm.ptr
  %b_at = llvm.ptrtoint %b : !llvm.ptr to i64
  %b_up = llvm.add %b_at, %c63 : i64
  %b_down = llvm.and %b_up, %m64 : i64
  %b_aligned = llvm.inttoptr %b_down : i64 to !llvm.ptr
  llvm.br ^loop(%c0, %a_aligned, %b_aligned : i64, !llvm.ptr, !llvm.ptr)
^loop(%i: i64, %p: !llvm.ptr, %q: !llvm.ptr):
  %at = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr  // expect: out-of-bounds
  %next = llvm.add %i, %c1 : i64
  %goes_on = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %goes_on, ^loop(%next, %q, %p : i64, !llvm.ptr, !llvm.ptr), ^done
^done:
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @halves_what_is_not_negative(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %has_any = llvm.icmp "sgt" %n, %c0 : i64
  llvm.cond_br %has_any, ^some, ^done
^some:
  %last = llvm.sub %n, %c1 : i64
  %middle = llvm.lshr %last, %c1 : i64
  %at = llvm.getelementptr %p[%middle] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %byte = llvm.mlir.constant(0 : i8) : i8
  llvm.store %byte, %at : i8, !llvm.ptr
  llvm.br ^done
^done:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @halves_minus_one(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %has_any = llvm.icmp "sge" %n, %c0 : i64
  llvm.cond_br %has_any, ^some, ^done
^some:
  %last = llvm.sub %n, %c1 : i64
  %middle = llvm.lshr %last, %c1 : i64
  %at = llvm.getelementptr %p[%middle] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %byte = llvm.mlir.constant(0 : i8) : i8
  llvm.store %byte, %at : i8, !llvm.ptr  // expect: out-of-bounds warning
  llvm.br ^done
^done:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @counts_to_a_clamped_bound(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %has_any = llvm.icmp "sgt" %n, %c0 : i64
  llvm.cond_br %has_any, ^some, ^done
^some:
  %end = llvm.intr.smax(%n, %c1) : (i64, i64) -> i64
  %byte = llvm.mlir.constant(0 : i8) : i8
  llvm.br ^loop(%c0 : i64)
^loop(%i: i64):
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %byte, %at : i8, !llvm.ptr
  %next = llvm.add %i, %c1 : i64
  %is_done = llvm.icmp "eq" %next, %end : i64
  llvm.cond_br %is_done, ^done, ^loop(%next : i64)
^done:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @clamps_zero_to_one(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %has_any = llvm.icmp "sge" %n, %c0 : i64
  llvm.cond_br %has_any, ^some, ^done
^some:
  %end = llvm.intr.smax(%n, %c1) : (i64, i64) -> i64
  %byte = llvm.mlir.constant(0 : i8) : i8
  llvm.br ^loop(%c0 : i64)
^loop(%i: i64):
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %byte, %at : i8, !llvm.ptr  // open: access
  %next = llvm.add %i, %c1 : i64
  %is_done = llvm.icmp "eq" %next, %end : i64
  llvm.cond_br %is_done, ^done, ^loop(%next : i64)
^done:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// No n is 0 and has a positive square.
llvm.func @guarded_by_a_square(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %square = llvm.mul %n, %n : i64
  %has_trips = llvm.icmp "sgt" %square, %c0 : i64
  %is_empty = llvm.icmp "eq" %n, %c0 : i64
  %both = llvm.and %has_trips, %is_empty : i1
  llvm.cond_br %both, ^never, ^done
^never:
  llvm.store %n, %p : i64, !llvm.ptr  // open: access
  llvm.br ^done
^done:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @rounds_down(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c3 = llvm.mlir.constant(3 : i64) : i64
  %c63 = llvm.mlir.constant(63 : i64) : i64
  %least = llvm.mlir.constant(-9 : i64) : i64
  %p = llvm.alloca %c3 x i64 : (i64) -> !llvm.ptr
  %end = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.br ^loop(%least : i64)
^loop(%i: i64):
  %sign = llvm.ashr %i, %c63 : i64
  %flipped = llvm.xor %sign, %i : i64
  %quotient = llvm.sdiv %flipped, %c3 : i64
  %floor = llvm.xor %quotient, %sign : i64
  %at = llvm.getelementptr %end[%floor] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %n, %at : i64, !llvm.ptr
  %next = llvm.add %i, %c3 : i64
  %goes_on = llvm.icmp "slt" %next, %c0 : i64
  llvm.cond_br %goes_on, ^loop(%next : i64), ^done
^done:
  llvm.return
}

llvm.func @rounds_down_too_far(%n: i64) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c3 = llvm.mlir.constant(3 : i64) : i64
  %c63 = llvm.mlir.constant(63 : i64) : i64
  %least = llvm.mlir.constant(-10 : i64) : i64
  %p = llvm.alloca %c3 x i64 : (i64) -> !llvm.ptr
  %end = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.br ^loop(%least : i64)
^loop(%i: i64):
  %sign = llvm.ashr %i, %c63 : i64
  %flipped = llvm.xor %sign, %i : i64
  %quotient = llvm.sdiv %flipped, %c3 : i64
  %floor = llvm.xor %quotient, %sign : i64
  %at = llvm.getelementptr %end[%floor] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %n, %at : i64, !llvm.ptr  // expect: out-of-bounds
  %next = llvm.add %i, %c3 : i64
  %goes_on = llvm.icmp "slt" %next, %c0 : i64
  llvm.cond_br %goes_on, ^loop(%next : i64), ^done
^done:
  llvm.return
}
