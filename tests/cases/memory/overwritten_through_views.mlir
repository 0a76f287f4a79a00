// A number in memory is not known once a view of another type, or with strides, comes between.
func.func @as_floats(%m: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0.0 : f64
  %bytes = memref.alloca() : memref<8xi8>
  %number = memref.view %bytes[%c0][] : memref<8xi8> to memref<index>
  %float = memref.view %bytes[%c0][] : memref<8xi8> to memref<f64>
  memref.store %c9, %number[] : memref<index>
  linalg.fill ins(%zero : f64) outs(%float : memref<f64>)
  %i = memref.load %number[] : memref<index>
  memref.store %x, %m[%i] : memref<4xf32>
  return
}

func.func @as_a_vector(%m: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %zeros = arith.constant dense<0> : vector<2xindex>
  %numbers = memref.alloca() : memref<2xindex>
  memref.store %c9, %numbers[%c0] : memref<2xindex>
  %whole = vector.type_cast %numbers : memref<2xindex> to memref<vector<2xindex>>
  memref.store %zeros, %whole[] : memref<vector<2xindex>>
  %i = memref.load %numbers[%c0] : memref<2xindex>
  memref.store %x, %m[%i] : memref<4xf32>
  return
}

!strided = memref<2xindex, strided<[?]>>
func.func @cloned(%m: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %numbers = memref.alloca() : memref<3xindex>
  memref.store %c0, %numbers[%c0] : memref<3xindex>
  memref.store %c9, %numbers[%c1] : memref<3xindex>
  memref.store %c0, %numbers[%c2] : memref<3xindex>
  %even = memref.subview %numbers[0] [2] [%c2] : memref<3xindex> to !strided
  %some = bufferization.clone %even : !strided to memref<2xindex>
  %all = bufferization.clone %numbers : memref<3xindex> to memref<3xindex>  // expect: redundant-clone
  %i = memref.load %some[%c1] : memref<2xindex>
  %j = memref.load %all[%c1] : memref<3xindex>
  memref.store %x, %m[%i] : memref<4xf32>
  memref.store %x, %m[%j] : memref<4xf32>  // expect: out-of-bounds
  memref.dealloc %some : memref<2xindex>
  memref.dealloc %all : memref<3xindex>
  return
}
