"func.func"() <{function_type = (i32, memref<4xf32>) -> (), sym_name = "f"}> ({
^bb0(%way: i32, %in: memref<4xf32>):
  %true = "arith.constant"() <{value = true}> : () -> i1
  %a = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4xf32>
  "cf.switch"(%way, %in, %a)[^bb1, ^bb1] <{case_operand_segments = array<i32: 1>, case_values = dense<0> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 1, 1>}> : (i32, memref<4xf32>, memref<4xf32>) -> () loc(unknown)
^bb1(%r: memref<4xf32>):
  %last = "affine.for"(%r) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = affine_map<() -> (4)>}> ({
  ^bb0(%i: index, %state: memref<4xf32>):
    %next = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4xf32>
    "memref.copy"(%state, %next) : (memref<4xf32>, memref<4xf32>) -> ()
    "bufferization.dealloc"(%state, %true, %r, %a) <{operandSegmentSizes = array<i32: 1, 1, 2>}> : (memref<4xf32>, i1, memref<4xf32>, memref<4xf32>) -> (i1, i1)
    "affine.yield"(%next) : (memref<4xf32>) -> ()
  }) : (memref<4xf32>) -> memref<4xf32>
  "memref.dealloc"(%last) : (memref<4xf32>) -> ()
  "memref.dealloc"(%a) : (memref<4xf32>) -> ()
  "func.return"() : () -> ()
}) : () -> ()
