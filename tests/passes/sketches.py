"""Short spellings for the small programs that the tests of `diff` and `blame` compare."""

import textwrap

M = "memref<4xf32>"
STATEMENTS = {
    "alloc": f"%{{}} = memref.alloc() : {M}",
    "big": "%{} = memref.alloc() : memref<64xf32>",
    "clone": f"%{{}} = bufferization.clone %{{}} : {M} to {M}",
    "copy": f"memref.copy %{{}}, %{{}} : {M} to {M}",
    "flag": '%{} = "acme.toss"() : () -> i1',
    "select": f"%{{}} = arith.select %{{}}, %{{}}, %{{}} : {M}",
    "use": f"func.call @use(%{{}}) : ({M}) -> ()",
    "look": f"func.call @look(%{{}}) : ({M}) -> ()",
    "sink": f"func.call @sink(%{{}}) : ({M}) -> ()",
    "call": "func.call @g() : () -> ()",
    "drop": f"func.call @drop(%{{}}) : ({M}) -> ()",
    "load": f"affine.load %{{}}[0] : {M}",
    "free": f"memref.dealloc %{{}} : {M}",
    "lowered": '%{} = "emitc.call_opaque"() <{{callee = "new_buffer"}}> : () -> !emitc.ptr<f32>',
    "odd": f'"acme.flush"(%{{}}) : ({M}) -> ()',
    "sum": '%{} = "emitc.constant"() <{{value = 1 : i32}}> : () -> i32',
}


def function(sketch, name="f"):
    """`function("alloc a; free a")`, laid out as MLIR prints it."""
    statements = [part.split() for part in sketch.split(";") if part.strip()]
    body = "".join(f"  {STATEMENTS[kind].format(*names)}\n" for kind, *names in statements)
    return f"func.func @{name}() {{\n{body}  return\n}}\n"


DROP = f"func.func private @drop(%m: {M}) {{\n  memref.dealloc %m : {M}\n  return\n}}\n"


def module(*functions):
    return "module {\n" + textwrap.indent("".join(functions), "  ") + "}\n"


def dump(flag, text, when="After", scope=""):
    return f"// -----// IR Dump {when} SomePass ({flag}){scope} //----- //\n{text}\n"
