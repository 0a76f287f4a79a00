// A pointer is freed after the last use of all that derives from it. The module gains the declaration.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @f(%n: i64) -> i32 {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %x = llvm.load %q : !llvm.ptr -> i32
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %y = llvm.add %x, %x : i32
  llvm.return %y : i32
}
llvm.func @free(!llvm.ptr)

// -----

// Only the path that leaks gains a free.
llvm.func @strdup(!llvm.ptr) -> !llvm.ptr
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @free(!llvm.ptr)
llvm.func @early_return(%text: !llvm.ptr, %c: i1) {
  %p = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  llvm.cond_br %c, ^give_up, ^work
^give_up:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
^work:
  %0 = llvm.call @puts(%p) : (!llvm.ptr) -> i32
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// From LLVM 20, a call in generic form lists its operand bundles.
"llvm.func"() <{function_type = !llvm.func<ptr (i64)>, sym_name = "malloc"}> ({
}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<void (i64)>, sym_name = "generic"}> ({
^bb0(%n: i64):
  %p = "llvm.call"(%n) <{callee = @malloc, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>}> : (i64) -> !llvm.ptr
  "llvm.call"(%p) <{callee = @free, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
  "llvm.return"() : () -> ()
}) : () -> ()
llvm.func @free(!llvm.ptr)
