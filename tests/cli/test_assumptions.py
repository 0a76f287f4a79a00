"""A warning's table entry settles it: as printed it makes an error, and its comment tells how to deny it."""

import json

import pytest

BUFFER = "memref<4xf32>"
# For each kind of assumption: a program, and the key that its entry's comment suggests.
CASES = {
    "owned-result": (
        f"""func.func private @weights() -> {BUFFER}
        func.func @f() {{
          %w = call @weights() : () -> {BUFFER}
          return
        }}""",
        'storage = "borrowed"',
    ),
    "borrowing-callee": (
        f"""func.func private @release(i1, {BUFFER})
        func.func @f(%c: i1) {{
          %a = memref.alloc() : {BUFFER}
          call @release(%c, %a) : (i1, {BUFFER}) -> ()
          return
        }}""",
        "frees = 1",
    ),
    "raw-pointer": (
        """llvm.func @malloc(i64) -> !llvm.ptr
        llvm.func @enqueue(i64, !llvm.ptr)
        llvm.func @f(%n: i64) {
          %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
          llvm.call @enqueue(%n, %a) : (i64, !llvm.ptr) -> ()
          llvm.return
        }""",
        "keeps = 1",
    ),
    "unknown-op": (
        f"""func.func @f(%c: i1) {{
          %a = memref.alloc() : {BUFFER}
          "my.send"(%c, %a) : (i1, {BUFFER}) -> ()
          return
        }}""",
        "keeps = 1",
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_the_entry_settles_it(memlint, found, write, kind):
    text, denial = CASES[kind]
    write("a.mlir", text)
    (finding,) = json.loads(memlint("check", "a.mlir", "--select=leak", "--format=json").out)["findings"]
    (assumed,) = finding["assumptions"]
    assert (finding["level"], assumed["kind"]) == ("warning", kind)
    assert denial in assumed["setting"].partition("#")[2]
    assert found("a.mlir", "--op-table", write("yes.toml", assumed["setting"]), shape="{level}") == ["error"]
    assert found("a.mlir", "--op-table", write("no.toml", f"{assumed['setting']}\n{denial}")) == []


def test_look_alikes_give_one_warning_a_file(found):
    chunk = "func.func @f() {\n  %a = my.alloc : !my.block\n  my.free %a : !my.block\n  return\n}\n"
    text = f"{chunk}// -----\n{chunk.replace('my.free', 'my.release')}"
    assert found("-", stdin=text, shape="{line} {level} {message}") == [
        "2 warning my.alloc, my.free and my.release look like allocation or release, but are not followed"
    ]
