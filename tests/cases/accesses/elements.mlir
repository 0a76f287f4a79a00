// Loads, stores, atomics and DMA against the sizes of their memrefs.

func.func @one_past(%a: memref<40xf32>, %x: f32) {
  affine.for %i = 0 to 40 {
    affine.store %x, %a[%i] : memref<40xf32>
    affine.store %x, %a[%i + 1] : memref<40xf32>  // expect: out-of-bounds "on the last trip of the loop at line 4"
    affine.store %x, %a[%i - 1] : memref<40xf32>  // expect: out-of-bounds "on the first trip of the loop at line 4"
    affine.store %x, %a[39 - %i] : memref<40xf32>
  }
  return
}

func.func @swapped(%a: memref<4x6xf32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %x = affine.load %a[%j, %i] : memref<4x6xf32>  // expect: out-of-bounds
      affine.store %x, %a[%i, %j] : memref<4x6xf32>
    }
  }
  return
}

func.func @quotient_and_remainder(%a: memref<4x6xf32>, %x: f32) {
  affine.for %i = 0 to 24 {
    affine.store %x, %a[%i floordiv 6, %i mod 6] : memref<4x6xf32>
    affine.store %x, %a[%i ceildiv 6, %i mod 6] : memref<4x6xf32>  // expect: out-of-bounds
  }
  return
}

func.func @atomics(%a: memref<4xf32>, %x: f32) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %0 = memref.atomic_rmw addf %x, %a[%c3] : (f32, memref<4xf32>) -> f32
  %1 = memref.atomic_rmw addf %x, %a[%c4] : (f32, memref<4xf32>) -> f32  // expect: out-of-bounds
  %2 = memref.generic_atomic_rmw %a[%c3] : memref<4xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %x : f32
  }
  %3 = memref.generic_atomic_rmw %a[%c4] : memref<4xf32> {  // expect: out-of-bounds
  ^bb0(%old: f32):
    memref.atomic_yield %x : f32
  }
  return
}

func.func @dma(%from: memref<64xf32>, %to: memref<32xf32, 1>, %tag: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  memref.dma_start %from[%c32], %to[%c0], %c32, %tag[%c0] : memref<64xf32>, memref<32xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c32 : memref<1xi32>
  memref.dma_start %from[%c32], %to[%c1], %c32, %tag[%c0] : memref<64xf32>, memref<32xf32, 1>, memref<1xi32>  // expect: out-of-bounds
  memref.dma_wait %tag[%c1], %c32 : memref<1xi32>  // expect: out-of-bounds
  affine.dma_start %from[32], %to[0], %tag[0], %c32 : memref<64xf32>, memref<32xf32, 1>, memref<1xi32>  // expect: data-race
  affine.dma_start %from[33], %to[0], %tag[0], %c32 : memref<64xf32>, memref<32xf32, 1>, memref<1xi32>  // expect: out-of-bounds, data-race
  return
}

func.func @dimensions(%a: memref<?x?xf32>) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %last = memref.dim %a, %c1 : memref<?x?xf32>
  %none = memref.dim %a, %c2 : memref<?x?xf32>  // expect: out-of-bounds
  return %last, %none : index, index
}

func.func @nothing_uses_the_result(%a: memref<4xf32>) {
  %c4 = arith.constant 4 : index
  %named = memref.load %a[%c4] : memref<4xf32>  // expect: out-of-bounds note
  memref.load %a[%c4] : memref<4xf32>  // expect: out-of-bounds note
  return
}

// Neither says anything of the size, so it is for the callers to keep the index small.
func.func @unrelated_index(%a: memref<4xf32>, %table: memref<index>, %i: index, %x: f32) {
  memref.store %x, %a[%i] : memref<4xf32>
  %loaded = memref.load %table[] : memref<index>
  memref.store %x, %a[%loaded] : memref<4xf32>
  return
}

func.func @unrelated_size(%a: memref<?xf32>, %b: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  memref.store %x, %a[%c1] : memref<?xf32>
  memref.store %x, %a[%n] : memref<?xf32>  // expect: out-of-bounds
  scf.for %i = %c0 to %n step %c1 {
    memref.store %x, %b[%i] : memref<?xf32>
  }
  return
}

func.func @only_one_way(%a: memref<4xf32>, %flag: i1, %x: f32) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %i = arith.select %flag, %c4, %c3 : index
  memref.store %x, %a[%i] : memref<4xf32>  // expect: out-of-bounds "when %flag is true"
  scf.if %flag {
  } else {
    memref.store %x, %a[%i] : memref<4xf32>
  }
  return
}
