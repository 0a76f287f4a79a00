// Subscripts and sections against the bounds of their arrays, and variables that are null.

!Ten = !fir.array<10xf32>
!Reals = !fir.array<?xf32>
!Owner = !fir.box<!fir.heap<!Reals>>

func.func private @_QPshow(!fir.box<!Reals>)
func.func private @_QPother()

// The counter passes through a slot, and the bounds through a box in memory.
func.func @allocatable(%v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %i = fir.alloca index
  %slot = fir.alloca !Owner
  %memory = fir.allocmem !Reals, %c5
  %shape = fir.shape_shift %c0, %c5 : (index, index) -> !fir.shapeshift<1>
  %box = fir.embox %memory(%shape) : (!fir.heap<!Reals>, !fir.shapeshift<1>) -> !Owner
  fir.store %box to %slot : !fir.ref<!Owner>
  fir.do_loop %trip = %c1 to %c5 step %c1 {
    fir.store %trip to %i : !fir.ref<index>
    %a = fir.load %slot : !fir.ref<!Owner>
    %at = fir.load %i : !fir.ref<index>
    %before = arith.subi %at, %c1 : index
    %good = hlfir.designate %a (%before) : (!Owner, index) -> !fir.ref<f32>
    hlfir.assign %v to %good : f32, !fir.ref<f32>
    %dims:3 = fir.box_dims %a, %c0 : (!Owner, index) -> (index, index, index)
    %shift = fir.shift %dims#0 : (index) -> !fir.shift<1>
    %bad = fir.array_coor %a(%shift) %at : (!Owner, !fir.shift<1>, index) -> !fir.ref<f32>  // expect: out-of-bounds "on the last trip of the loop at line 21"
    fir.store %v to %bad : !fir.ref<f32>
  }
  fir.freemem %memory : !fir.heap<!Reals>
  return
}

func.func @sections(%a: !fir.ref<!Ten>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %c12 = arith.constant 12 : index
  %five = fir.shape %c5 : (index) -> !fir.shape<1>
  %ten = fir.shape %c10 : (index) -> !fir.shape<1>
  %even = hlfir.designate %a (%c2:%c11:%c2) shape %five : (!fir.ref<!Ten>, index, index, index, !fir.shape<1>) -> !fir.box<!Reals>
  hlfir.assign %even to %a : !fir.box<!Reals>, !fir.ref<!Ten>  // expect: out-of-bounds
  %slice = fir.slice %c2, %c12, %c2 : (index, index, index) -> !fir.slice<1>
  %long = fir.embox %a(%ten) [%slice] : (!fir.ref<!Ten>, !fir.shape<1>, !fir.slice<1>) -> !fir.box<!Reals>  // expect: out-of-bounds
  fir.call @_QPshow(%long) : (!fir.box<!Reals>) -> ()
  // a(11:10) is empty.
  %none = fir.shape %c0 : (index) -> !fir.shape<1>
  %first = fir.array_coor %a(%ten) %c11 : (!fir.ref<!Ten>, !fir.shape<1>, index) -> !fir.ref<f32>
  %rest = fir.convert %first : (!fir.ref<f32>) -> !fir.ref<!Reals>
  %empty = fir.embox %rest(%none) : (!fir.ref<!Reals>, !fir.shape<1>) -> !fir.box<!Reals>
  fir.call @_QPshow(%empty) : (!fir.box<!Reals>) -> ()
  return
}

func.func private @assumed_shape(%arg: !fir.box<!Reals>, %v: f32) {
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %x:2 = hlfir.declare %arg {uniq_name = "_QFEx"} : (!fir.box<!Reals>) -> (!fir.box<!Reals>, !fir.box<!Reals>)
  %good = hlfir.designate %x#0 (%c10) : (!fir.box<!Reals>, index) -> !fir.ref<f32>
  hlfir.assign %v to %good : f32, !fir.ref<f32>
  %bad = hlfir.designate %x#0 (%c11) : (!fir.box<!Reals>, index) -> !fir.ref<f32>  // expect: out-of-bounds
  hlfir.assign %v to %bad : f32, !fir.ref<f32>
  return
}

