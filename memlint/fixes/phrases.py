"""Spells new ops as the module spells its own: generic or custom, and with the names of its LLVM release."""

import re
from collections.abc import Sequence
from functools import cached_property

from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.fixes.plans import Formula
from memlint.fixes.value_types import type_of
from memlint.fixes.wiring import NoFixError
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value, walk

# What no later release prints. Without any such sign, the module is taken for today's.
_LAST_SEEN_IN = {
    12: re.compile(r'(?m)^[^/\n]*= *"?(?:std\.)?alloca?"?\('),
    14: re.compile(r'(?m)^\s*(?:"?builtin\.func|func(?= )|"func")'),
    15: re.compile(r"offset *: *[\d?]+, *strides *:|linalg\.init_tensor|operand_segment_sizes = dense"),
}
_FIRST_SEEN_IN_14 = re.compile(r'(?m)^[^/\n]*\b(?:arith|bufferization)\.|"builtin\.func"')
_TODAY = 22

# The release that gave an op its name, and its name in the standard dialect before that.
_FORMERLY = {
    "memref.dealloc": (13, "dealloc"),
    "memref.cast": (13, "memref_cast"),
    "arith.constant": (14, "constant"),
    "arith.andi": (14, "and"),
    "arith.ori": (14, "or"),
    "arith.xori": (14, "xor"),
    "arith.select": (15, "select"),
    "cf.br": (15, "br"),
    "func.call": (15, "call"),
}
_CONNECTIVES = {Formula.AND: "arith.andi", Formula.OR: "arith.ori", Formula.NOT: "arith.xori"}
# Deallocators whose custom form is `name %buffer : type`. Any op can be written in the generic form.
_PLAIN_FREES = ("memref.dealloc", "gpu.dealloc")

# A value's name and its type.
Typed = tuple[str, str]


def typed_list(values: Sequence[Typed]) -> str:
    return f"{', '.join(name for name, _ in values)} : {', '.join(type_ for _, type_ in values)}"


