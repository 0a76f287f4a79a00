"""Reads one op table, and names the key of any mistake in it."""

import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from memlint.dialects import arithmetic, forms, indexing
from memlint.dialects.effects import PARENT, Control, Passes, Stack, Storage, Team, View
from memlint.dialects.keys import (
    Readers,
    listed,
    read_choice,
    read_count,
    read_flag,
    read_name,
    read_names,
    read_values,
)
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


class MemorySpace(NamedTuple):
    needs_free: bool = True
    # If any are named, it is only this space in modules that use one of these dialects.
    beside: tuple[str, ...] = ()


class Table(NamedTuple):
    ops: dict[str, Entry]
    memory_spaces: dict[str, MemorySpace]


def _region_graph(value: object) -> tuple[tuple[int, int], ...]:
    edges = []
    for edge in _REGION_GRAPHS.get(str(value)) or listed(value):
        if not (ends := re.fullmatch(r"(op|\d{1,3}) *-> *(op|\d{1,3})", str(edge))):
            raise ValueError(f'one of {", ".join(_REGION_GRAPHS)}, or edges such as ["op -> 0", "0 -> op"]')
        source, target = (PARENT if end == "op" else int(end) for end in ends.groups())
        edges.append((source, target))
    return tuple(edges)


def _custom(value: object) -> Entry:
    if not isinstance(value, dict):
        raise ValueError("a table of keys such as { frees = 1 }")
    return _entry(value, _POSITIONS, "custom")


_POSITIONS: Readers = dict.fromkeys(
    (
        *(
            "allocates",
            "size",
            "borrows",
            "frees",
            "only-if",
            "retains",
            "releases",
            "reads",
            "writes",
            "keeps",
        ),
        *("may-keep", "aliases", "views", "copies", "fills", "asserts", "token", "signals", "waits"),
    ),
    read_values,
)
_FLAGS = (
    *("pure", "may-fail", "zeroed", "frees-unless-retained", "inserts", "loads", "stores", "clones"),
    *("borrows-pointers", "yields", "stack-pointer", "queued", "joins", "lingers"),
)
_EFFECT_KEYS: Readers = {
    **_POSITIONS,
    **arithmetic.KEYS,
    **forms.KEYS,
    **indexing.KEYS,
    **dict.fromkeys(_FLAGS, read_flag),
    "references": read_count,
    "team": read_choice(Team),
    "name": read_names,
    "freed-by": read_names,
    "frees-like": read_name,
    "traits": read_names,
    "storage": read_choice(Storage),
    "view": read_choice(View),
    "control": read_choice(Control),
    "passes": read_choice(Passes),
    "stack": read_choice(Stack),
    "regions": _region_graph,
    "custom": _custom,
}
_SECTIONS: dict[str, Readers] = {
    "op": _EFFECT_KEYS,
    "function": _EFFECT_KEYS,
    "memory-space": {"name": read_names, "needs-free": read_flag, "beside": read_names},
}


def _entry(raw: dict[str, object], readers: Readers, where: str) -> Entry:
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
    with file_errors(path, "read"):
        return parse_table(path.read_bytes(), path)


def parse_table(data: bytes, path: object) -> Table:
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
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
            table.memory_spaces["".join(name.split())] = MemorySpace(**entry)
        else:
            key = name if section == "op" else "@" + name.removeprefix("@")
            table.ops[key] = table.ops.get(key, {}) | entry
