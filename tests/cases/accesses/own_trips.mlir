// A trip of a structured op may read what an earlier one has written.
func.func private @sink(f32)

func.func @scan_views_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %a = memref.subview %m[1][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  %b = memref.subview %m[2][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]} ins(%a : memref<2xf32, strided<[1], offset: 1>>) outs(%b : memref<2xf32, strided<[1], offset: 2>>) {
  ^bb0(%p: f32, %q: f32):
    %s = arith.addf %p, %x : f32
    linalg.yield %s : f32
  }
  %r = memref.load %m[%c3] : memref<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @scan_views_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %a = memref.subview %m[2][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  %b = memref.subview %m[2][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]} ins(%a : memref<2xf32, strided<[1], offset: 2>>) outs(%b : memref<2xf32, strided<[1], offset: 2>>) {  // expect: uninitialized-read
  ^bb0(%p: f32, %q: f32):
    %s = arith.addf %p, %x : f32
    linalg.yield %s : f32
  }
  %r = memref.load %m[%c3] : memref<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @scan_body_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.subview %m[2][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["reduction"]} outs(%b : memref<2xf32, strided<[1], offset: 2>>) {
  ^bb0(%q: f32):
    %i = linalg.index 0 : index
    %j = arith.addi %i, %c1 : index
    %p = memref.load %m[%j] : memref<4xf32>
    %s = arith.addf %p, %x : f32
    linalg.yield %s : f32
  }
  %r = memref.load %m[%c3] : memref<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @scan_body_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %b = memref.subview %m[2][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["reduction"]} outs(%b : memref<2xf32, strided<[1], offset: 2>>) {
  ^bb0(%q: f32):
    %i = linalg.index 0 : index
    %j = arith.addi %i, %c2 : index
    %p = memref.load %m[%j] : memref<4xf32>  // expect: uninitialized-read
    %s = arith.addf %p, %x : f32
    linalg.yield %s : f32
  }
  %r = memref.load %m[%c3] : memref<4xf32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @body_store_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]} ins(%m : memref<4xf32>) outs(%o : memref<4xf32>) {
  ^bb0(%p: f32, %q: f32):
    %i = linalg.index 0 : index
    %j = arith.addi %i, %c1 : index
    %k = arith.minui %j, %c3 : index
    %s = arith.addf %p, %x : f32
    memref.store %x, %m[%k] : memref<4xf32>
    linalg.yield %s : f32
  }
  %s = vector.load %o[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @body_store_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]} ins(%m : memref<4xf32>) outs(%o : memref<4xf32>) {  // expect: uninitialized-read
  ^bb0(%p: f32, %q: f32):
    %i = linalg.index 0 : index
    %j = arith.addi %i, %c0 : index
    %k = arith.minui %j, %c3 : index
    %s = arith.addf %p, %x : f32
    memref.store %x, %m[%k] : memref<4xf32>
    linalg.yield %s : f32
  }
  %s = vector.load %o[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.reduction <add>, %s : vector<4xf32> into f32
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @reduce_first_select_right() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %acc = memref.alloca() : memref<f32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%o : memref<4xf32>) outs(%acc : memref<f32>) {
  ^bb0(%p: f32, %q: f32):
    %i = linalg.index 0 : index
    %first = arith.cmpi eq, %i, %c0 : index
    %s = arith.addf %p, %q : f32
    %t = arith.select %first, %p, %s : f32
    linalg.yield %t : f32
  }
  %r = memref.load %acc[] : memref<f32>
  func.call @sink(%r) : (f32) -> ()
  return
}

func.func @reduce_first_select_wrong() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 1.0 : f32
  %m = memref.alloca() : memref<4xf32>
  %o = memref.alloca() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%o : memref<4xf32>)
  memref.store %x, %m[%c0] : memref<4xf32>
  memref.store %x, %m[%c1] : memref<4xf32>
  %acc = memref.alloca() : memref<f32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%o : memref<4xf32>) outs(%acc : memref<f32>) {  // expect: uninitialized-read
  ^bb0(%p: f32, %q: f32):
    %i = linalg.index 0 : index
    %first = arith.cmpi eq, %i, %c4 : index
    %s = arith.addf %p, %q : f32
    %t = arith.select %first, %p, %s : f32
    linalg.yield %t : f32
  }
  %r = memref.load %acc[] : memref<f32>
  func.call @sink(%r) : (f32) -> ()
  return
}
