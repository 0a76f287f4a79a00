!Reals = !fir.array<?xf32>
!Heap = !fir.heap<!Reals>
!Owner = !fir.box<!Heap>
!Pointer = !fir.box<!fir.ptr<!Reals>>
!Any = !fir.ref<!fir.box<none>>

func.func private @_FortranAMoveAlloc(!Any, !Any) -> i32
func.func private @_QPshow(!Pointer)

func.func private @nullify(%x: !fir.ref<!Owner>) {
  %c0 = arith.constant 0 : index
  %null = fir.zero_bits !Heap
  %shape = fir.shape %c0 : (index) -> !fir.shape<1>
  %box = fir.embox %null(%shape) : (!Heap, !fir.shape<1>) -> !Owner
  fir.store %box to %x : !fir.ref<!Owner>
  return
}

func.func private @allocate(%x: !fir.ref<!Owner>, %n: index) {
  %new = fir.allocmem !Reals, %n
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %box = fir.embox %new(%shape) : (!Heap, !fir.shape<1>) -> !Owner
  fir.store %box to %x : !fir.ref<!Owner>
  return
}

func.func private @end_of_scope(%x: !fir.ref<!Owner>) {
  %c0 = arith.constant 0 : i64
  %box = fir.load %x : !fir.ref<!Owner>
  %heap = fir.box_addr %box : (!Owner) -> !Heap
  %address = fir.convert %heap : (!Heap) -> i64
  %allocated = arith.cmpi ne, %address, %c0 : i64
  fir.if %allocated {
    fir.freemem %heap : !Heap
    fir.call @nullify(%x) : (!fir.ref<!Owner>) -> ()
  }
  return
}

func.func @the_status_guards_the_free(%n: index, %early: i1) {
  %x = fir.alloca !Owner
  fir.call @allocate(%x, %n) : (!fir.ref<!Owner>, index) -> ()
  fir.if %early {
    fir.call @end_of_scope(%x) : (!fir.ref<!Owner>) -> ()
  }
  fir.call @end_of_scope(%x) : (!fir.ref<!Owner>) -> ()
  return
}

func.func @moved(%n: index, %both: i1) {
  %from = fir.alloca !Owner
  %to = fir.alloca !Owner
  fir.call @allocate(%from, %n) : (!fir.ref<!Owner>, index) -> ()  // expect: leak "when %both is false"
  fir.call @allocate(%to, %n) : (!fir.ref<!Owner>, index) -> ()
  %a = fir.convert %to : (!fir.ref<!Owner>) -> !Any
  %b = fir.convert %from : (!fir.ref<!Owner>) -> !Any
  %status = fir.call @_FortranAMoveAlloc(%a, %b) : (!Any, !Any) -> i32
  fir.call @end_of_scope(%from) : (!fir.ref<!Owner>) -> ()
  fir.if %both {
    fir.call @end_of_scope(%to) : (!fir.ref<!Owner>) -> ()
  }
  return
}

func.func @assigned_its_own_shape(%n: index, %v: !fir.ref<!Reals>) {
  %x = fir.alloca !Owner
  fir.call @allocate(%x, %n) : (!fir.ref<!Owner>, index) -> ()
  %box = fir.load %x : !fir.ref<!Owner>
  %p = fir.rebox %box : (!Owner) -> !Pointer
  %c0 = arith.constant 0 : index
  %dims:3 = fir.box_dims %box, %c0 : (!Owner, index) -> (index, index, index)
  %shape = fir.shape_shift %dims#0, %dims#1 : (index, index) -> !fir.shapeshift<1>
  %source = fir.embox %v(%shape) : (!fir.ref<!Reals>, !fir.shapeshift<1>) -> !fir.box<!Reals>
  hlfir.assign %source to %x realloc : !fir.box<!Reals>, !fir.ref<!Owner>
  fir.call @_QPshow(%p) : (!Pointer) -> ()
  fir.call @end_of_scope(%x) : (!fir.ref<!Owner>) -> ()
  return
}

func.func @assigned_another_shape(%n: index, %v: !fir.ref<!fir.array<4xf32>>) {
  %x = fir.alloca !Owner
  fir.call @allocate(%x, %n) : (!fir.ref<!Owner>, index) -> ()
  %box = fir.load %x : !fir.ref<!Owner>
  %p = fir.rebox %box : (!Owner) -> !Pointer
  hlfir.assign %v to %x realloc : !fir.ref<!fir.array<4xf32>>, !fir.ref<!Owner>
  fir.call @_QPshow(%p) : (!Pointer) -> ()  // expect: use-after-free
  fir.call @end_of_scope(%x) : (!fir.ref<!Owner>) -> ()
  return
}

// The first assignment leaves extents that are not known, and not those of the allocation.
func.func @assigned_an_unknown_shape(%u: !fir.box<!Reals>, %v: !fir.ref<!fir.array<4xf32>>) {
  %c1 = arith.constant 1 : index
  %x = fir.alloca !Owner
  fir.call @allocate(%x, %c1) : (!fir.ref<!Owner>, index) -> ()
  hlfir.assign %u to %x realloc : !fir.box<!Reals>, !fir.ref<!Owner>
  %box = fir.load %x : !fir.ref<!Owner>
  %p = fir.rebox %box : (!Owner) -> !Pointer
  hlfir.assign %v to %x realloc : !fir.ref<!fir.array<4xf32>>, !fir.ref<!Owner>
  fir.call @_QPshow(%p) : (!Pointer) -> ()
  fir.call @end_of_scope(%x) : (!fir.ref<!Owner>) -> ()
  return
}

func.func @allocated_by_assignment(%v: !fir.ref<!fir.array<4xf32>>) {
  %x = fir.alloca !Owner
  fir.call @nullify(%x) : (!fir.ref<!Owner>) -> ()
  hlfir.assign %v to %x realloc : !fir.ref<!fir.array<4xf32>>, !fir.ref<!Owner>  // expect: leak
  return
}

fir.global @_QMstoreEcache : !Owner

func.func @a_module_variable_lives_on(%n: index) {
  %x = fir.address_of(@_QMstoreEcache) : !fir.ref<!Owner>
  fir.call @allocate(%x, %n) : (!fir.ref<!Owner>, index) -> ()
  return
}

func.func @_QQmain() {
  %n = arith.constant 4 : index
  %x = fir.alloca !Owner {bindc_name = "x", uniq_name = "_QFEx"}
  fir.call @allocate(%x, %n) : (!fir.ref<!Owner>, index) -> ()
  return
}