class Phrases:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.module = program.module

    def _has(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.program.text, self.module.start, self.module.end))

    def _mentions(self, text: str) -> bool:
        return self.program.text.find(text, self.module.start, self.module.end) >= 0

    @cached_property
    def release(self) -> int:
        """The latest that may have printed the module, as far as that matters."""
        if any(function.name == "func.func" for function in self.module.functions):
            return 15 if self._has(_LAST_SEEN_IN[15]) else _TODAY
        latest = next((release for release, sign in _LAST_SEEN_IN.items() if self._has(sign)), _TODAY)
        return 13 if latest == 14 and not self._has(_FIRST_SEEN_IN_14) else latest

    @cached_property
    def is_generic(self) -> bool:
        ops = self.module.functions or self.module.body.blocks[0].operations
        return all(op.head.generic for op in ops)

    @cached_property
    def has_properties(self) -> bool:
        return self._mentions("<{")

    @property
    def has_addresses(self) -> bool:
        return self.release >= 16

    @cached_property
    def _has_dealloc_lists(self) -> bool:
        return self.has_properties or any(
            op.name == "bufferization.dealloc" for op in walk([self.module.body])
        )

    def can_retain(self, deallocator: str) -> bool:
        """Custom forms hardly show their release, so this needs a sign of `bufferization.dealloc`."""
        return deallocator == "memref.dealloc" and self._has_dealloc_lists

    def check_can_free(self, value: Value, deallocator: str) -> None:
        type_ = type_of(value, self.program)
        if deallocator.startswith("@"):
            if not (type_ and deallocator[1:] in self._declared):
                raise NoFixError(f"{deallocator} is not declared")
        elif not self.module.expand(type_).startswith("memref"):
            raise NoFixError(f"the type of {value.name} is no memref")

    @cached_property
    def _declared(self) -> dict[str, Operation]:
        effects = self.program.effects
        return {
            spelling.symbol(op): op for op in self.module.functions if effects(op).control is Control.FUNCTION
        }

    def name(self, today: str) -> str:
        since, former = _FORMERLY.get(today, (0, ""))
        if not since or self.release >= since:
            return today
        return f"std.{former}" if self.is_generic else former

    def _generic(self, name: str, operands: Sequence[Typed], result: str = "()", property_: str = "") -> str:
        names, types = (", ".join(operand[side] for operand in operands) for side in (0, 1))
        attributes = property_ and (f" <{{{property_}}}>" if self.has_properties else f" {{{property_}}}")
        return f'"{self.name(name)}"({names}){attributes} : ({types}) -> {result}'

    def free(self, deallocator: str, buffer: Typed) -> str:
        if deallocator.startswith("@"):
            is_llvm = self._declared[deallocator[1:]].name == "llvm.func"
            call = "llvm.call" if is_llvm else "func.call"
            if self.is_generic:
                return self._generic(call, [buffer], property_=f"callee = {deallocator}")
            return f"{self.name(call)} {deallocator}({buffer[0]}) : ({buffer[1]}) -> ()"
        if self.is_generic or deallocator not in _PLAIN_FREES:
            return self._generic(deallocator, [buffer])
        return f"{self.name(deallocator)} {buffer[0]} : {buffer[1]}"

    def free_unless_retained(self, buffer: Typed, guard: str, retained: Sequence[Typed]) -> str:
        if not self.is_generic:
            return (
                f"bufferization.dealloc ({typed_list([buffer])}) if ({guard}) retain ({typed_list(retained)})"
            )
        sizes = f"operandSegmentSizes = array<i32: 1, 1, {len(retained)}>"
        results = f"({', '.join(['i1'] * len(retained))})"
        return self._generic("bufferization.dealloc", [buffer, (guard, "i1"), *retained], results, sizes)

    def guarded(self, guard: str, line: str, step: str) -> list[str]:
        if self.is_generic:
            return [
                f'"scf.if"({guard}) ({{',
                step + line,
                step + self.leave("scf.yield", []),
                "}, {",
                "}) : (i1) -> ()",
            ]
        return [f"scf.if {guard} {{", step + line, "}"]

    def leave(self, terminator: str, values: Sequence[Typed]) -> str:
        if self.is_generic:
            return self._generic(terminator, values)
        return f"{terminator} {typed_list(values)}" if values else terminator

    def branch(self, label: str, values: Sequence[Typed]) -> str:
        if self.is_generic:
            return self._generic("cf.br", values).replace(") : (", f")[{label}] : (", 1)
        return f"{self.name('cf.br')} {label}" + (f"({typed_list(values)})" if values else "")

    def constant(self, truth: bool) -> str:
        value = str(truth).lower()
        if self.is_generic:
            return self._generic("arith.constant", [], "i1", f"value = {value}")
        return f"{self.name('arith.constant')} {value}"

    def cast(self, source: Typed, type_: str) -> str:
        if self.is_generic:
            return self._generic("memref.cast", [source], type_)
        return f"{self.name('memref.cast')} {typed_list([source])} to {type_}"

    def address(self, buffer: Typed) -> str:
        name = "memref.extract_aligned_pointer_as_index"
        return (
            self._generic(name, [buffer], "index")
            if self.is_generic
            else f"{name} {typed_list([buffer])} -> index"
        )

    def comparison(self, is_equal: bool, addresses: Sequence[str]) -> str:
        if self.is_generic:
            operands = [(address, "index") for address in addresses]
            return self._generic("arith.cmpi", operands, "i1", f"predicate = {0 if is_equal else 1} : i64")
        return f"arith.cmpi {'eq' if is_equal else 'ne'}, {', '.join(addresses)} : index"

    def logic(self, formula: Formula, flags: Sequence[str]) -> str:
        name = _CONNECTIVES.get(formula, "arith.select")
        if self.is_generic:
            return self._generic(name, [(flag, "i1") for flag in flags], "i1")
        return f"{self.name(name)} {', '.join(flags)} : i1"