func.func private @explicit_shape(%arg: !fir.ref<!Reals>, %n: index, %v: f32) {
  %c10 = arith.constant 10 : index
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %x = fir.declare %arg(%shape) {uniq_name = "_QFEx"} : (!fir.ref<!Reals>, !fir.shape<1>) -> !fir.ref<!Reals>
  %good = fir.array_coor %x(%shape) %c10 : (!fir.ref<!Reals>, !fir.shape<1>, index) -> !fir.ref<f32>
  fir.store %v to %good : !fir.ref<f32>
  %bad = fir.array_coor %x(%shape) %n : (!fir.ref<!Reals>, !fir.shape<1>, index) -> !fir.ref<f32>  // expect: out-of-bounds
  fir.store %v to %bad : !fir.ref<f32>
  return
}

func.func @calls(%v: f32) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %memory = fir.alloca !Ten
  %shape = fir.shape_shift %c0, %c10 : (index, index) -> !fir.shapeshift<1>
  %a:2 = hlfir.declare %memory(%shape) {uniq_name = "_QFcallsEa"} : (!fir.ref<!Ten>, !fir.shapeshift<1>) -> (!fir.box<!Ten>, !fir.ref<!Ten>)
  %box = fir.convert %a#0 : (!fir.box<!Ten>) -> !fir.box<!Reals>
  fir.call @assumed_shape(%box, %v) : (!fir.box<!Reals>, f32) -> ()
  %address = fir.convert %a#1 : (!fir.ref<!Ten>) -> !fir.ref<!Reals>
  fir.call @explicit_shape(%address, %c11, %v) : (!fir.ref<!Reals>, index, f32) -> ()
  return
}

func.func private @optional(%o: !fir.ref<f32>, %v: f32) {
  %present = fir.is_present %o : (!fir.ref<f32>) -> i1
  fir.if %present {
    fir.store %v to %o : !fir.ref<f32>
  }
  fir.store %v to %o : !fir.ref<f32>  // expect: null-dereference
  return
}

func.func @absent(%v: f32) {
  %none = fir.absent !fir.ref<f32>
  fir.call @optional(%none, %v) : (!fir.ref<f32>, f32) -> ()
  return
}

fir.global @_QMmEh : !Owner

// Code in another file may allocate a module's variable.
func.func @module_variable(%v: f32, %asks: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = fir.address_of(@_QMmEh) : !fir.ref<!Owner>
  %null = fir.zero_bits !fir.heap<!Reals>
  %shape = fir.shape %c0 : (index) -> !fir.shape<1>
  %unallocated = fir.embox %null(%shape) : (!fir.heap<!Reals>, !fir.shape<1>) -> !Owner
  fir.store %unallocated to %h : !fir.ref<!Owner>
  fir.if %asks {
    fir.call @_QPother() : () -> ()
    %a = fir.load %h : !fir.ref<!Owner>
    %good = hlfir.designate %a (%c1) : (!Owner, index) -> !fir.ref<f32>
    hlfir.assign %v to %good : f32, !fir.ref<f32>
  } else {
    %a = fir.load %h : !fir.ref<!Owner>
    %bad = hlfir.designate %a (%c1) : (!Owner, index) -> !fir.ref<f32>  // expect: null-dereference
    hlfir.assign %v to %bad : f32, !fir.ref<f32>
  }
  return
}

// The pointer may lead to the target, and not to the other.
func.func @aliased(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>, %pointer: !fir.ref<!fir.box<!fir.ptr<i32>>>) {
  %c2 = arith.constant 2 : i32
  %c11 = arith.constant 11 : i32
  %a = fir.alloca !Ten
  %target = fir.declare %arg0 {fortran_attrs = #fir.var_attrs<target>, uniq_name = "_QFEk"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %plain = fir.declare %arg1 {uniq_name = "_QFEm"} : (!fir.ref<i32>) -> !fir.ref<i32>
  fir.store %c11 to %target : !fir.ref<i32>
  fir.store %c11 to %plain : !fir.ref<i32>
  %box = fir.load %pointer : !fir.ref<!fir.box<!fir.ptr<i32>>>
  %address = fir.box_addr %box : (!fir.box<!fir.ptr<i32>>) -> !fir.ptr<i32>
  fir.store %c2 to %address : !fir.ptr<i32>
  %k = fir.load %target : !fir.ref<i32>
  %m = fir.load %plain : !fir.ref<i32>
  %0 = hlfir.designate %a (%k) : (!fir.ref<!Ten>, i32) -> !fir.ref<f32>
  %1 = fir.load %0 : !fir.ref<f32>
  %2 = hlfir.designate %a (%m) : (!fir.ref<!Ten>, i32) -> !fir.ref<f32>  // expect: out-of-bounds
  hlfir.assign %1 to %2 : f32, !fir.ref<f32>
  return
}
