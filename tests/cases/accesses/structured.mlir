// Copies and linalg's ops, whose operands must fit their loops.

func.func @copies(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<5xf32>) {
  %from = memref.cast %a : memref<4xf32> to memref<?xf32>
  %same = memref.cast %b : memref<4xf32> to memref<?xf32>
  %longer = memref.cast %c : memref<5xf32> to memref<?xf32>
  memref.copy %from, %same : memref<?xf32> to memref<?xf32>
  memref.copy %from, %longer : memref<?xf32> to memref<?xf32>  // expect: out-of-bounds
  return
}

func.func @matmul(%m: index, %n: index, %x: f32) {
  %a = memref.alloca(%m, %n) : memref<?x?xf32>
  %b = memref.alloca(%n, %m) : memref<?x?xf32>
  %c = memref.alloca(%m, %m) : memref<?x?xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<?x?xf32>)
  linalg.fill ins(%x : f32) outs(%b : memref<?x?xf32>)
  linalg.fill ins(%x : f32) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %a : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)  // expect: out-of-bounds warning
  return
}

func.func @windows(%image: memref<1x9x1xf32>, %filter: memref<3x1x1xf32>, %out: memref<1x4x1xf32>) {
  %any = memref.cast %image : memref<1x9x1xf32> to memref<1x?x1xf32>
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
    ins(%any, %filter : memref<1x?x1xf32>, memref<3x1x1xf32>) outs(%out : memref<1x4x1xf32>)
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}  // expect: out-of-bounds
    ins(%any, %filter : memref<1x?x1xf32>, memref<3x1x1xf32>) outs(%out : memref<1x4x1xf32>)
  return
}

#each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

func.func @index_in_the_body(%table: memref<4xf32>, %out: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  linalg.generic #each outs(%out : memref<4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %next = arith.addi %i, %c1 : index
    %x = memref.load %table[%i] : memref<4xf32>
    %y = memref.load %table[%next] : memref<4xf32>  // expect: out-of-bounds
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  }
  return
}

func.func @accumulators(%a: memref<8xf32>, %zero: f32) {
  %filled = memref.alloca() : memref<f32>
  %blank = memref.alloca() : memref<f32>
  linalg.fill ins(%zero : f32) outs(%filled : memref<f32>)
  linalg.dot ins(%a, %a : memref<8xf32>, memref<8xf32>) outs(%filled : memref<f32>)
  linalg.dot ins(%a, %a : memref<8xf32>, memref<8xf32>) outs(%blank : memref<f32>)  // expect: uninitialized-read
  return
}

func.func @a_body_may_ignore_its_output(%x: f32) {
  %a = memref.alloca() : memref<4xf32>
  %b = memref.alloca() : memref<4xf32>
  linalg.generic #each outs(%a : memref<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  linalg.generic #each outs(%b : memref<4xf32>) {  // expect: uninitialized-read
  ^bb0(%old: f32):
    %sum = arith.addf %old, %x : f32
    linalg.yield %sum : f32
  }
  return
}

func.func @a_pooling_window_is_only_a_shape(%image: memref<1x4x1xf32>, %out: memref<1x3x1xf32>) {
  %window = memref.alloca() : memref<2xf32>
  linalg.pooling_nwc_max ins(%image, %window : memref<1x4x1xf32>, memref<2xf32>) outs(%out : memref<1x3x1xf32>)
  return
}
