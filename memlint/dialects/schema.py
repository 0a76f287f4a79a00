"""Reads one op table, and names the key of any mistake in it."""

import re
import tomllib
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from memlint.dialects.effects import ALL, PARENT, Computes, Control, Passes, Selector, Stack, Storage, View
from memlint.errors import MemlintError, file_errors, unknown

FORMAT_VERSION = 1

_REGION_GRAPHS = {
    "once": ["op -> 0", "0 -> op"],
    "maybe": ["op -> 0", "op -> op", "0 -> op"],
    "either": ["op -> 0", "op -> 1", "0 -> op", "1 -> op"],
    "loop": ["op -> 0", "op -> op", "0 -> 0", "0 -> op"],
}

# The fields of `Effects` that an entry sets. Those under "custom" replace them in the op's custom form.
Entry = dict[str, Any]


class Table(NamedTuple):
    ops: dict[str, Entry]
    # Whether a buffer in each memory space must be freed.
    memory_spaces: dict[str, bool]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _selector(value: object) -> Selector:
    if value == "all":
        return ALL
    parts = []
    for item in _listed(value):
        if type(item) is int:
            parts.append(slice(item, item + 1 or None))
        elif isinstance(item, str) and (bounds := re.fullmatch(r"(-?\d+)?:(-?\d+)?", item)):
            parts.append(slice(*(int(bound) if bound else None for bound in bounds.groups())))
        else:
            raise ValueError('a position such as 0 or -1, a range such as "1:", a list of those, or "all"')
    return tuple(parts)


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _name(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("a name in quotes")
    return value


def _names(value: object) -> tuple[str, ...]:
    return tuple(map(_name, _listed(value)))


def _choice(choices: type[StrEnum]) -> Callable[[object], StrEnum]:
    def read(value: object) -> StrEnum:
        if value not in list(choices):
            raise ValueError("one of " + ", ".join(f'"{choice}"' for choice in choices))
        return choices(str(value))

    return read


def _region_graph(value: object) -> tuple[tuple[int, int], ...]:
    edges = []
    for edge in _REGION_GRAPHS.get(str(value)) or _listed(value):
        if not (ends := re.fullmatch(r"(op|\d{1,3}) *-> *(op|\d{1,3})", str(edge))):
            raise ValueError(f'one of {", ".join(_REGION_GRAPHS)}, or edges such as ["op -> 0", "0 -> op"]')
        source, target = (PARENT if end == "op" else int(end) for end in ends.groups())
        edges.append((source, target))
    return tuple(edges)


def _custom(value: object) -> Entry:
    if not isinstance(value, dict):
        raise ValueError("a table of keys such as { frees = 1 }")
    return _entry(value, _POSITIONS, "custom")


_POSITIONS: dict[str, Callable[[object], object]] = dict.fromkeys(
    ("allocates", "frees", "reads", "writes", "keeps", "may-keep", "aliases", "token"), _selector
)
_EFFECT_KEYS: dict[str, Callable[[object], object]] = {
    **_POSITIONS,
    **dict.fromkeys(
        ("pure", "frees-unless-retained", "loads", "stores", "clones", "yields", "lingers"), _flag
    ),
    "name": _names,
    "freed-by": _names,
    "frees-like": _name,
    "traits": _names,
    "storage": _choice(Storage),
    "view": _choice(View),
    "computes": _choice(Computes),
    "control": _choice(Control),
    "passes": _choice(Passes),
    "stack": _choice(Stack),
    "regions": _region_graph,
    "custom": _custom,
}
_SECTIONS: dict[str, dict[str, Callable[[object], object]]] = {
    "op": _EFFECT_KEYS,
    "function": _EFFECT_KEYS,
    "memory-space": {"name": _names, "needs-free": _flag},
}


def _entry(raw: dict[str, object], readers: dict[str, Callable[[object], object]], where: str) -> Entry:
    entry = {}
    for key, value in raw.items():
        if key not in readers:
            raise MemlintError(f"{where}: {unknown('key', key, readers)}")
        try:
            entry[key.replace("-", "_")] = readers[key](value)
        except ValueError as expected:
            raise MemlintError(f"{where}: '{key}' must be {expected}, not {value!r}") from None
        except MemlintError as inner:
            raise MemlintError(f"{where}: {inner}") from None
    return entry


def read_table(path: Path) -> Table:
    try:
        with file_errors(path, "read"):
            document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise MemlintError(f"{path}: not valid TOML: {error}") from None
    if (version := document.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise MemlintError(
            f"{path}: 'version' is {version!r}, but this memlint reads version {FORMAT_VERSION}"
        )
    table = Table({}, {})
    for section, entries in document.items():
        if section not in _SECTIONS:
            raise MemlintError(f"{path}: {unknown('key', section, _SECTIONS)}")
        if not (isinstance(entries, list) and all(isinstance(raw, dict) for raw in entries)):
            raise MemlintError(
                f"{path}: '{section}' must be written [[{section}]], with a 'name' key under it"
            )
        for number, raw in enumerate(entries, 1):
            where = f"{path}: [[{section}]] number {number}"
            entry = _entry(raw, _SECTIONS[section], where)
            if "name" not in entry:
                raise MemlintError(f"{where}: the key 'name' is missing")
            _add(table, section, entry)
    return table


def _add(table: Table, section: str, entry: Entry) -> None:
    for name in entry.pop("name"):
        if section == "memory-space":
            table.memory_spaces[name] = entry.get("needs_free", True)
        else:
            key = name if section == "op" else "@" + name.removeprefix("@")
            table.ops[key] = table.ops.get(key, {}) | entry
