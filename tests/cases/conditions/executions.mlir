// The diagrams cannot tell whether these faults can happen. Those that an execution shows are errors.
!M = memref<?xf32>

func.func @doubles_its_room(%count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc(%c1) : !M
  %last = scf.for %i = %c0 to %count step %c1 iter_args(%old = %first) -> !M {
    %room = memref.dim %old, %c0 : !M
    %is_full = arith.cmpi eq, %i, %room : index
    %roomy = scf.if %is_full -> !M {
      %twice = arith.addi %room, %room : index
      %new = memref.alloc(%twice) : !M  // expect: leak "when %count is 3"
      %is_first = arith.cmpi eq, %room, %c1 : index
      scf.if %is_first {
        memref.dealloc %old : !M
      }
      scf.yield %new : !M
    } else {
      scf.yield %old : !M
    }
    scf.yield %roomy : !M
  }
  memref.dealloc %last : !M
  return
}

func.func @meets_a_power_of_two(%count: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %a = memref.alloc(%c1) : !M
  memref.dealloc %a : !M
  %end = scf.for %i = %c0 to %count step %c1 iter_args(%power = %c1) -> index {
    %is_eight = arith.cmpi eq, %power, %c8 : index
    scf.if %is_eight {
      memref.store %x, %a[%c0] : !M  // expect: use-after-free "when %count is 4"
    }
    %is_twelve = arith.cmpi eq, %power, %c12 : index
    scf.if %is_twelve {
      memref.store %x, %a[%c0] : !M  // expect: use-after-free warning
    }
    %twice = arith.addi %power, %power : index
    scf.yield %twice : index
  }
  return
}

// A buffer that an execution hands over is not one that it leaks.
func.func @handed_over_unless_twelve(%count: index, %rows: memref<?x!M>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %end = scf.for %i = %c0 to %count step %c1 iter_args(%power = %c1) -> index {
    %a = memref.alloc(%c1) : !M  // expect: leak warning
    %is_other = arith.cmpi ne, %power, %c12 : index
    scf.if %is_other {
      memref.store %a, %rows[%i] : memref<?x!M>
    }
    %twice = arith.addi %power, %power : index
    scf.yield %twice : index
  }
  return
}
