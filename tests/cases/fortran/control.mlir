!One = !fir.heap<f32>
!Integers = !fir.array<?xi32>
!Few = !fir.array<4xi32>

func.func private @_FortranAStopStatement()

func.func @the_upper_bound_is_the_last_trip() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = fir.allocmem f32
  %b = fir.allocmem f32
  fir.do_loop %i = %c1 to %c1 step %c1 {
    fir.freemem %a : !One
  }
  fir.do_loop %i = %c1 to %c2 step %c1 {
    fir.freemem %b : !One  // expect: double-free
  }
  return
}

func.func @cases(%n: i32) {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %a = fir.allocmem f32
  %b = fir.allocmem f32  // expect: leak
  fir.select_case %n : i32 [#fir.upper, %c1, ^small, #fir.lower, %c2, ^large, unit, ^never]
^small:
  fir.freemem %a : !One
  fir.freemem %b : !One
  return
^large:
  fir.freemem %a : !One
  return
^never:
  return
}

func.func @the_default_comes_last_in_the_generic_form() {
  %c1 = arith.constant 1 : index
  %a = fir.allocmem f32
  "fir.select"(%c1)[^one, ^other] <{operandSegmentSizes = array<i32: 1, 0, 0>}> {case_tags = [1, unit], target_operand_offsets = array<i32: 0, 0>} : (index) -> ()
^one:
  fir.freemem %a : !One
  return
^other:
  return
}

func.func @stop(%failed: i1) {
  %a = fir.allocmem f32
  fir.if %failed {
    fir.call @_FortranAStopStatement() : () -> ()
  } else {
    fir.freemem %a : !One
  }
  return
}

// Reals and elements are not followed through memory. Only a real that the caller gives is known for an input.
func.func @tests_of_dummies(%x: !fir.ref<f32>, %k: !fir.ref<!Few>, %limit: f32, %n: i32, %i: index) {
  %a = fir.allocmem f32  // expect: leak
  %b = fir.allocmem f32  // expect: leak warning
  %v = fir.load %x : !fir.ref<f32>
  %is_large = arith.cmpf uge, %v, %limit : f32
  fir.if %is_large {
    fir.freemem %a : !One
  }
  %element = hlfir.designate %k (%i) : (!fir.ref<!Few>, index) -> !fir.ref<i32>
  %m = fir.load %element : !fir.ref<i32>
  %is_equal = arith.cmpi eq, %m, %n : i32
  fir.if %is_equal {
    fir.freemem %b : !One
  }
  return
}

func.func @tests_of_locals(%limit: f32, %n: i32, %i: index) {
  %x = fir.alloca f32
  %k = fir.alloca !Few
  hlfir.assign %limit to %x : f32, !fir.ref<f32>
  hlfir.assign %n to %k : i32, !fir.ref<!Few>
  %a = fir.allocmem f32  // expect: leak warning
  %b = fir.allocmem f32  // expect: leak warning
  %v = fir.load %x : !fir.ref<f32>
  %is_large = arith.cmpf uge, %v, %limit : f32
  fir.if %is_large {
    fir.freemem %a : !One
  }
  %element = hlfir.designate %k (%i) : (!fir.ref<!Few>, index) -> !fir.ref<i32>
  %m = fir.load %element : !fir.ref<i32>
  %is_equal = arith.cmpi eq, %m, %n : i32
  fir.if %is_equal {
    fir.freemem %b : !One
  }
  return
}

func.func @sizes(%dummy: !fir.box<!Integers>, %n: index) {
  %c0 = arith.constant 0 : index
  %a = fir.allocmem !Integers, %n
  %b = fir.allocmem f32  // expect: leak
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %box = fir.embox %a(%shape) : (!fir.heap<!Integers>, !fir.shape<1>) -> !fir.box<!Integers>
  %own:3 = fir.box_dims %box, %c0 : (!fir.box<!Integers>, index) -> (index, index, index)
  %always = arith.cmpi eq, %own#1, %n : index
  fir.if %always {
    fir.freemem %a : !fir.heap<!Integers>
  }
  %given:3 = fir.box_dims %dummy, %c0 : (!fir.box<!Integers>, index) -> (index, index, index)
  %sometimes = arith.cmpi eq, %given#1, %n : index
  fir.if %sometimes {
    fir.freemem %b : !One
  }
  return
}

func.func private @_FortranAioBeginExternalListInput(i32) -> !fir.ref<i8>
func.func private @_FortranAioBeginInternalListInput(!fir.ref<i8>) -> !fir.ref<i8>
func.func private @_FortranAioInputInteger(!fir.ref<i8>, !fir.ref<i32>) -> i1

func.func @read_from_a_file_or_a_string(%unit: i32) {
  %a = fir.allocmem f32  // expect: leak
  %b = fir.allocmem f32  // expect: leak warning
  %m = fir.alloca i32
  %n = fir.alloca i32
  %text = fir.alloca i8
  %file = fir.call @_FortranAioBeginExternalListInput(%unit) : (i32) -> !fir.ref<i8>
  %string = fir.call @_FortranAioBeginInternalListInput(%text) : (!fir.ref<i8>) -> !fir.ref<i8>
  %ok = fir.call @_FortranAioInputInteger(%file, %m) : (!fir.ref<i8>, !fir.ref<i32>) -> i1
  %fine = fir.call @_FortranAioInputInteger(%string, %n) : (!fir.ref<i8>, !fir.ref<i32>) -> i1
  %input = fir.load %m : !fir.ref<i32>
  %guess = fir.load %n : !fir.ref<i32>
  %first = arith.cmpi eq, %input, %unit : i32
  %second = arith.cmpi eq, %guess, %unit : i32
  fir.if %first {
    fir.freemem %a : !One
  }
  fir.if %second {
    fir.freemem %b : !One
  }
  return
}
