"""How a module is written, which bounds what can be added to it: its LLVM release, its form, its symbols."""

import re
from functools import cached_property

from memlint.dialects.effects import Control
from memlint.graphs.functions import Program
from memlint.ir import Operation

# The ops that take any number of values through their regions, each with its terminator.
YIELDS = {
    **dict.fromkeys(
        ("scf.if", "scf.for", "scf.while", "scf.index_switch", "scf.execute_region"), "scf.yield"
    ),
    **dict.fromkeys(("affine.if", "affine.for"), "affine.yield"),
    "memref.alloca_scope": "memref.alloca_scope.return",
    "shape.assuming": "shape.assuming_yield",
}
# The branches that can be redirected, each with its dialect's plain one.
JUMPS = {
    f"{dialect}.{op}": f"{dialect}.br" for dialect in ("cf", "llvm") for op in ("br", "cond_br", "switch")
}

# What no later release prints. Without any such sign, the module is taken for today's.
_LAST_SEEN_IN = {
    12: r'(?m)(?:^|\r)[^/\r\n]*= *"?(?:std\.)?alloca?"?\(',
    14: r'(?m)(?:^|\r)[ \t]*(?:"?builtin\.func|func(?= )|"func")',
    15: r"offset *: *[\d?]+, *strides *:|linalg\.init_tensor|operand_segment_sizes = dense",
}
_FIRST_SEEN_IN_14 = r'(?m)(?:^|\r)[^/\r\n]*\b(?:arith|bufferization)\.|"builtin\.func"'
_TODAY = 22


class Conventions:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.module = program.module

    def _has(self, pattern: str) -> bool:
        return bool(re.compile(pattern).search(self.program.text, self.module.start, self.module.end))

    @cached_property
    def release(self) -> int:
        """The latest that may have printed the module, as far as that matters."""
        if any(function.name == "func.func" for function in self.module.functions):
            return 15 if self._has(_LAST_SEEN_IN[15]) else _TODAY
        latest = next((release for release, sign in _LAST_SEEN_IN.items() if self._has(sign)), _TODAY)
        return 13 if latest == 14 and not self._has(_FIRST_SEEN_IN_14) else latest

    @property
    def has_addresses(self) -> bool:
        return self.release >= 16

    @cached_property
    def is_generic(self) -> bool:
        return all(op.head.generic for op in self.module.functions or self.module.body.blocks[0].operations)

    @cached_property
    def has_properties(self) -> bool:
        return self._has("<{")

    @cached_property
    def has_operand_bundles(self) -> bool:
        return self._has("op_bundle_sizes")

    def outermost(self, op: Operation) -> Operation:
        """The op around this one that stands directly in a module."""
        while op.parent and self.program.effects(op.parent).control is not Control.MODULE:
            op = op.parent
        return op
