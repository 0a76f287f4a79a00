#map = affine_map<(d0, d1) -> (d1, d0)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0) -> (d0 floordiv 2 - 1)>
#map3 = affine_map<(d0, d1)[s0] -> (d0 * 3 + s0 - d1)>
#map4 = affine_map<(d0)[s0] -> (d0 + 4, s0)>
#map5 = affine_map<() -> (0)>
#map6 = affine_map<()[s0] -> (s0)>
#map7 = affine_map<() -> (0, 1)>
#map8 = affine_map<()[s0] -> (8, s0, 9)>
#map9 = affine_map<(d0) -> ()>
#set = affine_set<(d0)[s0] : (d0 >= 0, s0 - 1 >= 0)>
"builtin.module"() ({
  "memref.global"() <{constant, initial_value = dense<[1, 2, 3]> : tensor<3xi32>, sym_name = "table", sym_visibility = "private", type = memref<3xi32>}> : () -> ()
  "memref.global"() <{initial_value = dense<true> : tensor<2xi1>, sym_name = "flags", type = memref<2xi1>}> : () -> ()
  "memref.global"() <{initial_value, sym_name = "scratch", type = memref<4xf32>}> : () -> ()
  "func.func"() <{function_type = (index) -> (memref<?xf32>, i1), sym_name = "make", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (memref<8x?xf32>, index, i1) -> f32, sym_name = "views"}> ({
  ^bb0(%arg17: memref<8x?xf32>, %arg18: index, %arg19: i1):
    %16 = "arith.constant"() <{value = 1 : index}> : () -> index
    %17 = "arith.constant"() <{value = true}> : () -> i1
    %18 = "memref.dim"(%arg17, %16) : (memref<8x?xf32>, index) -> index
    %19 = "arith.cmpi"(%arg18, %18) <{predicate = 6 : i64}> : (index, index) -> i1
    %20 = "memref.subview"(%arg17, %arg18, %18) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>, static_offsets = array<i64: 2, -9223372036854775808>, static_sizes = array<i64: 4, -9223372036854775808>, static_strides = array<i64: 1, 1>}> : (memref<8x?xf32>, index, index) -> memref<4x?xf32, strided<[?, 1], offset: ?>>
    %21 = "memref.collapse_shape"(%arg17) <{reassociation = [[0, 1]]}> : (memref<8x?xf32>) -> memref<?xf32>
    %22 = "memref.transpose"(%arg17) <{permutation = #map}> : (memref<8x?xf32>) -> memref<?x8xf32, strided<[1, ?]>>
    %23:4 = "memref.extract_strided_metadata"(%21) : (memref<?xf32>) -> (memref<f32>, index, index, index)
    %24:2 = "func.call"(%18) <{callee = @make}> : (index) -> (memref<?xf32>, i1)
    %25 = "arith.select"(%19, %21, %24#0) : (i1, memref<?xf32>, memref<?xf32>) -> memref<?xf32>
    %26 = "memref.get_global"() <{name = @table}> : () -> memref<3xi32>
    %27 = "func.constant"() <{value = @make}> : () -> ((index) -> (memref<?xf32>, i1))
    %28:2 = "func.call_indirect"(%27, %18) : ((index) -> (memref<?xf32>, i1), index) -> (memref<?xf32>, i1)
    %29 = "memref.load"(%arg17, %16, %arg18) : (memref<8x?xf32>, index, index) -> f32
    %30 = "vector.transfer_read"(%21, %arg18, %29) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = #map1}> : (memref<?xf32>, index, f32) -> vector<4xf32>
    %31 = "arith.cmpf"(%30, %30) <{fastmath = #arith.fastmath<none>, predicate = 4 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
    %32 = "vector.extract"(%30) <{static_position = array<i64: 2>}> : (vector<4xf32>) -> f32
    %33 = "bufferization.dealloc"(%25, %arg19, %21) <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (memref<?xf32>, i1, memref<?xf32>) -> i1
    "cf.cond_br"(%arg19, %29, %32)[^bb1, ^bb1] <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (i1, f32, f32) -> ()
  ^bb1(%34: f32):  // 2 preds: ^bb0, ^bb0
    "func.return"(%34) : (f32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xf32>, index, f32) -> (), sym_name = "loops"}> ({
  ^bb0(%arg2: memref<?xf32>, %arg3: index, %arg4: f32):
    "affine.for"(%arg3) <{lowerBoundMap = #map5, operandSegmentSizes = array<i32: 0, 1, 0>, step = 4 : index, upperBoundMap = #map6}> ({
    ^bb0(%arg15: index):
      "affine.for"(%arg15, %arg15, %arg3) <{lowerBoundMap = #map1, operandSegmentSizes = array<i32: 1, 2, 0>, step = 1 : index, upperBoundMap = #map4}> ({
      ^bb0(%arg16: index):
        %14 = "affine.apply"(%arg16) <{map = #map2}> : (index) -> index
        "affine.if"(%14, %arg3) <{condition = #set}> ({
          %15 = "affine.load"(%arg2, %14, %arg15, %arg3) <{map = #map3}> : (memref<?xf32>, index, index, index) -> f32
          "affine.yield"() : () -> ()
        }, {
        }) : (index, index) -> ()
        "affine.yield"() : () -> ()
      }) : (index, index, index) -> ()
      "affine.yield"() : () -> ()
    }) : (index) -> ()
    "affine.parallel"(%arg3) <{lowerBoundsGroups = dense<1> : tensor<2xi32>, lowerBoundsMap = #map7, reductions = [], steps = [2, 1], upperBoundsGroups = dense<[2, 1]> : tensor<2xi32>, upperBoundsMap = #map8}> ({
    ^bb0(%arg13: index, %arg14: index):
      %13:2 = "affine.delinearize_index"(%arg13, %arg3) <{static_basis = array<i64: 2, -9223372036854775808>}> : (index, index) -> (index, index)
      "affine.yield"() : () -> ()
    }) : (index) -> ()
    %10 = "scf.for"(%arg3, %arg3, %arg3, %arg2) ({
    ^bb0(%arg11: index, %arg12: memref<?xf32>):
      "scf.yield"(%arg12) : (memref<?xf32>) -> ()
    }) : (index, index, index, memref<?xf32>) -> memref<?xf32>
    "scf.parallel"(%arg3, %arg3, %arg3, %arg3, %arg3, %arg3) <{operandSegmentSizes = array<i32: 2, 2, 2, 0>}> ({
    ^bb0(%arg9: index, %arg10: index):
      "scf.reduce"() : () -> ()
    }) : (index, index, index, index, index, index) -> ()
    "scf.forall"(%arg3) <{operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0, 0>, staticStep = array<i64: 1, 1>, staticUpperBound = array<i64: 4, -9223372036854775808>}> ({
    ^bb0(%arg7: index, %arg8: index):
      "scf.forall.in_parallel"() ({
      ^bb0:
      }) : () -> ()
    }) : (index) -> ()
    %11:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      "async.yield"(%arg2) : (memref<?xf32>) -> ()
    }) : () -> (!async.token, !async.value<memref<?xf32>>)
    %12 = "async.await"(%11#1) : (!async.value<memref<?xf32>>) -> memref<?xf32>
    "linalg.generic"(%arg4, %arg2) <{indexing_maps = [#map9, #map1], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg5: f32, %arg6: f32):
      "linalg.yield"(%arg5) : (f32) -> ()
    }) : (f32, memref<?xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "llvm.mlir.global"() <{addr_space = 0 : i32, constant, global_type = i32, linkage = #llvm.linkage<internal>, sym_name = "limit", unnamed_addr = 0 : i64, value = 7 : i32, visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<void (ptr)>, linkage = #llvm.linkage<external>, sym_name = "free", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<i64 (ptr, i64)>, linkage = #llvm.linkage<internal>, sym_name = "pointers", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
  ^bb0(%arg0: !llvm.ptr, %arg1: i64):
    %0 = "llvm.mlir.constant"() <{value = 0 : index}> : () -> i64
    %1 = "llvm.mlir.poison"() : () -> !llvm.struct<(ptr, ptr, i64, array<2 x i64>)>
    %2 = "llvm.insertvalue"(%1, %arg0) <{position = array<i64: 1>}> : (!llvm.struct<(ptr, ptr, i64, array<2 x i64>)>, !llvm.ptr) -> !llvm.struct<(ptr, ptr, i64, array<2 x i64>)>
    %3 = "llvm.extractvalue"(%2) <{position = array<i64: 3, 1>}> : (!llvm.struct<(ptr, ptr, i64, array<2 x i64>)>) -> i64
    %4 = "llvm.alloca"(%arg1) <{elem_type = !llvm.struct<(ptr, ptr, i64, array<2 x i64>)>}> : (i64) -> !llvm.ptr
    %5 = "llvm.getelementptr"(%4, %arg1, %3) <{elem_type = !llvm.struct<(ptr, ptr, i64, array<2 x i64>)>, noWrapFlags = 3 : i32, rawConstantIndices = array<i32: -2147483648, 3, -2147483648>}> : (!llvm.ptr, i64, i64) -> !llvm.ptr
    %6 = "llvm.load"(%5) <{ordering = 0 : i64}> : (!llvm.ptr) -> !llvm.ptr
    %7 = "llvm.mlir.addressof"() <{global_name = @limit}> : () -> !llvm.ptr
    %8 = "llvm.icmp"(%6, %7) <{predicate = 0 : i64}> : (!llvm.ptr, !llvm.ptr) -> i1
    "llvm.call"(%6) <{CConv = #llvm.cconv<ccc>, TailCallKind = #llvm.tailcallkind<none>, callee = @free, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
    "llvm.call"(%6, %arg0) <{CConv = #llvm.cconv<ccc>, TailCallKind = #llvm.tailcallkind<none>, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>}> : (!llvm.ptr, !llvm.ptr) -> ()
    "llvm.switch"(%arg1, %0, %3)[^bb1, ^bb1] <{case_operand_segments = array<i32: 1>, case_values = dense<4> : vector<1xi64>, operandSegmentSizes = array<i32: 1, 1, 1>}> : (i64, i64, i64) -> ()
  ^bb1(%9: i64):  // 2 preds: ^bb0, ^bb0
    "llvm.return"(%9) : (i64) -> ()
  }) : () -> ()
}) : () -> ()
