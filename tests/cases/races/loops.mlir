func.func @shifted_view(%a: memref<32xf32>) {
  %near = memref.subview %a[1] [16] [1] : memref<32xf32> to memref<16xf32, strided<[1], offset: 1>>
  %far = memref.subview %a[16] [16] [1] : memref<32xf32> to memref<16xf32, strided<[1], offset: 16>>
  affine.parallel (%i) = (0) to (16) {
    %x = affine.load %a[%i] : memref<32xf32>
    affine.store %x, %near[%i] : memref<16xf32, strided<[1], offset: 1>>  // expect: data-race
  }
  affine.parallel (%i) = (0) to (16) {
    %x = affine.load %a[%i] : memref<32xf32>
    affine.store %x, %far[%i] : memref<16xf32, strided<[1], offset: 16>>
  }
  return
}

func.func @lanes(%a: memref<64xf32>, %b: memref<64xf32>) {
  %zero = arith.constant 0.0 : f32
  scf.forall (%i) = (0) to (60) step (4) {
    %four = vector.load %a[%i] : memref<64xf32>, vector<4xf32>
    vector.store %four, %b[%i] : memref<64xf32>, vector<4xf32>
  }
  scf.forall (%i) = (0) to (60) step (4) {
    %five = vector.load %a[%i] : memref<64xf32>, vector<5xf32>
    vector.store %five, %b[%i] : memref<64xf32>, vector<5xf32>  // expect: data-race
  }
  return
}

func.func private @put(%to: memref<?xindex>, %at: index, %value: index) {
  memref.store %value, %to[%at] : memref<?xindex>  // expect: data-race "when %n is 2 and dimension 0 of %a is 1"
  return
}

func.func @through_a_call(%n: index, %a: memref<?xindex>) {
  %c2 = arith.constant 2 : index
  scf.forall (%i) in (%n) {
    %half = arith.divui %i, %c2 : index
    func.call @put(%a, %half, %i) : (memref<?xindex>, index, index) -> ()
  }
  return
}

func.func @scratch(%rows: memref<8x4xf32>) {
  %shared = memref.alloca() : memref<4xf32>
  scf.forall (%i) in (8) {
    %own = memref.alloca() : memref<4xf32>
    %row = memref.subview %rows[%i, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    memref.copy %row, %own : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32>
    memref.copy %row, %shared : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32>  // expect: data-race
  }
  return
}

func.func @copy_onto_itself(%a: memref<8xf32>) {
  scf.forall (%i) in (8) {
    memref.copy %a, %a : memref<8xf32> to memref<8xf32>
  }
  return
}

func.func @atomics(%a: memref<8xf32>, %sum: memref<f32>, %count: memref<f32>) {
  scf.forall (%i) in (8) {
    %x = memref.load %a[%i] : memref<8xf32>
    %0 = memref.atomic_rmw addf %x, %sum[] : (f32, memref<f32>) -> f32
    %1 = memref.atomic_rmw addf %x, %count[] : (f32, memref<f32>) -> f32  // expect: data-race
    %seen = memref.load %count[] : memref<f32>
  }
  return
}

func.func @harmless(%a: memref<8xf32>, %flag: memref<i1>, %where: memref<index>, %packed: memref<16xi4>, %v: i4) {
  %true = arith.constant true
  %zero = arith.constant 0.0 : f32
  scf.forall (%i) in (8) {
    memref.store %true, %flag[] : memref<i1>  // expect: data-race warning
    memref.store %v, %packed[%i] : memref<16xi4>  // expect: data-race warning
    %x = memref.load %a[%i] : memref<8xf32>
    %is_zero = arith.cmpf oeq, %x, %zero : f32
    scf.if %is_zero {
      memref.store %i, %where[] : memref<index>  // expect: data-race warning "when the data lets both get there"
    }
  }
  return
}

func.func @index_from_data(%places: memref<8xindex>, %a: memref<?xindex>) {
  scf.forall (%i) in (8) {
    %at = memref.load %places[%i] : memref<8xindex>
    memref.store %i, %a[%at] : memref<?xindex>
  }
  return
}

func.func @offset_is_the_callers_duty(%a: memref<?xf32>, %offset: index) {
  scf.forall (%i) in (8) {
    %from = arith.addi %i, %offset : index
    %x = memref.load %a[%from] : memref<?xf32>
    memref.store %x, %a[%i] : memref<?xf32>
  }
  return
}

// The two nests have one shape. The second view gives all its elements one place.
func.func @like_nests(%v: index) {
  %a = memref.alloca() : memref<8xindex>
  %b = memref.alloca() : memref<8xindex>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  linalg.fill ins(%v : index) outs(%a : memref<8xindex>)
  linalg.fill ins(%v : index) outs(%b : memref<8xindex>)
  %apart = memref.reinterpret_cast %a to offset: [0], sizes: [8], strides: [%c1] : memref<8xindex> to memref<8xindex, strided<[?]>>
  %piled = memref.reinterpret_cast %b to offset: [0], sizes: [8], strides: [%c0] : memref<8xindex> to memref<8xindex, strided<[?]>>
  affine.parallel (%i) = (0) to (8) {
    affine.store %i, %apart[%i] : memref<8xindex, strided<[?]>>
  }
  affine.parallel (%i) = (0) to (8) {
    affine.store %i, %piled[%i] : memref<8xindex, strided<[?]>>  // expect: data-race
  }
  return
}

// A nest that is harmless on its own is not so in a callee of a parallel loop.
func.func private @count(%a: memref<8xindex>) {
  affine.for %j = 0 to 8 {
    affine.store %j, %a[%j] : memref<8xindex>  // expect: data-race
  }
  return
}

func.func @remembered(%a: memref<8xindex>) {
  call @count(%a) : (memref<8xindex>) -> ()
  scf.forall (%i) in (2) {
    func.call @count(%a) : (memref<8xindex>) -> ()
  }
  return
}

func.func @rows_that_overlap(%apart: memref<4x4xindex, strided<[4, 1]>>, %close: memref<4x4xindex, strided<[2, 1]>>) {
  affine.parallel (%i, %j) = (0, 0) to (4, 4) {
    memref.store %i, %apart[%i, %j] : memref<4x4xindex, strided<[4, 1]>>
    memref.store %i, %close[%i, %j] : memref<4x4xindex, strided<[2, 1]>>  // expect: data-race
  }
  return
}

func.func @maps_that_overlap(%apart: memref<4x4xindex, affine_map<(i, j) -> (j, i)>>, %close: memref<4x4xindex, affine_map<(i, j) -> (i + j)>>) {
  affine.parallel (%i, %j) = (0, 0) to (4, 4) {
    memref.store %i, %apart[%i, %j] : memref<4x4xindex, affine_map<(i, j) -> (j, i)>>
    memref.store %i, %close[%i, %j] : memref<4x4xindex, affine_map<(i, j) -> (i + j)>>  // expect: data-race
  }
  return
}
