// Each lane that its mask lets through is an access.

func.func private @use(vector<4xf32>)

func.func @contiguous(%a: memref<10xf32>, %v: vector<4xf32>) {
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  vector.store %v, %a[%c6] : memref<10xf32>, vector<4xf32>
  vector.store %v, %a[%c7] : memref<10xf32>, vector<4xf32>  // expect: out-of-bounds
  %fits = affine.vector_load %a[6] : memref<10xf32>, vector<4xf32>
  %late = affine.vector_load %a[7] : memref<10xf32>, vector<4xf32>  // expect: out-of-bounds
  call @use(%fits) : (vector<4xf32>) -> ()
  call @use(%late) : (vector<4xf32>) -> ()
  return
}

func.func @on_into_the_next_row(%a: memref<2x4xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.store %v, %a[%c0, %c1] : memref<2x4xf32>, vector<4xf32>
  vector.store %v, %a[%c1, %c1] : memref<2x4xf32>, vector<4xf32>  // expect: out-of-bounds
  return
}

func.func @transfers(%a: memref<10xf32>, %v: vector<4xf32>) {
  affine.for %i = 0 to 10 step 4 {
    vector.transfer_write %v, %a[%i] : vector<4xf32>, memref<10xf32>
    vector.transfer_write %v, %a[%i] {in_bounds = [true]} : vector<4xf32>, memref<10xf32>  // expect: out-of-bounds
  }
  return
}

func.func @down_a_column(%a: memref<3x4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %row = vector.transfer_read %a[%c0, %c0], %x {in_bounds = [true]} : memref<3x4xf32>, vector<4xf32>
  call @use(%row) : (vector<4xf32>) -> ()
  %column = vector.transfer_read %a[%c0, %c0], %x {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : memref<3x4xf32>, vector<4xf32>  // expect: out-of-bounds
  call @use(%column) : (vector<4xf32>) -> ()
  return
}

func.func @masks(%a: memref<?xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %rest = arith.subi %n, %i : index
    %right = vector.create_mask %rest : vector<4xi1>
    %wrong = vector.create_mask %n : vector<4xi1>
    vector.maskedstore %a[%i], %right, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
    vector.maskedstore %a[%i], %wrong, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>  // expect: out-of-bounds warning "when dimension 0 of %a is 5, on the last trip of the loop at line 46"
    vector.compressstore %a[%i], %right, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
    vector.compressstore %a[%i], %wrong, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>  // expect: out-of-bounds warning
    vector.mask %right {
      vector.transfer_write %v, %a[%i] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>
    } : vector<4xi1>
    vector.mask %wrong {
      vector.transfer_write %v, %a[%i] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>  // expect: out-of-bounds warning
    } : vector<4xi1>
  }
  return
}

func.func @gathers(%a: memref<8xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %offsets = arith.constant dense<[7, 0, 2, 8]> : vector<4xi32>
  %three = vector.constant_mask [3] : vector<4xi1>
  %all = arith.constant dense<true> : vector<4xi1>
  %some = vector.gather %a[%c0][%offsets], %three, %v : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %a[%c0][%offsets], %all, %some : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>  // expect: out-of-bounds
  return
}

func.func @unwritten_lanes(%v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %a = memref.alloca() : memref<4xf32>
  %three = vector.constant_mask [3] : vector<4xi1>
  vector.maskedstore %a[%c0], %three, %v : memref<4xf32>, vector<4xi1>, vector<4xf32>
  %some = vector.maskedload %a[%c0], %three, %v : memref<4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  call @use(%some) : (vector<4xf32>) -> ()
  %all = vector.load %a[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  call @use(%all) : (vector<4xf32>) -> ()
  return
}

// As -convert-vector-to-scf leaves a mask: its rows are extracted, or pass through a slot.
func.func @rows_of_a_mask(%a: memref<2x3xf32>, %v: vector<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %mask = vector.create_mask %c2, %c3 : vector<3x4xi1>
  %slot = memref.alloca() : memref<vector<3x4xi1>>
  memref.store %mask, %slot[] : memref<vector<3x4xi1>>
  %rows = vector.type_cast %slot : memref<vector<3x4xi1>> to memref<3xvector<4xi1>>
  %first = vector.extract %mask[0] : vector<4xi1> from vector<3x4xi1>
  affine.for %i = 0 to 3 {
    %own = memref.load %rows[%i] : memref<3xvector<4xi1>>
    %other = memref.load %rows[%c0] : memref<3xvector<4xi1>>
    vector.maskedstore %a[%i, %c0], %own, %v : memref<2x3xf32>, vector<4xi1>, vector<4xf32>
    vector.maskedstore %a[%i, %c0], %other, %v : memref<2x3xf32>, vector<4xi1>, vector<4xf32>  // expect: out-of-bounds
    vector.maskedstore %a[%i, %c0], %first, %v : memref<2x3xf32>, vector<4xi1>, vector<4xf32>  // expect: out-of-bounds
    affine.for %j = 0 to 4 {
      %is_set = vector.extract %own[%j] : i1 from vector<4xi1>
      scf.if %is_set {
        affine.store %x, %a[%i, %j] : memref<2x3xf32>
        affine.store %x, %a[%j, %i] : memref<2x3xf32>  // expect: out-of-bounds
      }
    }
  }
  return
}

func.func @a_slot_that_is_stored_again(%a: memref<2xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %all = vector.constant_mask [4] : vector<4xi1>
  %two = vector.constant_mask [2] : vector<4xi1>
  %slot = memref.alloca() : memref<vector<4xi1>>
  memref.store %all, %slot[] : memref<vector<4xi1>>
  memref.store %two, %slot[] : memref<vector<4xi1>>
  %mask = memref.load %slot[] : memref<vector<4xi1>>
  vector.maskedstore %a[%c0], %mask, %v : memref<2xf32>, vector<4xi1>, vector<4xf32>
  return
}

func.func @masked_reads(%x: f32) {
  %c0 = arith.constant 0 : index
  %a = memref.alloca() : memref<3xf32>
  %b = memref.alloca() : memref<3xf32>
  %three = vector.constant_mask [3] : vector<4xi1>
  %copied = vector.mask %three {
    vector.transfer_read %a[%c0], %x : memref<3xf32>, vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  vector.mask %three {
    vector.transfer_write %copied, %b[%c0] : vector<4xf32>, memref<3xf32>
  } : vector<4xi1>
  %used = vector.mask %three {
    vector.transfer_read %b[%c0], %x : memref<3xf32>, vector<4xf32>  // expect: uninitialized-read
  } : vector<4xi1> -> vector<4xf32>
  call @use(%used) : (vector<4xf32>) -> ()
  return
}
