llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func internal @clear_own(%record: !llvm.ptr {llvm.byval = !llvm.struct<(ptr, i64)>}) {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.store %null, %record : !llvm.ptr, !llvm.ptr
  llvm.return
}

"llvm.func"() <{sym_name = "free_and_clear_own", function_type = !llvm.func<void (ptr)>, arg_attrs = [{llvm.byval = !llvm.struct<(ptr, i64)>}]}> ({
^bb0(%record: !llvm.ptr):
  %null = llvm.mlir.zero : !llvm.ptr
  %block = llvm.load %record : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.store %null, %record : !llvm.ptr, !llvm.ptr
  llvm.return
}) : () -> ()

llvm.func @by_value(%n: i64, %twice: i1) {
  %one = llvm.mlir.constant(1 : index) : i64
  %record = llvm.alloca %one x !llvm.struct<(ptr, i64)> : (i64) -> !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %block, %record : !llvm.ptr, !llvm.ptr
  llvm.call @clear_own(%record) : (!llvm.ptr) -> ()
  llvm.cond_br %twice, ^early, ^last
^early:
  llvm.call @free_and_clear_own(%record) : (!llvm.ptr) -> ()
  llvm.br ^last
^last:
  %held = llvm.load %record : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%held) : (!llvm.ptr) -> ()  // expect: double-free "when %twice is true"
  llvm.return
}

// Two pointers and three integers need not be a descriptor.
llvm.func @free_both(%a: !llvm.ptr, %b: !llvm.ptr, %i: i64, %j: i64, %k: i64) {
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.call @free(%b) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @free_first(%a: !llvm.ptr, %b: !llvm.ptr, %i: i64, %j: i64, %k: i64) {
  llvm.call @free(%a) : (!llvm.ptr) -> ()
  llvm.store %i, %b : i64, !llvm.ptr
  llvm.return
}

llvm.func @two_buffers(%n: i64) {
  %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %b = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @free_both(%a, %b, %n, %n, %n) : (!llvm.ptr, !llvm.ptr, i64, i64, i64) -> ()
  %c = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %d = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak
  llvm.call @free_first(%c, %d, %n, %n, %n) : (!llvm.ptr, !llvm.ptr, i64, i64, i64) -> ()
  llvm.return
}

llvm.func @member_of_a_record_that_is_not_always_returned(%n: i64, %fails: i1) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %record = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %member = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak "when %fails is true"
  llvm.store %member, %record : !llvm.ptr, !llvm.ptr
  llvm.cond_br %fails, ^undo, ^done(%record : !llvm.ptr)
^undo:
  llvm.call @free(%record) : (!llvm.ptr) -> ()
  llvm.br ^done(%null : !llvm.ptr)
^done(%result: !llvm.ptr):
  llvm.return %result : !llvm.ptr
}

llvm.func @member_of_the_callers_record(%record: !llvm.ptr, %n: i64, %fails: i1) {
  %member = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak "when %fails is true"
  llvm.store %member, %record : !llvm.ptr, !llvm.ptr
  llvm.cond_br %fails, ^undo, ^done
^undo:
  llvm.call @free(%record) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}
