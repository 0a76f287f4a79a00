// The new result goes into the function's type, and gets an entry among the attributes of its results.
"func.func"() <{function_type = () -> i1, sym_name = "coin", sym_visibility = "private"}> ({
}) : () -> ()
"memref.global"() <{sym_name = "spare", type = memref<4xf32>}> : () -> ()
"func.func"() <{function_type = () -> memref<4xf32>, res_attrs = [{acme.hot}], sym_name = "fetch", sym_visibility = "private"}> ({
  %c = "func.call"() <{callee = @coin}> : () -> i1
  %r = "scf.if"(%c) ({
    %new = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4xf32>
    "scf.yield"(%new) : (memref<4xf32>) -> ()
  }, {
    %old = "memref.get_global"() <{name = @spare}> : () -> memref<4xf32>
    "scf.yield"(%old) : (memref<4xf32>) -> ()
  }) : (i1) -> memref<4xf32>
  "func.return"(%r) : (memref<4xf32>) -> ()
}) : () -> ()
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  %a = "func.call"() <{callee = @fetch}> : () -> memref<4xf32>
  "func.return"() : () -> ()
}) : () -> ()
