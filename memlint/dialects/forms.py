"""The keys that say how an op is written: the types of its results, and the roles of its operands.

`docs/op-table-reference.md` explains each key.
"""

import re
from typing import NamedTuple

from memlint.dialects.keys import Readers, read_flag, read_name, read_names

_RULE = re.compile(
    r"((?:(?:element|flags|member|content) of )*)(?:(type|operand) (-?\d{1,3})|(results|stated|literal))"
)


class TypeRule(NamedTuple):
    """Such as `element of type 0`, `index` or `!fir.ref<{stated}>`."""

    # A type, in which `{}` stands for what the rest of the rule gives.
    template: str
    source: str = ""
    position: int = 0
    # The innermost first.
    steps: tuple[str, ...] = ()
    # For when this gives nothing.
    otherwise: "TypeRule | None" = None

    @property
    def needs_operands(self) -> bool:
        return self.source == "operand" or bool(self.otherwise and self.otherwise.needs_operands)


class Form(NamedTuple):
    # The last rule also serves the results after it.
    results: tuple[TypeRule, ...] = ()
    arguments: TypeRule | None = None
    # The custom form has the new member before the aggregate.
    value_first: bool = False


def _read_rule(text: str) -> TypeRule:
    first, _, rest = text.partition(" or ")
    if rest:
        return _read_rule(first)._replace(otherwise=_read_rule(rest))
    hole = re.fullmatch(r"(.*)\{(.*)\}(.*)", text)
    if rule := _RULE.fullmatch(hole[2] if hole else text):
        steps = tuple(rule[1].split()[-2::-2])
        return TypeRule(
            f"{hole[1]}{{}}{hole[3]}" if hole else "", rule[2] or rule[4], int(rule[3] or 0), steps
        )
    if re.fullmatch(r"!?[\w.]+(<.*>)?|\?", text):
        return TypeRule(text)
    raise ValueError('a type such as "index", or a rule such as "element of type 0"')


def _read_rules(value: object) -> tuple[TypeRule, ...]:
    return tuple(map(_read_rule, read_names(value)))


KEYS: Readers = {
    "results": _read_rules,
    "arguments": lambda value: _read_rule(read_name(value)),
    "value-first": read_flag,
}
