"""Gets the text of a compiler's module, without depending on that compiler."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module

# Larger constants are weights, which no rule reads.
_MOST_ELEMENTS = 100


def text_of(module: object, with_weights: bool = False) -> str:
    """With the locations of ops, so that findings can name the source that they came from."""
    if isinstance(module, str):
        return module
    # Each project ships MLIR's bindings under a name of its own, so they are known by their methods.
    if get_asm := getattr(getattr(module, "operation", module), "get_asm", None):
        if with_weights:
            return str(get_asm(enable_debug_info=True))
        options = {"enable_debug_info": True, "large_elements_limit": _MOST_ELEMENTS}
        with suppress(TypeError):  # Older bindings cannot leave out resources.
            return str(get_asm(**options, large_resource_limit=_MOST_ELEMENTS))
        return str(get_asm(**options))
    if (xdsl := sys.modules.get("xdsl.ir")) and isinstance(module, xdsl.Operation):
        stream = io.StringIO()
        import_module("xdsl.printer").Printer(stream=stream, print_debuginfo=True).print_op(module)
        return stream.getvalue().replace(" loc(unknown)", "")
    if type(module).__str__ is object.__str__ or isinstance(module, bytes | bytearray | os.PathLike):
        raise TypeError(f"expected MLIR text or a module that prints as it, not {type(module).__name__}")
    return str(module)
