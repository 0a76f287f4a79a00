// As LLVM 12 prints it.
llvm.func @malloc(i64) -> !llvm.ptr<i8>
llvm.func @free(!llvm.ptr<i8>)

llvm.func @descriptor(%c: i1) -> f32 {
  %0 = llvm.mlir.constant(8 : index) : i64
  %1 = llvm.mlir.null : !llvm.ptr<f32>
  %2 = llvm.getelementptr %1[%0] : (!llvm.ptr<f32>, i64) -> !llvm.ptr<f32>
  %3 = llvm.ptrtoint %2 : !llvm.ptr<f32> to i64
  %4 = llvm.call @malloc(%3) : (i64) -> !llvm.ptr<i8>  // expect: leak "when %c is false"
  %5 = llvm.bitcast %4 : !llvm.ptr<i8> to !llvm.ptr<f32>
  %one = llvm.mlir.constant(1.0 : f32) : f32
  llvm.store %one, %5 : !llvm.ptr<f32>
  %6 = llvm.mlir.undef : !llvm.struct<(ptr<f32>, ptr<f32>, i64)>
  %7 = llvm.insertvalue %5, %6[0] : !llvm.struct<(ptr<f32>, ptr<f32>, i64)>
  %8 = llvm.insertvalue %5, %7[1] : !llvm.struct<(ptr<f32>, ptr<f32>, i64)>
  llvm.cond_br %c, ^bb1, ^bb2
^bb1:
  %9 = llvm.extractvalue %8[0] : !llvm.struct<(ptr<f32>, ptr<f32>, i64)>
  %10 = llvm.bitcast %9 : !llvm.ptr<f32> to !llvm.ptr<i8>
  llvm.call @free(%10) : (!llvm.ptr<i8>) -> ()
  llvm.br ^bb2
^bb2:
  %11 = llvm.extractvalue %8[1] : !llvm.struct<(ptr<f32>, ptr<f32>, i64)>
  %12 = llvm.load %11 : !llvm.ptr<f32>  // expect: use-after-free "when %c is true"
  llvm.return %12 : f32
}

llvm.func @fields(%size: i64) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %pair = llvm.alloca %one x !llvm.struct<(ptr<i8>, ptr<i8>)> : (i32) -> !llvm.ptr<struct<(ptr<i8>, ptr<i8>)>>
  %left = llvm.getelementptr %pair[%zero, %zero] : (!llvm.ptr<struct<(ptr<i8>, ptr<i8>)>>, i32, i32) -> !llvm.ptr<ptr<i8>>
  %right = llvm.getelementptr %pair[%zero, %one] : (!llvm.ptr<struct<(ptr<i8>, ptr<i8>)>>, i32, i32) -> !llvm.ptr<ptr<i8>>
  %a = llvm.call @malloc(%size) : (i64) -> !llvm.ptr<i8>
  %b = llvm.call @malloc(%size) : (i64) -> !llvm.ptr<i8>  // expect: leak
  llvm.store %a, %left : !llvm.ptr<ptr<i8>>
  llvm.store %b, %right : !llvm.ptr<ptr<i8>>
  %same = llvm.bitcast %pair : !llvm.ptr<struct<(ptr<i8>, ptr<i8>)>> to !llvm.ptr<ptr<i8>>
  %first = llvm.load %same : !llvm.ptr<ptr<i8>>
  llvm.call @free(%first) : (!llvm.ptr<i8>) -> ()
  llvm.return
}
