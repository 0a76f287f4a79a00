"""The `[[entry]]` of an op table: reads its keys, and fits it to the function that it names."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from memlint.core.arithmetic import affine_value, wrapped
from memlint.core.launch import Launch
from memlint.dialects.keys import Readers, listed, read_names
from memlint.errors import MemlintError, unknown
from memlint.ir import Value
from memlint.ir.affine import AffineMap, Binary, Expression, Input, Operator
from memlint.ir.types import Integer, MemRef, Named, Pointer, Type
from memlint.syntax.affine import read_affine

_NAME = re.compile(r"%[\w$.]+|\b(?!(?:floordiv|ceildiv|mod)\b)[A-Za-z_][\w$.]*")


class _Formula(NamedTuple):
    expression: Expression
    # Of its inputs.
    names: Sequence[str] = ()


def _read_formula(value: object) -> _Formula:
    if isinstance(value, int) and abs(value) < 2**64:
        return _Formula(int(value))
    if isinstance(value, str):
        names = [*dict.fromkeys(_NAME.findall(value))]
        inputs = ", ".join(f"d{at}" for at in range(len(names)))
        body = _NAME.sub(lambda it: f"d{names.index(it[0])}", value)
        found = read_affine(f"({inputs}) -> ({body})")
        if isinstance(found, AffineMap) and len(found.results) == 1 and found.dimensions == len(names):
            return _Formula(found.results[0], names)
    raise ValueError('made of whole numbers, or of expressions such as "(n + 255) floordiv 256"')


def _read_grid(value: object) -> list[_Formula]:
    if not 1 <= len(listed(value)) <= 3:
        raise ValueError("a list of one to three sizes")
    return [*map(_read_formula, listed(value)), _Formula(1), _Formula(1)][:3]


def _by_argument(read: Callable[[object], object]) -> Callable[[object], object]:
    def read_all(value: object) -> dict[str, object]:
        if not isinstance(value, dict):
            raise ValueError("a table of arguments, such as { n = 1000 }")
        return {name: read(it) for name, it in value.items()}

    return read_all


KEYS: Readers = {
    "name": read_names,
    **dict.fromkeys(("grid", "block"), _read_grid),
    "arguments": _by_argument(_read_formula),
    **dict.fromkeys(("elements", "bytes"), _by_argument(lambda it: [*map(_read_formula, listed(it))])),
}


class Fitting:
    def __init__(self, entry: Mapping[str, Any], name: str, types: Mapping[Value, Type | None]) -> None:
        self.entry = entry
        self.where = f"{entry['where']}, for {name}"
        self.types = types
        self.arguments = list(types)
        self.formulas = {self._integer(name): it for name, it in entry.get("arguments", {}).items()}
        self._open: list[Value] = []
        self._numbers: dict[Value, Expression] = {}

    def launch(self) -> Launch:
        numbers = {argument: self._number(argument) for argument in self.formulas}
        sizes = dict(
            self._sized(key, *pair)
            for key in ("elements", "bytes")
            for pair in self.entry.get(key, {}).items()
        )
        grid, block = ([self._size(key, it) for it in self.entry.get(key, ())] for key in ("grid", "block"))
        return Launch(numbers, sizes, grid, block)

    def _error(self, cause: str) -> MemlintError:
        return MemlintError(f"{self.where}: {cause}")

    def _argument(self, name: str) -> Value:
        by_name = {it.name[1:]: it for it in self.arguments}
        by_position = {f"{word}{at}": it for at, it in enumerate(self.arguments) for word in ("", "arg")}
        if not (found := (by_position | by_name).get(name.removeprefix("%"))):
            raise self._error(unknown("argument", name, by_name))
        return found

    def _integer(self, name: str) -> Value:
        if not isinstance(self.types[argument := self._argument(name)], Integer):
            raise self._error(f"{argument.name} is no integer, but {self.types[argument]}")
        return argument

    def _number(self, argument: Value) -> Expression:
        if argument not in self.formulas:
            return Input(self.arguments.index(argument))
        if argument not in self._numbers:
            if argument in self._open:
                raise self._error(f"{argument.name} is defined by itself")
            self._open.append(argument)
            number, width = (
                self._expression(self.formulas[argument]),
                getattr(self.types[argument], "width", 0) or 64,
            )
            if isinstance(number, int) and not -(2 ** (width - 1)) <= number < 2**width:
                raise self._error(f"{number} does not fit {argument.name}, which is {self.types[argument]}")
            self._numbers[argument] = wrapped(number, width) if isinstance(number, int) else number
        return self._numbers[argument]

    def _expression(self, formula: _Formula) -> Expression:
        expression, names = formula
        if isinstance(expression, Input):
            return self._number(self._integer(names[expression.position]))
        if isinstance(expression, int):
            return expression
        left, right = (self._expression(_Formula(side, names)) for side in expression[1:])
        if (
            expression.operator not in (Operator.ADD, Operator.MULTIPLY)
            and isinstance(right, int)
            and right < 1
        ):
            raise self._error(f"an expression divides by {right}")
        folded = Binary(expression.operator, left, right)
        return affine_value(folded, ()) if isinstance(left, int) and isinstance(right, int) else folded

    def _size(self, what: str, formula: _Formula) -> Expression:
        if isinstance(size := self._expression(formula), int) and not 0 <= size < 2**63:
            raise self._error(f"{what} cannot have the size {size}")
        return size

    def _sized(self, key: str, name: str, formulas: Sequence[_Formula]) -> tuple[Value, list[Expression]]:
        type_ = self.types[argument := self._argument(name)]
        if not isinstance(type_, MemRef | Pointer | Named):
            raise self._error(f"{argument.name} is neither a pointer nor a memref, but {type_}")
        if key != (due := "bytes" if isinstance(type_, Pointer) else "elements"):
            raise self._error(f"the size of {argument.name}, which is {type_}, belongs under '{due}'")
        sizes = [self._size(argument.name, it) for it in formulas]
        shape = type_.shape if isinstance(type_, MemRef) else (None,)
        if shape is not None and len(sizes) != len(shape):
            raise self._error(
                f"{argument.name} is {type_}, which takes {len(shape)} sizes and not {len(sizes)}"
            )
        for fixed, size in zip(shape or (), sizes, strict=False):
            if fixed is not None and isinstance(size, int) and size != fixed:
                raise self._error(f"{argument.name} is {type_}, so its size {fixed} cannot be {size}")
        return argument, [
            size if fixed is None else fixed
            for fixed, size in zip(shape or [None] * len(sizes), sizes, strict=True)
        ]
