// Views that reach past their source, and casts that promise too much.

func.func @subviews(%a: memref<10xf32>, %x: f32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %fits = memref.subview %a[%c3] [4] [2] : memref<10xf32> to memref<4xf32, strided<[2], offset: ?>>
  affine.store %x, %fits[3] : memref<4xf32, strided<[2], offset: ?>>
  affine.store %x, %fits[4] : memref<4xf32, strided<[2], offset: ?>>  // expect: out-of-bounds
  %long = memref.subview %a[%c2] [5] [2] : memref<10xf32> to memref<5xf32, strided<[2], offset: ?>>  // expect: out-of-bounds
  affine.store %x, %long[0] : memref<5xf32, strided<[2], offset: ?>>
  return
}

func.func private @an_empty_view_lies_anywhere(%a: memref<10xf32>) -> memref<?xf32, strided<[1], offset: ?>> {
  %c0 = arith.constant 0 : index
  %c12 = arith.constant 12 : index
  %empty = memref.subview %a[%c12] [%c0] [1] : memref<10xf32> to memref<?xf32, strided<[1], offset: ?>>
  return %empty : memref<?xf32, strided<[1], offset: ?>>
}

func.func @rows(%a: memref<4x6xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    %row = memref.subview %a[%i, 0] [1, 6] [1, 1] : memref<4x6xf32> to memref<6xf32, strided<[1], offset: ?>>
    affine.store %x, %row[5] : memref<6xf32, strided<[1], offset: ?>>
    %pair = memref.subview %a[%i, 0] [2, 6] [1, 1] : memref<4x6xf32> to memref<2x6xf32, strided<[6, 1], offset: ?>>  // expect: out-of-bounds
    affine.store %x, %pair[0, 5] : memref<2x6xf32, strided<[6, 1], offset: ?>>
  }
  return
}

func.func @bytes(%pool: memref<64xi8>, %x: f32) {
  %c32 = arith.constant 32 : index
  %c36 = arith.constant 36 : index
  %fits = memref.view %pool[%c32][] : memref<64xi8> to memref<8xf32>
  affine.store %x, %fits[0] : memref<8xf32>
  %late = memref.view %pool[%c36][] : memref<64xi8> to memref<8xf32>  // expect: out-of-bounds
  affine.store %x, %late[0] : memref<8xf32>
  return
}

func.func @strides(%a: memref<24xf32>, %x: f32) {
  %fits = memref.reinterpret_cast %a to offset: [0], sizes: [4, 6], strides: [6, 1] : memref<24xf32> to memref<4x6xf32>
  affine.store %x, %fits[3, 5] : memref<4x6xf32>
  %wide = memref.reinterpret_cast %a to offset: [0], sizes: [4, 6], strides: [7, 1] : memref<24xf32> to memref<4x6xf32, strided<[7, 1]>>  // expect: out-of-bounds
  affine.store %x, %wide[0, 0] : memref<4x6xf32, strided<[7, 1]>>
  return
}

func.func @reshaped(%x: f32) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %a = memref.alloca(%c12) : memref<?xf32>
  %rows = memref.expand_shape %a [[0, 1]] output_shape [%c3, 4] : memref<?xf32> into memref<?x4xf32>
  %more = memref.expand_shape %a [[0, 1]] output_shape [%c4, 4] : memref<?xf32> into memref<?x4xf32>  // expect: out-of-bounds
  affine.store %x, %more[0, 0] : memref<?x4xf32>
  %flat = memref.collapse_shape %rows [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  affine.store %x, %flat[11] : memref<?xf32>
  affine.store %x, %flat[12] : memref<?xf32>  // expect: out-of-bounds
  %columns = memref.transpose %rows (i, j) -> (j, i) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  affine.store %x, %columns[3, 2] : memref<4x?xf32, strided<[1, 4]>>
  affine.store %x, %columns[2, 3] : memref<4x?xf32, strided<[1, 4]>>  // expect: out-of-bounds
  return
}

func.func private @promised_size(%a: memref<5xf32>) -> (memref<5xf32>, memref<6xf32>, memref<f32>) {
  %any = memref.cast %a : memref<5xf32> to memref<?xf32>
  %same = memref.cast %any : memref<?xf32> to memref<5xf32>
  %longer = memref.cast %any : memref<?xf32> to memref<6xf32>  // expect: out-of-bounds
  %unranked = memref.cast %a : memref<5xf32> to memref<*xf32>
  %scalar = memref.cast %unranked : memref<*xf32> to memref<f32>  // expect: out-of-bounds
  return %same, %longer, %scalar : memref<5xf32>, memref<6xf32>, memref<f32>
}

!any = memref<4xf32, strided<[?], offset: ?>>

func.func @promised_layout(%a: memref<8xf32>, %x: f32) {
  %odd = memref.subview %a[1] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2], offset: 1>>
  %any = memref.cast %odd : memref<4xf32, strided<[2], offset: 1>> to !any
  %same = memref.cast %any : !any to memref<4xf32, strided<[2], offset: 1>>
  affine.store %x, %same[0] : memref<4xf32, strided<[2], offset: 1>>
  %dense = memref.cast %any : !any to memref<4xf32, strided<[1], offset: ?>>  // expect: out-of-bounds
  affine.store %x, %dense[0] : memref<4xf32, strided<[1], offset: ?>>
  %even = memref.cast %any : !any to memref<4xf32, strided<[2]>>  // expect: out-of-bounds
  affine.store %x, %even[0] : memref<4xf32, strided<[2]>>
  return
}

#rest = affine_map<(i) -> (4, 6 - i)>

func.func @a_tile_past_the_end(%a: memref<6xf32>, %x: f32) {
  affine.for %i = 0 to 7 step 2 {
    %size = affine.min #rest(%i)
    %tile = memref.subview %a[%i] [%size] [1] : memref<6xf32> to memref<?xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%tile : memref<?xf32, strided<[1], offset: ?>>)
  }
  affine.for %i = 0 to 9 step 2 {
    %size = affine.min #rest(%i)
    %tile = memref.subview %a[%i] [%size] [1] : memref<6xf32> to memref<?xf32, strided<[1], offset: ?>>  // expect: out-of-bounds
    linalg.fill ins(%x : f32) outs(%tile : memref<?xf32, strided<[1], offset: ?>>)
  }
  return
}
