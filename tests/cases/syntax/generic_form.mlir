#zero = affine_map<() -> (0)>
#one = affine_map<() -> (1)>
"builtin.module"() ({
  "func.func"() <{function_type = (index) -> (), sym_name = "f"}> ({
  ^bb0(%n: index loc("model.py":1:1)):
    %true = "arith.constant"() <{value = true}> : () -> i1
    %a = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32> loc(#made)  // expect: leak "when %n is 7"
    "scf.index_switch"(%n) <{cases = array<i64: 7>}> ({
      "affine.for"() <{lowerBoundMap = #zero, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index, upperBoundMap = #one}> ({
      ^bb0(%i: index):
        "bufferization.dealloc"(%a, %true) <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (memref<f32>, i1) -> ()
        "affine.yield"() : () -> ()
      }) : () -> ()
      "scf.yield"() : () -> ()
    }, {
      "scf.yield"() : () -> ()
    }) : (index) -> ()
    func.return
  }) : () -> ()
}) : () -> ()
#made = loc(callsite("relu"("model.py":7:3) at "main.py":2:1))

{-#
  dialect_resources: {
    builtin: { weights: "0x0400000000" }
  }
#-}
