"""Spells new ops as the module spells its own: generic or custom, and with the names of its LLVM release."""

from collections.abc import Sequence

from memlint.dialects import spelling
from memlint.fixes.conventions import Conventions
from memlint.fixes.rewrites import FlagOperator
from memlint.ir import Value

# A value's name and its type.
Typed = tuple[str, str]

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
# The op, its result's type, its custom form, and its property in the generic form.
_OPERATORS = {
    FlagOperator.NOT: ("arith.xori", "i1", "{names} : i1", ""),
    FlagOperator.AND: ("arith.andi", "i1", "{names} : i1", ""),
    FlagOperator.OR: ("arith.ori", "i1", "{names} : i1", ""),
    FlagOperator.SELECT: ("arith.select", "i1", "{names} : i1", ""),
    FlagOperator.ADDRESS: (
        "memref.extract_aligned_pointer_as_index",
        "index",
        "{names} : {types} -> index",
        "",
    ),
    FlagOperator.SAME: ("arith.cmpi", "i1", "eq, {names} : index", "predicate = 0 : i64"),
    FlagOperator.DIFFERENT: ("arith.cmpi", "i1", "ne, {names} : index", "predicate = 1 : i64"),
}
_PLAIN = "{names} : {types}"
# Any other deallocator is written in the generic form, which every op has.
_FREES = {"memref.dealloc": _PLAIN, "gpu.dealloc": _PLAIN}


def columns(values: Sequence[Typed]) -> tuple[str, str]:
    return ", ".join([name for name, _ in values]), ", ".join([type_ for _, type_ in values])


def successor(label: str, values: Sequence[Typed]) -> str:
    return f"{label}({' : '.join(columns(values))})" if values else label


class Printer:
    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions

    def type_of(self, value: Value) -> str:
        """With the aliases that its definition spells it with."""
        type_ = self.conventions.program.type_of(value)
        assert type_
        return spelling.as_spelled(type_, value)

    def _op(
        self,
        name: str,
        operands: Sequence[Typed],
        result: str,
        form: str | None,
        property_: str = "",
        label: str = "",
    ) -> str:
        conventions, (names, types) = self.conventions, columns(operands)
        if name in _FORMERLY and conventions.release < _FORMERLY[name][0]:
            name = "std." * conventions.is_generic + _FORMERLY[name][1]
        if form is not None and not conventions.is_generic:
            return f"{name} {form.format(names=names, types=types, result=result)}".rstrip()
        return (
            f'"{name}"({names}){label and f"[{label}]"}{self._properties(property_)} : ({types}) -> {result}'
        )

    def _properties(self, entries: str) -> str:
        return entries and (f" <{{{entries}}}>" if self.conventions.has_properties else f" {{{entries}}}")

    def free(self, deallocator: str, buffer: Typed) -> str:
        return self._op(deallocator, [buffer], "()", _FREES.get(deallocator))

    def call(self, name: str, callee: str, argument: Typed) -> str:
        properties = f"callee = {callee}"
        if name == "llvm.call" and self.conventions.has_operand_bundles:
            properties += ", op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>"
        return self._op(name, [argument], "()", callee + "({names}) : ({types}) -> ()", properties)

    def declaration(self, symbol: str, pointer: str) -> str:
        """The custom form suits every release, and may stand among generic ops."""
        return f"llvm.func {symbol}({pointer})"

    def guarded(self, guard: str, line: str, step: str) -> list[str]:
        if not self.conventions.is_generic:
            return [f"scf.if {guard} {{", step + line, "}"]
        return [
            f'"scf.if"({guard}) ({{',
            step + line,
            step + self.exit("scf.yield", []),
            "}, {",
            "}) : (i1) -> ()",
        ]

    def exit(self, terminator: str, flags: Sequence[str]) -> str:
        return self._op(terminator, [(flag, "i1") for flag in flags], "()", _PLAIN if flags else "")

    def jump(self, name: str, label: str, values: Sequence[Typed]) -> str:
        return self._op(name, values, "()", f"{label}({_PLAIN})" if values else label, label=label)

    def constant(self, truth: bool) -> str:
        return self._op("arith.constant", [], "i1", str(truth).lower(), f"value = {str(truth).lower()}")

    def cast(self, source: Typed, type_: str) -> str:
        return self._op("memref.cast", [source], type_, _PLAIN + " to {result}")

    def computation(self, operator: FlagOperator, operands: Sequence[str], type_: str) -> str:
        name, *details = _OPERATORS[operator]
        return self._op(name, [(operand, type_) for operand in operands], *details)
