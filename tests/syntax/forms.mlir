// forms.generic.mlir is this file as `mlir-opt -mlir-print-op-generic` prints it.
#tile = affine_map<(d0)[s0] -> (d0 + 4, s0)>
#inside = affine_set<(d0)[s0] : (d0 >= 0, s0 - 1 >= 0)>
!row = memref<?xf32>
!descriptor = !llvm.struct<(ptr, ptr, i64, array<2 x i64>)>

memref.global "private" constant @table : memref<3xi32> = dense<[1, 2, 3]>
memref.global @flags : memref<2xi1> = dense<true>
memref.global @scratch : memref<4xf32> = uninitialized

func.func private @make(index) -> (!row, i1)

func.func @views(%m: memref<8x?xf32>, %i: index, %c: i1) -> f32 {
  %one = arith.constant 1 : index
  %true = arith.constant true
  %n = memref.dim %m, %one : memref<8x?xf32>
  %less = arith.cmpi ult, %i, %n : index
  %sub = memref.subview %m[2, %i] [4, %n] [1, 1] : memref<8x?xf32> to memref<4x?xf32, strided<[?, 1], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<8x?xf32> into !row
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<8x?xf32> to memref<?x8xf32, strided<[1, ?]>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %flat : !row -> memref<f32>, index, index, index
  %made:2 = call @make(%n) : (index) -> (!row, i1)
  %either = arith.select %less, %flat, %made#0 : !row
  %table = memref.get_global @table : memref<3xi32>
  %maker = func.constant @make : (index) -> (!row, i1)
  %other:2 = func.call_indirect %maker(%n) : (index) -> (!row, i1)
  %x = memref.load %m[%one, %i] : memref<8x?xf32>
  %v = vector.transfer_read %flat[%i], %x {in_bounds = [true]} : !row, vector<4xf32>
  %mask = arith.cmpf olt, %v, %v : vector<4xf32>
  %lane = vector.extract %v[2] : f32 from vector<4xf32>
  %owned = bufferization.dealloc (%either : !row) if (%c) retain (%flat : !row)
  cf.cond_br %c, ^exit(%x : f32), ^exit(%lane : f32)
^exit(%result: f32):
  return %result : f32
}

func.func @loops(%m: !row, %n: index, %x: f32) {
  affine.for %i = 0 to %n step 4 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min #tile(%i)[%n] {
      %k = affine.apply affine_map<(d0) -> (d0 floordiv 2 - 1)>(%j)
      affine.if #inside(%k)[%n] {
        %y = affine.load %m[%k * 3 + symbol(%n) - %i] : !row
      }
    }
  }
  affine.parallel (%i, %j) = (0, 1) to (min(8, symbol(%n)), 9) step (2, 1) {
    %parts:2 = affine.delinearize_index %i into (2, %n) : index, index
  }
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %m) -> (!row) {
    scf.yield %carried : !row
  }
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  scf.forall (%i, %j) in (4, %n) {
  }
  %token, %future = async.execute -> !async.value<!row> {
    async.yield %m : !row
  }
  %arrived = async.await %future : !async.value<!row>
  linalg.generic {indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      ins(%x : f32) outs(%m : !row) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

llvm.mlir.global internal constant @limit(7 : i32) : i32
llvm.func @free(!llvm.ptr)

llvm.func internal @pointers(%p: !llvm.ptr, %i: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : index) : i64
  %empty = llvm.mlir.poison : !descriptor
  %full = llvm.insertvalue %p, %empty[1] : !descriptor
  %size = llvm.extractvalue %full[3, 1] : !descriptor
  %slot = llvm.alloca %i x !descriptor : (i64) -> !llvm.ptr
  %field = llvm.getelementptr inbounds %slot[%i, 3, %size] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !descriptor
  %loaded = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %limit = llvm.mlir.addressof @limit : !llvm.ptr
  %same = llvm.icmp "eq" %loaded, %limit : !llvm.ptr
  llvm.call @free(%loaded) : (!llvm.ptr) -> ()
  llvm.call %loaded(%p) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.switch %i : i64, ^exit(%zero : i64) [
    4: ^exit(%size : i64)
  ]
^exit(%result: i64):
  llvm.return %result : i64
}
