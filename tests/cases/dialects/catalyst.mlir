func.func private @entangle(%reg: !quantum.reg) -> !quantum.reg {
  %q = quantum.extract %reg[ 0] : !quantum.reg -> !quantum.bit
  %h = quantum.custom "Hadamard"() %q : !quantum.bit
  %out = quantum.insert %reg[ 0], %h : !quantum.reg, !quantum.bit
  return %out : !quantum.reg
}

func.func @released_under_its_new_name() {
  %r = quantum.alloc( 2) : !quantum.reg
  %s = call @entangle(%r) : (!quantum.reg) -> !quantum.reg
  quantum.dealloc %s : !quantum.reg
  return
}

func.func @released_under_both_names() {
  %r = quantum.alloc( 2) : !quantum.reg
  %s = call @entangle(%r) : (!quantum.reg) -> !quantum.reg
  quantum.dealloc %s : !quantum.reg
  quantum.dealloc %r : !quantum.reg  // expect: double-free
  return
}

func.func @extracted_late() {
  %r = quantum.alloc( 2) : !quantum.reg
  quantum.dealloc %r : !quantum.reg
  %q = quantum.extract %r[ 1] : !quantum.reg -> !quantum.bit  // expect: use-after-free
  return
}

func.func @each_qubit_keeps_its_place(%angle: f64, %on: i1) -> i1 {
  %a = quantum.alloc_qb : !quantum.bit
  %b = quantum.alloc_qb : !quantum.bit
  %a1, %b1 = quantum.custom "RX"(%angle) %a ctrls(%b) ctrlvals(%on) : !quantum.bit ctrls !quantum.bit
  %bit, %a2 = quantum.measure %a1 : i1, !quantum.bit
  quantum.dealloc_qb %a2 : !quantum.bit
  quantum.dealloc_qb %b1 : !quantum.bit
  return %bit : i1
}

func.func @the_wrong_qubit(%angle: f64) {
  %a = quantum.alloc_qb : !quantum.bit
  %b = quantum.alloc_qb : !quantum.bit  // expect: leak
  %g:2 = "quantum.custom"(%angle, %a, %b) {gate_name = "CRZ"} : (f64, !quantum.bit, !quantum.bit) -> (!quantum.bit, !quantum.bit)
  quantum.dealloc_qb %g#0 : !quantum.bit
  quantum.dealloc_qb %a : !quantum.bit  // expect: double-free
  return
}

func.func @through_an_adjoint() {
  %r = quantum.alloc( 1) : !quantum.reg
  %s = quantum.adjoint(%r) : !quantum.reg {
  ^bb0(%inner: !quantum.reg):
    %t = func.call @entangle(%inner) : (!quantum.reg) -> !quantum.reg
    quantum.yield %t : !quantum.reg
  }
  quantum.dealloc %s : !quantum.reg
  return
}

func.func @references(%early: i1) {
  %r = qref.alloc( 2) : !qref.reg<2>
  %q = qref.get %r[ 0] : !qref.reg<2> -> !qref.bit
  qref.custom "PauliX"() %q : !qref.bit
  qref.dealloc %r : !qref.reg<2>
  qref.custom "PauliX"() %q : !qref.bit  // expect: use-after-free
  return
}

llvm.func @__catalyst__rt__qubit_allocate_array(i64) -> !llvm.ptr
llvm.func @__catalyst__rt__qubit_release_array(!llvm.ptr)
llvm.func @__catalyst__rt__array_get_element_ptr_1d(!llvm.ptr, i64) -> !llvm.ptr
llvm.func @__catalyst__qis__Hadamard(!llvm.ptr, !llvm.ptr)
llvm.func @_mlir_memref_to_llvm_alloc(i64) -> !llvm.ptr
llvm.func @_mlir_memref_to_llvm_free(!llvm.ptr)
llvm.func @_mlir_memory_transfer(!llvm.ptr) -> i1

llvm.func @lowered(%n: i64, %keep: i1) {
  %none = llvm.mlir.zero : !llvm.ptr
  %r = llvm.call @__catalyst__rt__qubit_allocate_array(%n) : (i64) -> !llvm.ptr  // expect: leak "when %keep is true"
  %slot = llvm.call @__catalyst__rt__array_get_element_ptr_1d(%r, %n) : (!llvm.ptr, i64) -> !llvm.ptr
  %q = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @__catalyst__qis__Hadamard(%q, %none) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.cond_br %keep, ^done, ^release
^release:
  llvm.call @__catalyst__rt__qubit_release_array(%r) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @blocks_are_swept_at_the_end(%n: i64) {
  %left = llvm.call @_mlir_memref_to_llvm_alloc(%n) : (i64) -> !llvm.ptr
  %given = llvm.call @_mlir_memref_to_llvm_alloc(%n) : (i64) -> !llvm.ptr
  %was_there = llvm.call @_mlir_memory_transfer(%given) : (!llvm.ptr) -> i1
  %x = llvm.load %given : !llvm.ptr -> i8
  %twice = llvm.call @_mlir_memref_to_llvm_alloc(%n) : (i64) -> !llvm.ptr
  llvm.call @_mlir_memref_to_llvm_free(%twice) : (!llvm.ptr) -> ()
  llvm.call @_mlir_memref_to_llvm_free(%twice) : (!llvm.ptr) -> ()  // expect: double-free
  llvm.return
}
