// The helper is known by its signature and by what it does, whatever it is called.
!M = memref<8xf32>

func.func private @judge(%listed: memref<?xindex>, %retained: memref<?xindex>, %wanted: memref<?xi1>,
                         %free: memref<?xi1>, %owned: memref<?xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %n = memref.dim %listed, %c0 : memref<?xindex>
  %k = memref.dim %retained, %c0 : memref<?xindex>
  scf.for %j = %c0 to %k step %c1 {
    memref.store %false, %owned[%j] : memref<?xi1>
  }
  scf.for %i = %c0 to %n step %c1 {
    %mine = memref.load %listed[%i] : memref<?xindex>
    %asked = memref.load %wanted[%i] : memref<?xi1>
    %unretained = scf.for %j = %c0 to %k step %c1 iter_args(%so_far = %true) -> i1 {
      %other = memref.load %retained[%j] : memref<?xindex>
      %same = arith.cmpi eq, %other, %mine : index
      scf.if %same {
        %before = memref.load %owned[%j] : memref<?xi1>
        %after = arith.ori %before, %asked : i1
        memref.store %after, %owned[%j] : memref<?xi1>
      }
      %differs = arith.cmpi ne, %other, %mine : index
      %still = arith.andi %so_far, %differs : i1
      scf.yield %still : i1
    }
    %first = scf.for %j = %c0 to %i step %c1 iter_args(%so_far = %unretained) -> i1 {
      %other = memref.load %listed[%j] : memref<?xindex>
      %differs = arith.cmpi ne, %other, %mine : index
      %still = arith.andi %so_far, %differs : i1
      scf.yield %still : i1
    }
    %verdict = arith.andi %first, %asked : i1
    memref.store %verdict, %free[%i] : memref<?xi1>
  }
  return
}

func.func @lowered(%c: i1, %d: i1) -> !M {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak "when %c is true and %d is false"
  %result = arith.select %c, %a, %b : !M
  %listed = memref.alloca(%c2) : memref<?xindex>
  %retained = memref.alloca(%c1) : memref<?xindex>
  %wanted = memref.alloca(%c2) : memref<?xi1>
  %free = memref.alloc(%c2) : memref<?xi1>
  %owned = memref.alloca(%c1) : memref<?xi1>
  %pa = memref.extract_aligned_pointer_as_index %a : !M -> index
  %pb = memref.extract_aligned_pointer_as_index %b : !M -> index
  %pr = memref.extract_aligned_pointer_as_index %result : !M -> index
  memref.store %pa, %listed[%c0] : memref<?xindex>
  memref.store %pb, %listed[%c1] : memref<?xindex>
  memref.store %pr, %retained[%c0] : memref<?xindex>
  memref.store %true, %wanted[%c0] : memref<?xi1>
  memref.store %d, %wanted[%c1] : memref<?xi1>
  call @judge(%listed, %retained, %wanted, %free, %owned)
      : (memref<?xindex>, memref<?xindex>, memref<?xi1>, memref<?xi1>, memref<?xi1>) -> ()
  %free_a = memref.load %free[%c0] : memref<?xi1>
  %free_b = memref.load %free[%c1] : memref<?xi1>
  scf.if %free_a {
    memref.dealloc %a : !M
  }
  scf.if %free_b {
    memref.dealloc %b : !M
  }
  // Merged blocks take the scratch arrays as arguments.
  cf.br ^tidy(%free : memref<?xi1>)
^tidy(%scratch: memref<?xi1>):
  memref.dealloc %scratch : memref<?xi1>
  return %result : !M
}
