// Pointers are compared in short loops, as where the deallocation helper was inlined.
!M = memref<8xf32>

func.func @frees_each_once(%c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  %either = arith.select %c, %a, %b : !M
  %other = arith.select %c, %b, %a : !M
  %pointers = memref.alloca() : memref<2xindex>
  %verdicts = memref.alloca() : memref<2xi1>
  %p = memref.extract_aligned_pointer_as_index %b : !M -> index
  %q = memref.extract_aligned_pointer_as_index %either : !M -> index
  memref.store %p, %pointers[%c0] : memref<2xindex>
  memref.store %q, %pointers[%c1] : memref<2xindex>
  scf.for %i = %c0 to %c2 step %c1 {
    %mine = memref.load %pointers[%i] : memref<2xindex>
    %is_new = scf.for %k = %c0 to %i step %c1 iter_args(%so_far = %true) -> i1 {
      %earlier = memref.load %pointers[%k] : memref<2xindex>
      %differs = arith.cmpi ne, %earlier, %mine : index
      %still = arith.andi %so_far, %differs : i1
      scf.yield %still : i1
    }
    memref.store %is_new, %verdicts[%i] : memref<2xi1>
  }
  memref.dealloc %b : !M
  %second = memref.load %verdicts[%c1] : memref<2xi1>
  scf.if %second {
    memref.dealloc %either : !M
  } else {
    memref.dealloc %other : !M
  }
  return
}

func.func @forgets_one(%c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %a = memref.alloc() : !M  // expect: leak "when %c is false"
  %b = memref.alloc() : !M
  %either = arith.select %c, %a, %b : !M
  %pointers = memref.alloca() : memref<2xindex>
  %verdicts = memref.alloca() : memref<2xi1>
  %p = memref.extract_aligned_pointer_as_index %b : !M -> index
  %q = memref.extract_aligned_pointer_as_index %either : !M -> index
  memref.store %p, %pointers[%c0] : memref<2xindex>
  memref.store %q, %pointers[%c1] : memref<2xindex>
  scf.for %i = %c0 to %c2 step %c1 {
    %mine = memref.load %pointers[%i] : memref<2xindex>
    %is_new = scf.for %k = %c0 to %i step %c1 iter_args(%so_far = %true) -> i1 {
      %earlier = memref.load %pointers[%k] : memref<2xindex>
      %differs = arith.cmpi ne, %earlier, %mine : index
      %still = arith.andi %so_far, %differs : i1
      scf.yield %still : i1
    }
    memref.store %is_new, %verdicts[%i] : memref<2xi1>
  }
  memref.dealloc %b : !M
  %second = memref.load %verdicts[%c1] : memref<2xi1>
  scf.if %second {
    memref.dealloc %either : !M
  }
  return
}

func.func private @compare(memref<2xindex>, memref<2xi1>)
func.func @compares_out_of_sight() {
  %c0 = arith.constant 0 : index
  %a = memref.alloc() : !M
  %pointers = memref.alloca() : memref<2xindex>
  %verdicts = memref.alloca() : memref<2xi1>
  %p = memref.extract_aligned_pointer_as_index %a : !M -> index
  memref.store %p, %pointers[%c0] : memref<2xindex>
  func.call @compare(%pointers, %verdicts) : (memref<2xindex>, memref<2xi1>) -> ()
  %free = memref.load %verdicts[%c0] : memref<2xi1>
  scf.if %free {
    memref.dealloc %a : !M
  }
  return
}
