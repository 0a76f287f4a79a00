!names = !fir.box<!fir.heap<!fir.array<?x!fir.char<1,4>>>>
!record = !fir.type<list{names:!fir.box<!fir.heap<!fir.array<?x!fir.char<1,4>>>>}>
!array = !fir.array<?x!fir.char<1,4>>
!pointer = !fir.box<!fir.ptr<!fir.array<?xf32>>>
func.func private @_FortranADestroy(!fir.box<none>)
func.func private @_FortranATransfer(!fir.ref<!fir.box<none>>, !fir.box<none>, !fir.box<none>)
func.func private @_FortranAPointerIsAssociatedWith(!pointer, !pointer) -> i1

// A length is no subscript, and TRANSFER copies the component's descriptor.
func.func @components(%n: index, %transfers: i1) {
  %c4 = arith.constant 4 : index
  %list = fir.alloca !record
  %memory = fir.allocmem !array, %n
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %names = fir.embox %memory(%shape) : (!fir.heap<!array>, !fir.shape<1>) -> !names
  %field = hlfir.designate %list{"names"} typeparams %c4 : (!fir.ref<!record>, index) -> !fir.ref<!names>
  fir.store %names to %field : !fir.ref<!names>
  %box = fir.embox %list : (!fir.ref<!record>) -> !fir.box<!record>
  %any = fir.convert %box : (!fir.box<!record>) -> !fir.box<none>
  fir.if %transfers {
    %yes = arith.constant true
    %slot = fir.alloca !fir.box<!fir.heap<!record>>
    %any_slot = fir.convert %slot : (!fir.ref<!fir.box<!fir.heap<!record>>>) -> !fir.ref<!fir.box<none>>
    fir.call @_FortranATransfer(%any_slot, %any, %any) : (!fir.ref<!fir.box<none>>, !fir.box<none>, !fir.box<none>) -> ()
    %copy = fir.load %slot : !fir.ref<!fir.box<!fir.heap<!record>>>
    %value = hlfir.as_expr %copy move %yes : (!fir.box<!fir.heap<!record>>, i1) -> !hlfir.expr<!record>
    hlfir.destroy %value : !hlfir.expr<!record>
  }
  fir.call @_FortranADestroy(%any) : (!fir.box<none>) -> ()  // expect: double-free "when %transfers is true"
  return
}

func.func @another_shape_is_another_target(%n: index, %m: index) {
  %memory = fir.allocmem !fir.array<?xf32>, %n  // expect: leak warning
  %long = fir.shape %n : (index) -> !fir.shape<1>
  %short = fir.shape %m : (index) -> !fir.shape<1>
  %whole = fir.embox %memory(%long) : (!fir.heap<!fir.array<?xf32>>, !fir.shape<1>) -> !pointer
  %front = fir.rebox %whole(%short) : (!pointer, !fir.shape<1>) -> !pointer
  %same = fir.call @_FortranAPointerIsAssociatedWith(%front, %whole) : (!pointer, !pointer) -> i1
  fir.if %same {
    fir.freemem %memory : !fir.heap<!fir.array<?xf32>>
  }
  return
}
