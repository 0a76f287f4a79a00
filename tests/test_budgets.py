"""A call that is summarised for lack of room costs a "not decided", and never a wrong answer."""

import pytest
from checking import outcome_of

from memlint.driver.module import _Driver
from memlint.errors import BudgetError
from memlint.lower.calls import Calls

LIBRARY = """
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
"""

ALIASES = """
llvm.func internal @write_at(%x: !llvm.ptr, %y: !llvm.ptr, %a: !llvm.ptr) {
  %later = llvm.mlir.constant(LATER : i64) : i64
  llvm.store %later, %x : i64, !llvm.ptr
  %i = llvm.load %y : !llvm.ptr -> i64
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %p : i64, !llvm.ptr
  llvm.return
}
llvm.func @f() {
  %four = llvm.mlir.constant(4 : i64) : i64
  %first = llvm.mlir.constant(FIRST : i64) : i64
  %a = llvm.alloca %four x i64 : (i64) -> !llvm.ptr
  %i = llvm.alloca %four x i64 : (i64) -> !llvm.ptr
  llvm.store %first, %i : i64, !llvm.ptr
  llvm.call @write_at(%i, %i, %a) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
"""

SMALL_BUFFER = """
llvm.func internal @release(%s: !llvm.ptr) {
  %p = llvm.load %s : !llvm.ptr -> !llvm.ptr
  %inline = llvm.getelementptr %s[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %is_large = llvm.icmp "ne" %p, %inline : !llvm.ptr
  llvm.cond_br %is_large, ^free, ^end
^free:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}
llvm.func @f(%is_large: i1) {
  %n = llvm.mlir.constant(16 : i64) : i64
  %s = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  %inline = llvm.getelementptr %s[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.cond_br %is_large, ^large, ^end(%inline : !llvm.ptr)
^large:
  %heap = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.br ^end(%heap : !llvm.ptr)
^end(%p: !llvm.ptr):
  llvm.store %p, %s : !llvm.ptr, !llvm.ptr
  llvm.call @release(%s) : (!llvm.ptr) -> ()
  llvm.return
}
"""

LEAKED_RESULT = """
llvm.func internal @make(%out: !llvm.ptr, %n: i64) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %p, %out : !llvm.ptr, !llvm.ptr
  llvm.return
}
llvm.func @f(%n: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.call @make(%slot, %n) : (!llvm.ptr, i64) -> ()
  llvm.return
}
"""


@pytest.fixture
def no_room(monkeypatch):
    monkeypatch.setattr(Calls, "_has_room", lambda *_: False)


@pytest.mark.parametrize(("first", "later"), [("4", "1"), ("1", "4")], ids=["correct", "faulty"])
def test_an_index_that_is_written_under_another_name_is_not_decided(no_room, first, later):
    found = outcome_of(ALIASES.replace("FIRST", first).replace("LATER", later))
    assert not found.findings
    assert 7 in {gap.place.line for gap in found.accesses.gaps}


def test_where_a_callers_pointer_leads_is_no_input(no_room):
    assert not outcome_of(LIBRARY + SMALL_BUFFER).findings


def test_a_buffer_is_not_proved_once_its_caller_follows_no_memory(monkeypatch):
    run_on = _Driver.run_on

    def refusing(driver, function, *args):
        if function.name == "@f" and function not in driver.blind:
            raise BudgetError("too much")
        run_on(driver, function, *args)

    monkeypatch.setattr(_Driver, "run_on", refusing)
    assert 6 in {gap.place.line for gap in outcome_of(LIBRARY + LEAKED_RESULT).buffers.gaps}


# An assignment that gives %a the shape of %b moves it, and %old is left dangling.
MOVED = """
!array = !fir.array<?xf32>
!box = !fir.box<!fir.heap<!array>>
func.func private @assign(%a: !fir.ref<!box>, %b: !fir.box<!array>) {
  hlfir.assign %b to %a realloc : !fir.box<!array>, !fir.ref<!box>
  return
}
func.func @f(%n: index, %b: !fir.box<!array>) {
  %c1 = arith.constant 1 : index
  %a = fir.alloca !box
  %old = fir.allocmem !array, %n
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %boxed = fir.embox %old(%shape) : (!fir.heap<!array>, !fir.shape<1>) -> !box
  fir.store %boxed to %a : !fir.ref<!box>
  ASSIGN
  %first = fir.coordinate_of %old, %c1 : (!fir.heap<!array>, index) -> !fir.ref<f32>
  %x = fir.load %first : !fir.ref<f32>
  %held = fir.load %a : !fir.ref<!box>
  %new = fir.box_addr %held : (!box) -> !fir.heap<!array>
  fir.freemem %new : !fir.heap<!array>
  return
}
"""
CALL = "fir.call @assign(%a, %b) : (!fir.ref<!box>, !fir.box<!array>) -> ()"


@pytest.mark.parametrize("is_in_callee", [True, False])
def test_an_array_that_an_assignment_may_move_is_not_proved(no_room, is_in_callee):
    assignment = "hlfir.assign %b to %a realloc : !fir.box<!array>, !fir.ref<!box>"
    copy = "%copy = fir.load %a : !fir.ref<!box>\nfir.store %copy to %a : !fir.ref<!box>"
    text = MOVED if is_in_callee else MOVED.replace(assignment, copy)
    text = text.replace("ASSIGN", CALL if is_in_callee else f"{CALL}\n{assignment}")
    found = outcome_of(text)
    assert not found.findings
    assert any("fir.allocmem" in gap.place.excerpt for gap in found.buffers.gaps)
