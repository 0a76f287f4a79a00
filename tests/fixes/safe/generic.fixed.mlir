"func.func"() <{function_type = (i32, memref<4xf32>) -> (), sym_name = "f"}> ({
^bb0(%way: i32, %in: memref<4xf32>):
  %true = "arith.constant"() <{value = true}> : () -> i1
  %false = "arith.constant"() <{value = false}> : () -> i1
  %a = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4xf32>
  "cf.switch"(%way, %in, %a)[^bb1, ^bb1] <{case_operand_segments = array<i32: 1>, case_values = dense<0> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 1, 1>}> : (i32, memref<4xf32>, memref<4xf32>) -> () loc(unknown)
^bb1(%r: memref<4xf32>):
  %last, %owns_last = "affine.for"(%r, %false) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 2>, step = 1 : index, upperBoundMap = affine_map<() -> (4)>}> ({
  ^bb0(%i: index, %state: memref<4xf32>, %owns_state: i1):
    %next = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4xf32>
    "memref.copy"(%state, %next) : (memref<4xf32>, memref<4xf32>) -> ()
    "scf.if"(%owns_state) ({
      "memref.dealloc"(%state) : (memref<4xf32>) -> ()
      "scf.yield"() : () -> ()
    }, {
    }) : (i1) -> ()
    "affine.yield"(%next, %true) : (memref<4xf32>, i1) -> ()
  }) : (memref<4xf32>, i1) -> (memref<4xf32>, i1)
  "memref.dealloc"(%last) : (memref<4xf32>) -> ()
  "memref.dealloc"(%a) : (memref<4xf32>) -> ()
  "func.return"() : () -> ()
}) : () -> ()
