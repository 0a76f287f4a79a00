"""Reads one op table, and names the key of any mistake in it."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from memlint.core.arithmetic import Computes
from memlint.core.graph import Parallel
from memlint.core.steps import Storage
from memlint.dialects import concurrency, entries, forms, indexing
from memlint.dialects.effects import DERIVED, PARENT, Control, Effects, Passes, Stack, Team, ViewKind
from memlint.dialects.keys import (
    Readers,
    Selector,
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
    # Each block, or each thread, has memory of its own there.
    private_to: Parallel | None = None
    # If any are named, it is only this space in modules that use one of these dialects.
    beside: tuple[str, ...] = ()


class TypeFacts(NamedTuple):
    # A component of this type owns what it points to.
    owns: bool = False
    # What it points to may have more components than its type says.
    extensible: bool = False
    # Unseen code runs when such a record dies, unless the global with its name has this keyword.
    finalized_unless: str = ""


class Table(NamedTuple):
    ops: dict[str, Entry]
    memory_spaces: dict[str, MemorySpace]
    # By the way that their spelling begins.
    types: dict[str, Entry]
    # By the name of their function, with its `@`.
    entries: dict[str, list[Entry]]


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


def _variants(value: object, readers: Readers) -> list[Entry]:
    if not (isinstance(value, list) and all(isinstance(raw, dict) for raw in value)):
        raise ValueError('a list of tables such as { has = "realloc", frees = 0 }')
    return [_entry(raw, readers, "when") for raw in value]


def _constants(value: object) -> tuple[tuple[int, int], ...]:
    if not (isinstance(value, dict) and all(re.fullmatch(r"[0-9]{1,4}", at) for at in value)):
        raise ValueError("a table of positions and numbers, such as { 2 = 0 }")
    return tuple((int(at), read_count(number)) for at, number in value.items())


def _guards(value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(value, dict) or not all(
        it in _PREDICATES for each in value.values() for it in listed(each)
    ):
        raise ValueError('a table such as { "#acme.range" = ["sge", "sle"] }')
    return tuple((tag, read_names(predicates)) for tag, predicates in value.items())


def _pattern(value: object) -> str:
    with suppress(re.error, RecursionError, OverflowError):
        if re.compile(read_name(value)).groups:
            return read_name(value)
    raise ValueError("a regular expression with a group")


def _keys_of_type(kind: object, reader: Callable[[object], object]) -> Readers:
    fields = (field for field, type_ in Effects.__annotations__.items() if type_ == kind)
    return {field.replace("_", "-"): reader for field in fields if field not in DERIVED}


_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge")
_POSITIONS = _keys_of_type(Selector, read_values) | concurrency.POSITIONS
_EFFECT_KEYS: Readers = {
    **_POSITIONS,
    "computes": read_choice(Computes),
    **forms.KEYS,
    **indexing.KEYS,
    **concurrency.KEYS,
    **_keys_of_type(bool, read_flag),
    "references": read_count,
    "team": read_choice(Team),
    "freed-by": read_names,
    "frees-like": read_name,
    "traits": read_names,
    "storage": read_choice(Storage),
    "view": read_choice(ViewKind),
    "control": read_choice(Control),
    "passes": read_choice(Passes),
    "stack": read_choice(Stack),
    "regions": _region_graph,
    "guards": _guards,
    "named-by": read_names,
    "name-pattern": _pattern,
}
CONDITIONS: Readers = {
    **dict.fromkeys(("has", "says", "takes", "gives", "beside"), read_names),
    "only-reshapes": read_flag,
}


def _op_keys(conditions: Readers) -> Readers:
    variants = partial(_variants, readers=_EFFECT_KEYS | conditions)
    return {**_EFFECT_KEYS, "name": read_names, "custom": _custom, "when": variants}


SECTIONS: dict[str, Readers] = {
    "op": _op_keys(CONDITIONS),
    # Ops that are spelled alike share their effects, so that only a call's can hang on its arguments.
    "function": _op_keys({**CONDITIONS, "given": _constants}),
    "type": {"name": read_names, "owns": read_flag, "extensible": read_flag, "finalized-unless": read_name},
    "entry": entries.KEYS,
    "memory-space": {
        "name": read_names,
        "needs-free": read_flag,
        "private-to": read_choice(Parallel),
        "beside": read_names,
    },
}


_INSTEAD: Readers = {"instead": _op_keys(CONDITIONS)["when"]}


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
    table, instead = Table({}, {}, {}, {}), document.pop("instead", [])
    for section, written in document.items():
        if section not in SECTIONS:
            raise MemlintError(f"{path}: {unknown('key', section, SECTIONS)}")
        if not (isinstance(written, list) and all(isinstance(raw, dict) for raw in written)):
            raise MemlintError(
                f"{path}: '{section}' must be written [[{section}]], with a 'name' key under it"
            )
        for number, raw in enumerate(written, 1):
            where = f"{path}: [[{section}]] number {number}"
            entry = _entry(raw, SECTIONS[section], where)
            if "name" not in entry:
                raise MemlintError(f"{where}: the key 'name' is missing")
            _add(table, section, entry, where)
    if variants := _entry({"instead": instead}, _INSTEAD, str(path))["instead"]:
        for entry in table.ops.values():
            entry["instead"] = variants
    return table


def _add(table: Table, section: str, entry: Entry, where: str) -> None:
    for name in entry.pop("name"):
        if section == "memory-space":
            table.memory_spaces["".join(name.split())] = MemorySpace(**entry)
        elif section == "entry":
            table.entries.setdefault("@" + name.removeprefix("@"), []).append(entry | {"where": where})
        elif section == "type":
            table.types[name] = table.types.get(name, {}) | entry
        else:
            key = name if section == "op" else "@" + name.removeprefix("@")
            table.ops[key] = table.ops.get(key, {}) | entry
