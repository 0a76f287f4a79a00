// Numbers that look like inputs of their own, and are not.
!M = memref<f32>

func.func @one_element_twice(%a: memref<?xi32>, %i: index, %j: index) {
  %m = memref.alloc() : !M  // expect: leak warning
  %x = memref.load %a[%i] : memref<?xi32>
  %y = memref.load %a[%j] : memref<?xi32>
  %apart = arith.cmpi ne, %i, %j : index
  %equal = arith.cmpi eq, %x, %y : i32
  %always = arith.ori %apart, %equal : i1
  scf.if %always { memref.dealloc %m : !M }
  return
}

func.func @two_elements(%a: memref<?xi32>, %i: index, %j: index) {
  %m = memref.alloc() : !M  // expect: leak
  %x = memref.load %a[%i] : memref<?xi32>
  %y = memref.load %a[%j] : memref<?xi32>
  %same = arith.cmpi eq, %i, %j : index
  %equal = arith.cmpi eq, %x, %y : i32
  %mostly = arith.ori %same, %equal : i1
  scf.if %mostly { memref.dealloc %m : !M }
  return
}

func.func @a_carry_that_never_comes(%n: i32) {
  %m = memref.alloc() : !M
  %zero = arith.constant 0 : i32
  %sum, %carry = arith.addui_extended %n, %zero : i32, i1
  scf.if %carry { memref.dealloc %m : !M }
  memref.dealloc %m : !M  // expect: double-free warning
  return
}

func.func @either_size_of_a_square(%a: memref<4x4xf32>, %which: i1) {
  %m = memref.alloc() : !M  // expect: leak warning
  %c4 = arith.constant 4 : index
  %axis = arith.index_castui %which : i1 to index
  %size = memref.dim %a, %axis : memref<4x4xf32>
  %always = arith.cmpi eq, %size, %c4 : index
  scf.if %always { memref.dealloc %m : !M }
  return
}

func.func @rounded_to_its_type() {
  %narrow = memref.alloc() : !M
  %wide = memref.alloc() : !M  // expect: leak
  %a = arith.constant 16777217.0 : f32
  %b = arith.constant 16777216.0 : f32
  %c = arith.constant 16777217.0 : f64
  %d = arith.constant 16777216.0 : f64
  %equal = arith.cmpf oeq, %a, %b : f32
  %unequal = arith.cmpf oeq, %c, %d : f64
  scf.if %equal { memref.dealloc %narrow : !M }
  scf.if %unequal { memref.dealloc %wide : !M }
  return
}

func.func @a_stride_of_zero(%flags: memref<2xi1, strided<[0]>>) {
  %m = memref.alloc() : !M
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %yes = arith.constant true
  %no = arith.constant false
  memref.store %no, %flags[%c0] : memref<2xi1, strided<[0]>>
  memref.store %yes, %flags[%c1] : memref<2xi1, strided<[0]>>
  %set = memref.load %flags[%c0] : memref<2xi1, strided<[0]>>
  scf.if %set { memref.dealloc %m : !M }
  return
}
