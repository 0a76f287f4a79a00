func.func @dead_block_in_a_loop(%n: index) {
  affine.for %i = 0 to %n {
    %a = memref.alloc() : memref<f32>
    acme.scope {
      memref.dealloc %a : memref<f32>
      acme.yield
    ^dead:
      acme.yield
    }
  }
  return
}

func.func @leak_in_a_region_that_ends_in_an_empty_block() {
  scf.execute_region {
    %a = memref.alloc() : memref<f32>  // expect: leak
    cf.br ^empty
  ^empty:
  }
  return
}

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// LLVM's optimiser often puts a loop's exit before its body.
llvm.func @call_before_the_block_that_defines_its_operand(%n: i64) {
  %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %b = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.br ^body(%a, %b : !llvm.ptr, !llvm.ptr)
^exit:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.call @free(%q) : (!llvm.ptr) -> ()  // expect: double-free
  llvm.return
^body(%p: !llvm.ptr, %q: !llvm.ptr):
  llvm.br ^exit
}
