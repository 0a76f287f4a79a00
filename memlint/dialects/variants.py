"""Fits a table's entry to one op: picks its variant, and finds the values that it chooses by their type."""

from collections.abc import Callable, Sequence
from typing import Any

from memlint.dialects import spelling
from memlint.dialects.effects import Condition, Effects
from memlint.dialects.keys import OfType, select
from memlint.ir import Operation, Value
from memlint.ir.types import Type

TypeOf = Callable[[Value], Type | None]

_RESULT_KEYS = ("allocates", "status", "views", "token")


def fitted(op: Operation, effects: Effects, type_of: TypeOf) -> Effects:
    for condition, variant in effects.variants:
        if _holds(condition, op, effects, type_of):
            return fitted(op, variant, type_of)
    for key in effects.by_type:
        chosen: OfType = getattr(effects, key)
        fitting = _positions(op.results if key in _RESULT_KEYS else op.operands, (chosen.prefix,), type_of)
        fields: dict[str, Any] = {key: tuple(slice(at, at + 1) for at in select(fitting, chosen.among))}
        effects = effects._replace(**fields)
    return effects


def _positions(values: Sequence[Value], prefixes: tuple[str, ...], type_of: TypeOf) -> list[int]:
    return [at for at, type_ in enumerate(map(type_of, values)) if type_ and type_.text.startswith(prefixes)]


def _holds(condition: Condition, op: Operation, effects: Effects, type_of: TypeOf) -> bool:
    has, takes, gives, named = condition
    return bool(
        (not has or spelling.has_flag(op, *has))
        and (not takes or _positions(op.operands, takes, type_of))
        and (not gives or _positions(op.results, gives, type_of))
        and (not named or (spelling.string_attribute(op, *effects.named_by) or "").startswith(named))
    )
