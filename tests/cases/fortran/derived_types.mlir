!Owner = !fir.box<!fir.heap<f32>>
!Pointer = !fir.box<!fir.ptr<f32>>
!Cell = !fir.type<_QMmTcell{v:f32,own:!Owner,link:!Pointer}>
!Class = !fir.class<!fir.heap<!Cell>>
!Any = !fir.ref<!fir.box<none>>

fir.type_info @_QMmTcell noinit nofinal : !Cell
func.func private @_FortranAInitialize(!fir.box<none>)
func.func private @_FortranADestroy(!fir.box<none>)
func.func private @_FortranAAllocatableAllocate(!Any) -> i32
func.func private @_FortranAPointerAllocate(!Any) -> i32
func.func private @_FortranAPointerDeallocate(!Any) -> i32
func.func private @_QPshow(!fir.ref<f32>)

func.func private @create(%x: !fir.ref<!Cell>) {
  %box = fir.embox %x : (!fir.ref<!Cell>) -> !fir.box<!Cell>
  %any = fir.convert %box : (!fir.box<!Cell>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%any) : (!fir.box<none>) -> ()
  %own = fir.coordinate_of %x, own : (!fir.ref<!Cell>) -> !fir.ref<!Owner>
  %slot = fir.convert %own : (!fir.ref<!Owner>) -> !Any
  %status = fir.call @_FortranAAllocatableAllocate(%slot) : (!Any) -> i32
  return
}

func.func private @destroy(%x: !fir.ref<!Cell>) {
  %box = fir.embox %x : (!fir.ref<!Cell>) -> !fir.box<!Cell>
  %any = fir.convert %box : (!fir.box<!Cell>) -> !fir.box<none>
  fir.call @_FortranADestroy(%any) : (!fir.box<none>) -> ()
  return
}

func.func @a_copy_has_its_own_allocatable(%both: i1) {
  %x = fir.alloca !Cell
  %y = fir.alloca !Cell
  fir.call @create(%x) : (!fir.ref<!Cell>) -> ()
  fir.call @create(%y) : (!fir.ref<!Cell>) -> ()
  hlfir.assign %x to %y : !fir.ref<!Cell>, !fir.ref<!Cell>  // expect: leak "when %both is false"
  fir.call @destroy(%x) : (!fir.ref<!Cell>) -> ()
  fir.if %both {
    fir.call @destroy(%y) : (!fir.ref<!Cell>) -> ()
  }
  return
}

func.func @a_pointer_is_not_destroyed(%release: i1) {
  %x = fir.alloca !Cell
  fir.call @create(%x) : (!fir.ref<!Cell>) -> ()
  %link = hlfir.designate %x{"link"} : (!fir.ref<!Cell>) -> !fir.ref<!Pointer>
  %slot = fir.convert %link : (!fir.ref<!Pointer>) -> !Any
  %made = fir.call @_FortranAPointerAllocate(%slot) : (!Any) -> i32  // expect: leak "when %release is false"
  // One number gives the callee no way to the pointers beside it.
  %v = hlfir.designate %x{"v"} : (!fir.ref<!Cell>) -> !fir.ref<f32>
  fir.call @_QPshow(%v) : (!fir.ref<f32>) -> ()
  fir.if %release {
    %freed = fir.call @_FortranAPointerDeallocate(%slot) : (!Any) -> i32
  }
  fir.call @destroy(%x) : (!fir.ref<!Cell>) -> ()
  return
}

// Given the descriptor of a polymorphic result, the runtime ends its components and leaves the object.
func.func @a_polymorphic_result(%release: i1) {
  %r = fir.alloca !Class
  %new = fir.allocmem !Cell  // expect: leak "when %release is false"
  %box = fir.embox %new : (!fir.heap<!Cell>) -> !Class
  fir.store %box to %r : !fir.ref<!Class>
  %any = fir.convert %r : (!fir.ref<!Class>) -> !fir.box<none>
  fir.call @_FortranADestroy(%any) : (!fir.box<none>) -> ()
  fir.if %release {
    fir.freemem %new : !fir.heap<!Cell>
  }
  return
}
