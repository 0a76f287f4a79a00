"""The steps of a finding's trace, each as its line and its label."""

from checking import check

M = "memref<f32>"


def story(text):
    [finding] = check(text)
    return [(label.place.line, label.text) for label in finding.trace]


def test_a_fault_across_functions_names_the_calls_and_the_ops_inside():
    assert story(f"""\
func.func private @make() -> {M} {{
  %new = memref.alloc() : {M}
  return %new : {M}
}}
func.func private @drop(%m: {M}) {{
  memref.dealloc %m : {M}
  return
}}
func.func private @read(%m: {M}) {{
  %x = memref.load %m[] : {M}
  return
}}
func.func @main() {{
  %a = call @make() : () -> {M}
  call @drop(%a) : ({M}) -> ()
  call @read(%a) : ({M}) -> ()
  return
}}""") == [
        (2, "allocated here"),
        (14, "returned by this call"),
        (15, "passed to this call"),
        (6, "freed here"),
        (16, "reached through this call"),
        (10, "used here"),
    ]


def test_a_leak_is_lost_at_the_return_that_skips_the_free():
    assert story(f"""\
func.func @f(%c: i1) {{
  %a = memref.alloc() : {M}
  cf.cond_br %c, ^tidy, ^early
^tidy:
  memref.dealloc %a : {M}
  return
^early:
  return
}}""") == [(2, "allocated here"), (8, "lost here")]


def test_a_leak_in_a_loop_of_blocks_is_lost_at_the_back_edge():
    assert story(f"""\
func.func @f() {{
  cf.br ^again
^again:
  %a = memref.alloc() : {M}
  %more = func.call @coin() : () -> i1
  cf.cond_br %more, ^again, ^done
^done:
  memref.dealloc %a : {M}
  return
}}""") == [(4, "allocated here"), (6, "lost here")]


def test_the_origin_is_the_first_position_that_a_location_leads_to():
    [finding] = check(f"""\
#inner = loc("model.py":7:3)
func.func @f() {{
  %a = memref.alloc() : {M} loc(#outer)
  return
}}
#outer = loc(callsite("relu"(#inner) at "main.py":2:1))""")
    assert finding.origin == "model.py:7:3"
    assert finding.place.excerpt[finding.place.column - 1 : finding.place.end_column - 1].endswith(M)


def test_a_callee_that_returns_what_it_freed_is_shown_freeing_it():
    assert story(f"""\
func.func private @make() -> {M} {{
  %new = memref.alloc() : {M}
  memref.dealloc %new : {M}
  return %new : {M}
}}
func.func @main() {{
  %a = call @make() : () -> {M}
  %x = memref.load %a[] : {M}
  return
}}""") == [(2, "allocated here"), (7, "returned by this call"), (3, "freed here"), (8, "used here")]


def test_a_merged_block_is_told_with_the_branch_that_passes_the_buffer():
    [finding] = check("""
        func.func @f(%c: i1) {
          cf.cond_br %c, ^heap, ^stack
        ^heap:
          %a = memref.alloc() : memref<f32>
          cf.br ^release(%a : memref<f32>) loc("f.mlir":10:1)
        ^stack:
          %b = memref.alloca() : memref<f32>
          cf.br ^release(%b : memref<f32>) loc("f.mlir":20:1)
        ^release(%m: memref<f32>):
          memref.dealloc %m : memref<f32> loc("f.mlir":10:1)
          return
        }""")
    assert [label.place.line for label in finding.trace] == [8, 9, 11]
