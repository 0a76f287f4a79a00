"""The kinds of value that the keys of op tables take. A reader raises ValueError with what it expects."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# Which operands or results an effect concerns. A negative position counts from the end.
Selector = tuple[slice, ...]
ALL: Selector = (slice(None),)

Readers = dict[str, Callable[[object], object]]


class OfType(NamedTuple):
    """A selector among the values whose type begins with a text. `Program.effects` makes it a plain one."""

    prefix: str
    # The values that are looked at, and which of those that have the type are chosen.
    among: Selector
    at: Selector


def select(items: Sequence[T], selector: Selector) -> Sequence[T]:
    if not selector:
        return ()
    return items[selector[0]] if len(selector) == 1 else [item for part in selector for item in items[part]]


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def read_selector(value: object) -> Selector:
    if value == "all":
        return ALL
    parts = []
    for item in listed(value):
        if type(item) is int:
            parts.append(slice(item, item + 1 or None))
        elif isinstance(item, str) and (bounds := re.fullmatch(r"(-?\d+)?:(-?\d+)?(?::([1-9]))?", item)):
            parts.append(slice(*(int(bound) if bound else None for bound in bounds.groups())))
        else:
            raise ValueError('a position such as 0 or -1, a range such as "1:", a list of those, or "all"')
    return tuple(parts)


def read_values(value: object) -> Selector | OfType:
    """A selector, or one by type such as `{ type = "memref", at = -1 }`."""
    if not isinstance(value, dict):
        return read_selector(value)
    if not (isinstance(value.get("type"), str) and value.keys() <= {"type", "among", "at"}):
        raise ValueError('a table such as { type = "!acme.buffer", at = 0 }')
    return OfType(value["type"], *(read_selector(value.get(key, "all")) for key in ("among", "at")))


def read_count(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError("a whole number")
    return value


def read_flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def read_name(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("a name in quotes")
    return value


def read_names(value: object) -> tuple[str, ...]:
    return tuple(map(read_name, listed(value)))


def read_choice(choices: type[StrEnum]) -> Callable[[object], StrEnum]:
    def read(value: object) -> StrEnum:
        if value not in list(choices):
            raise ValueError("one of " + ", ".join(f'"{choice}"' for choice in choices))
        return choices(str(value))

    return read
