// What a loop carries reaches its use on a later trip than the load's, under other conditions.
!M = memref<100xf32>
func.func private @sink(f32)

func.func @first_element_in_a_late_sum(%zero: f32) {
  %c70 = arith.constant 70 : index
  %m = memref.alloca() : !M
  affine.for %i = 1 to 100 {
    affine.store %zero, %m[%i] : !M
  }
  %total = affine.for %i = 0 to 100 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %m[%i] : !M  // expect: uninitialized-read warning
    %is_late = arith.cmpi eq, %i, %c70 : index
    scf.if %is_late {
      func.call @sink(%sum) : (f32) -> ()
    }
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  return
}

// It is correct, since no trip comes after the last.
func.func @last_element_in_no_sum(%zero: f32) {
  %m = memref.alloca() : !M
  affine.for %i = 0 to 99 {
    affine.store %zero, %m[%i] : !M
  }
  %total = affine.for %i = 0 to 100 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %m[%i] : !M  // expect: uninitialized-read warning
    func.call @sink(%sum) : (f32) -> ()
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  return
}

func.func @sum_is_reset(%zero: f32) -> f32 {
  %c70 = arith.constant 70 : index
  %m = memref.alloca() : !M
  affine.for %i = 1 to 100 {
    affine.store %zero, %m[%i] : !M
  }
  %total = affine.for %i = 0 to 100 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %m[%i] : !M  // open: read
    %resets = arith.cmpi eq, %i, %c70 : index
    %kept = scf.if %resets -> f32 {
      scf.yield %zero : f32
    } else {
      scf.yield %sum : f32
    }
    %next = arith.addf %kept, %x : f32
    affine.yield %next : f32
  }
  return %total : f32
}

func.func @only_with_a_trip(%zero: f32) -> (f32, f32) {
  %m = memref.alloca() : memref<f32>
  %x = memref.load %m[] : memref<f32>
  %y = memref.load %m[] : memref<f32>  // expect: uninitialized-read
  %never = affine.for %i = 0 to 0 iter_args(%sum = %zero) -> f32 {
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  %often = affine.for %i = 0 to 100 iter_args(%sum = %zero) -> f32 {
    %next = arith.addf %sum, %y : f32
    affine.yield %next : f32
  }
  return %never, %often : f32, f32
}
