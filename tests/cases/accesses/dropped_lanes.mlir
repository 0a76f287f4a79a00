// Only the first two elements of %m are written. Its other lanes do no harm unless they reach a result.
func.func private @sink(f32)

func.func @shuffle_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %w = vector.shuffle %v, %v [1, 4] : vector<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %w : vector<2xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @shuffle_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %w = vector.shuffle %v, %v [1, 6] : vector<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %w : vector<2xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @slice_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %w = vector.extract_strided_slice %v {offsets=[0], sizes=[2], strides=[1]} : vector<4xf32> to vector<2xf32>
  %r = vector.reduction <add>, %w : vector<2xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @slice_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %w = vector.extract_strided_slice %v {offsets=[1], sizes=[2], strides=[1]} : vector<4xf32> to vector<2xf32>
  %r = vector.reduction <add>, %w : vector<2xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @maskedstore_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %w = arith.mulf %v, %v : vector<4xf32>
  %k = vector.create_mask %c2 : vector<4xi1>
  vector.maskedstore %o[%c0], %k, %w : memref<4xf32>, vector<4xi1>, vector<4xf32>
  %s = vector.load %o[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @maskedstore_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %w = arith.mulf %v, %v : vector<4xf32>
  %k = vector.create_mask %c3 : vector<4xi1>
  vector.maskedstore %o[%c0], %k, %w : memref<4xf32>, vector<4xi1>, vector<4xf32>
  %s = vector.load %o[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @maskedreduce_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %k = vector.create_mask %c2 : vector<4xi1>
  %r = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @maskedreduce_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %k = vector.create_mask %c3 : vector<4xi1>
  %r = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @transpose_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %m2 = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %t = vector.transpose %m2, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %r = vector.extract %t[1, 0] : f32 from vector<2x2xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @transpose_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %m2 = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %t = vector.transpose %m2, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %r = vector.extract %t[0, 1] : f32 from vector<2x2xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @insert_over_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %z = vector.broadcast %x : f32 to vector<2xf32>
  %w = vector.insert_strided_slice %z, %v {offsets=[2], strides=[1]} : vector<2xf32> into vector<4xf32>
  %r = vector.reduction <add>, %w : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @insert_over_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %z = vector.broadcast %x : f32 to vector<2xf32>
  %w = vector.insert_strided_slice %z, %v {offsets=[1], strides=[1]} : vector<2xf32> into vector<4xf32>
  %r = vector.reduction <add>, %w : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @contract_rows_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %m2 = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %z = arith.constant dense<1.0> : vector<2x2xf32>
  %w = vector.contract {indexing_maps = [affine_map<(i,j,k)->(i,k)>, affine_map<(i,j,k)->(k,j)>, affine_map<(i,j,k)->(i,j)>], iterator_types = ["parallel","parallel","reduction"]} %m2, %z, %z : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32>
  %r = vector.extract %w[0, 1] : f32 from vector<2x2xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @contract_rows_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %m2 = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %z = arith.constant dense<1.0> : vector<2x2xf32>
  %w = vector.contract {indexing_maps = [affine_map<(i,j,k)->(i,k)>, affine_map<(i,j,k)->(k,j)>, affine_map<(i,j,k)->(i,j)>], iterator_types = ["parallel","parallel","reduction"]} %m2, %z, %z : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32>
  %r = vector.extract %w[1, 1] : f32 from vector<2x2xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @write_clipped_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %w = arith.addf %v, %v : vector<4xf32>
  vector.transfer_write %w, %o[%c2] : vector<4xf32>, memref<4xf32>
  %s = vector.load %o[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @write_clipped_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %w = arith.addf %v, %v : vector<4xf32>
  vector.transfer_write %w, %o[%c1] : vector<4xf32>, memref<4xf32>
  %s = vector.load %o[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @dynamic_select_right(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %k = arith.minui %n, %c4 : index
  %d = memref.alloca() : memref<4xf32>
  scf.for %i = %c0 to %k step %c1 {
    memref.store %x, %d[%i] : memref<4xf32>
  }
  %v = vector.load %d[%c0] : memref<4xf32>, vector<4xf32>
  %e = arith.addi %k, %c0 : index
  %mask = vector.create_mask %e : vector<4xi1>
  %z = arith.constant dense<0.0> : vector<4xf32>
  %w = arith.select %mask, %v, %z : vector<4xi1>, vector<4xf32>
  %r = vector.reduction <add>, %w : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @dynamic_select_wrong(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %k = arith.minui %n, %c4 : index
  %d = memref.alloca() : memref<4xf32>
  scf.for %i = %c0 to %k step %c1 {
    memref.store %x, %d[%i] : memref<4xf32>
  }
  %v = vector.load %d[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read warning
  %e = arith.addi %k, %c1 : index
  %mask = vector.create_mask %e : vector<4xi1>
  %z = arith.constant dense<0.0> : vector<4xf32>
  %w = arith.select %mask, %v, %z : vector<4xi1>, vector<4xf32>
  %r = vector.reduction <add>, %w : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @vector_acc_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %z = arith.constant dense<0.0> : vector<4xf32>
  %w = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %z) -> vector<4xf32> {
    %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
    %s = arith.addf %a, %v : vector<4xf32>
    scf.yield %s : vector<4xf32>
  }
  %r = vector.extract %w[1] : f32 from vector<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @vector_acc_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %z = arith.constant dense<0.0> : vector<4xf32>
  %w = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %z) -> vector<4xf32> {
    %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
    %s = arith.addf %a, %v : vector<4xf32>
    scf.yield %s : vector<4xf32>
  }
  %r = vector.extract %w[2] : f32 from vector<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @five_uses_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %d = memref.alloca() : memref<6xf32>
  %five = arith.constant dense<1.0> : vector<5xf32>
  vector.store %five, %d[%c0] : memref<6xf32>, vector<5xf32>
  %v = vector.load %d[%c0] : memref<6xf32>, vector<6xf32>
  %e0 = vector.extract %v[0] : f32 from vector<6xf32>
  func.call @sink(%e0) : (f32) -> ()
  %e1 = vector.extract %v[1] : f32 from vector<6xf32>
  func.call @sink(%e1) : (f32) -> ()
  %e2 = vector.extract %v[2] : f32 from vector<6xf32>
  func.call @sink(%e2) : (f32) -> ()
  %e3 = vector.extract %v[3] : f32 from vector<6xf32>
  func.call @sink(%e3) : (f32) -> ()
  %e4 = vector.extract %v[4] : f32 from vector<6xf32>
  func.call @sink(%e4) : (f32) -> ()
  %r = vector.extract %v[4] : f32 from vector<6xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @five_uses_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %d = memref.alloca() : memref<6xf32>
  %five = arith.constant dense<1.0> : vector<5xf32>
  vector.store %five, %d[%c0] : memref<6xf32>, vector<5xf32>
  %v = vector.load %d[%c0] : memref<6xf32>, vector<6xf32>  // expect: uninitialized-read
  %e0 = vector.extract %v[0] : f32 from vector<6xf32>
  func.call @sink(%e0) : (f32) -> ()
  %e1 = vector.extract %v[1] : f32 from vector<6xf32>
  func.call @sink(%e1) : (f32) -> ()
  %e2 = vector.extract %v[2] : f32 from vector<6xf32>
  func.call @sink(%e2) : (f32) -> ()
  %e3 = vector.extract %v[3] : f32 from vector<6xf32>
  func.call @sink(%e3) : (f32) -> ()
  %e4 = vector.extract %v[4] : f32 from vector<6xf32>
  func.call @sink(%e4) : (f32) -> ()
  %r = vector.extract %v[5] : f32 from vector<6xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

// Each trip moves the lanes on, so which of them end up where is not followed.
func.func @rotated(%half: vector<2xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xf32>
  vector.store %half, %m[%c0] : memref<4xf32>, vector<2xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read warning
  %w = affine.for %i = 0 to 3 iter_args(%lanes = %v) -> vector<4xf32> {
    %next = vector.shuffle %lanes, %lanes [1, 2, 3, 0] : vector<4xf32>, vector<4xf32>
    affine.yield %next : vector<4xf32>
  }
  %r = vector.extract %w[0] : f32 from vector<4xf32>
  return %r : f32
}

func.func @cleared_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %bits = vector.bitcast %v : vector<4xf32> to vector<4xi32>
  %k = arith.constant dense<[-1, -1, 0, 0]> : vector<4xi32>
  %w = arith.andi %bits, %k : vector<4xi32>
  %sum = vector.reduction <add>, %w : vector<4xi32> into i32
  %r = arith.sitofp %sum : i32 to f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @cleared_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %bits = vector.bitcast %v : vector<4xf32> to vector<4xi32>
  %k = arith.constant dense<[-1, -1, 1, 0]> : vector<4xi32>
  %w = arith.andi %bits, %k : vector<4xi32>
  %sum = vector.reduction <add>, %w : vector<4xi32> into i32
  %r = arith.sitofp %sum : i32 to f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @interleave_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %w = vector.interleave %v, %v : vector<4xf32> -> vector<8xf32>
  %r = vector.extract %w[3] : f32 from vector<8xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @interleave_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %w = vector.interleave %v, %v : vector<4xf32> -> vector<8xf32>
  %r = vector.extract %w[4] : f32 from vector<8xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @passed_through_right(%o: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %k = arith.constant dense<[false, false, true, true]> : vector<4xi1>
  %w = vector.maskedload %o[%c0], %k, %v : memref<4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %r = vector.reduction <add>, %w : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @passed_through_wrong(%o: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read
  %k = arith.constant dense<[false, false, false, true]> : vector<4xi1>
  %w = vector.maskedload %o[%c0], %k, %v : memref<4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %r = vector.reduction <add>, %w : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

// No table says where this op puts each lane.
func.func @undescribed_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read warning
  %w = llvm.intr.matrix.transpose %v {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
  %r = vector.extract %w[2] : f32 from vector<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @undescribed_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>  // expect: uninitialized-read warning
  %w = llvm.intr.matrix.transpose %v {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
  %r = vector.extract %w[1] : f32 from vector<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}
