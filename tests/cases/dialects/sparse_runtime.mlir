!P = !llvm.ptr
!I = memref<?xindex>
func.func private @newSparseTensor(!I, !I, !I, !I, !I, i32, i32, i32, i32, !P) -> !P
func.func private @delSparseTensor(!P)
func.func private @sparseValuesF64(!P) -> memref<?xf64>
func.func private @createCheckedSparseTensorReader(!P, !I, i32) -> !P
func.func private @delSparseTensorReader(!P)

func.func @values_are_a_view(%m: !I, %none: !P, %i: index) -> f64 {
  %empty = arith.constant 0 : i32
  %t = call @newSparseTensor(%m, %m, %m, %m, %m, %empty, %empty, %empty, %empty, %none) : (!I, !I, !I, !I, !I, i32, i32, i32, i32, !P) -> !P
  %values = call @sparseValuesF64(%t) : (!P) -> memref<?xf64>
  %x = memref.load %values[%i] : memref<?xf64>
  call @delSparseTensor(%t) : (!P) -> ()
  %y = memref.load %values[%i] : memref<?xf64>  // expect: use-after-free
  return %x : f64
}

func.func @the_reader_is_only_read(%m: !I, %path: !P, %k: i32) -> !P {
  %from_reader = arith.constant 1 : i32
  %reader = call @createCheckedSparseTensorReader(%path, %m, %k) : (!P, !I, i32) -> !P  // expect: leak
  %t = call @newSparseTensor(%m, %m, %m, %m, %m, %k, %k, %k, %from_reader, %reader) : (!I, !I, !I, !I, !I, i32, i32, i32, i32, !P) -> !P
  return %t : !P
}

func.func @the_wrong_partner(%m: !I, %path: !P, %k: i32) {
  %reader = call @createCheckedSparseTensorReader(%path, %m, %k) : (!P, !I, i32) -> !P
  call @delSparseTensor(%reader) : (!P) -> ()  // expect: mismatched-free
  return
}

func.func @sorted_in_place(%m: !I, %none: !P, %k: i32, %both: i1) {
  %empty = arith.constant 0 : i32
  %sort = arith.constant 3 : i32
  %t = call @newSparseTensor(%m, %m, %m, %m, %m, %k, %k, %k, %empty, %none) : (!I, !I, !I, !I, !I, i32, i32, i32, i32, !P) -> !P
  %sorted = call @newSparseTensor(%m, %m, %m, %m, %m, %k, %k, %k, %sort, %t) : (!I, !I, !I, !I, !I, i32, i32, i32, i32, !P) -> !P
  call @delSparseTensor(%t) : (!P) -> ()
  scf.if %both {
    func.call @delSparseTensor(%sorted) : (!P) -> ()  // expect: double-free "when %both is true"
  }
  return
}
