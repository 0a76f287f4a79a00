"""The type of each value: written beside it, or told by the form of the op that defines it."""

from collections.abc import Callable

from memlint.dialects.effects import Effects
from memlint.ir import Module, Operation, Value
from memlint.ir.types import Type


def type_of(value: Value, module: Module, effects: Callable[[Operation], Effects]) -> Type | None:
    return Type(module.expand(value.type)) if value.type else None
