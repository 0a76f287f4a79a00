"""Fits a table's entry to one op: picks its variant, and finds the values that it chooses by their type."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.dialects.effects import Condition, Effects
from memlint.dialects.keys import OfType, select
from memlint.ir import Operation, Value
from memlint.ir.types import Tensor, Type

_RESULT_KEYS = ("allocates", "status", "length", "views", "token", "dimension")


class Surroundings(Protocol):
    def type_of(self, value: Value) -> Type | None: ...

    def effects(self, op: Operation) -> Effects: ...

    def uses(self, names: tuple[str, ...]) -> bool: ...


def fitted(op: Operation, effects: Effects, program: Surroundings) -> Effects:
    for condition, variant in effects.variants:
        if _holds(condition, op, program):
            return fitted(op, variant, program)
    for key in effects.by_type:
        chosen: OfType = getattr(effects, key)
        values = op.results if key in _RESULT_KEYS else op.operands
        looked_at = select(range(len(values)), chosen.among)
        fitting = [at for at in _positions(values, (chosen.prefix,), program) if at in looked_at]
        fields: dict[str, Any] = {key: tuple(slice(at, at + 1) for at in select(fitting, chosen.at))}
        effects = effects._replace(**fields)
    return effects


@cache
def _pattern(prefixes: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(
        "|".join(".*?".join(map(re.escape, prefix.split("*"))) for prefix in prefixes), re.DOTALL
    )


def _positions(values: Sequence[Value], prefixes: tuple[str, ...], program: Surroundings) -> list[int]:
    types = map(program.type_of, values)
    return [at for at, type_ in enumerate(types) if type_ and _pattern(prefixes).match(type_.text)]


def _holds(condition: Condition, op: Operation, program: Surroundings) -> bool:
    has, takes, gives, only_reshapes, says, given, beside = condition
    return bool(
        (not has or spelling.has_flag(op, *has))
        and (not takes or _positions(op.operands, takes, program))
        and (not gives or _positions(op.results, gives, program))
        and (not only_reshapes or _reshapes(op, program))
        and (not says or any(_unspaced(words) in _unspaced(spelling.text_of(op)) for words in says))
        and all(_constant(op.operands[at : at + 1], program) == number for at, number in given)
        and (not beside or program.uses(beside))
    )


def _reshapes(op: Operation, program: Surroundings) -> bool:
    match [program.type_of(value) for value in (*op.operands[:1], *op.results[:1])]:
        case [Tensor() as source, Tensor() as result]:
            return (source.element.text, source.encoding) == (result.element.text, result.encoding)
    return False


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _constant(values: Sequence[Value], program: Surroundings) -> int | None:
    owner = values[0].owner if values else None
    if not isinstance(owner, Operation) or owner.operands:
        return None
    return 0 if program.effects(owner).computes is Computes.ZERO else spelling.constant(owner)
