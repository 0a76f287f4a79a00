"""Looks up what an op does: in the tables generated from ODS, then the written ones, then the user's.

A later table adds to and overrides the keys of an earlier one. A dialect's files are read when it is first
met.
"""

import re
from collections.abc import Callable, Container
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from memlint.dialects.concurrency import Concurrency
from memlint.dialects.effects import INDIRECT_KEYS, UNKNOWN, Condition, Control, Effects
from memlint.dialects.forms import Form
from memlint.dialects.indexing import Indexing
from memlint.dialects.keys import OfType
from memlint.dialects.schema import Entry, MemorySpace, Table, TypeFacts, read_table
from memlint.ir.types import Type
from memlint.syntax.tokens import is_function_name

_FOLDER = Path(__file__).with_name("tables")
_LAYERS = ("ods", "forms", "arithmetic", "indexing", "threads", "")
# These say nothing of what an op does to the life of a buffer.
_GROUPS: dict[str, Any] = {"form": Form, "indexing": Indexing, "concurrency": Concurrency}
_NO_EFFECTS = {"traits", "deterministic", *Form._fields, *Indexing._fields, *Concurrency._fields}

# Where the ops of the former standard dialect went, and ops that were renamed.
_MOVED_TO = {
    "memref": "alloc alloca dealloc load store dim rank view subview transpose prefetch assume_alignment "
    "dma_start dma_wait atomic_rmw generic_atomic_rmw tensor_store",
    "func": "func call call_indirect return",
    "cf": "br cond_br switch assert",
    "async": "await await_all execute create_group add_to_group",
    "builtin": "module unrealized_conversion_cast",
    # Inside an `emitc.func`, these are printed without their dialect.
    "emitc": "call_opaque cast subscript dereference assign variable get_global if for "
    "add sub mul div rem cmp conditional",
    "arith": "constant select cmpi cmpf addi subi index_cast",
}
_RENAMED = {
    **{name: f"{dialect}.{name}" for dialect, names in _MOVED_TO.items() for name in names.split()},
    **{f"memref_{name}": f"memref.{name}" for name in ("cast", "reshape", "reinterpret_cast")},
    **{name: f"arith.{name}i" for name in ("and", "or", "xor")},
    **dict.fromkeys(("tensor_load", "memref.tensor_load"), "bufferization.to_tensor"),
    **dict.fromkeys(("tensor_to_memref", "memref.buffer_cast"), "bufferization.to_buffer"),
    "bufferization.to_memref": "bufferization.to_buffer",
    "get_global_memref": "memref.get_global",
    "memref.clone": "bufferization.clone",
    "builtin.func": "func.func",
    "scf.foreach_thread": "scf.forall",
    "scf.foreach_thread.perform_concurrently": "scf.forall.in_parallel",
}
_TERMINATOR_NAME = re.compile(r"(?i)(yield|return|returnvalue|terminator)$")
_LOOKS_LIKE_TERMINATOR = UNKNOWN._replace(control=Control.YIELD)


@cache
def current_name(name: str) -> str:
    """The name that an op has in today's MLIR."""
    return _RENAMED.get(name.removeprefix("std."), name)


@cache
def _built_in(dialect: str) -> list[Table]:
    paths = (_FOLDER / layer / f"{dialect}.toml" for layer in _LAYERS)
    return [read_table(path) for path in paths if re.fullmatch(r"\w{1,40}", dialect) and path.exists()]


@cache
def _prefixes() -> list[str]:
    """Each runtime's table is named after the way that its functions' names begin."""
    return sorted(path.stem for path in (_FOLDER / "runtimes").iterdir())


@cache
def _runtime(prefix: str) -> Table:
    return read_table(_FOLDER / "runtimes" / f"{prefix}.toml")


def _effects(name: str, fields: Entry) -> Effects:
    if is_function_name(name):
        fields.setdefault("control", Control.FUNCTION)
    traits = fields.get("traits", ())
    is_terminator = ("terminator" in traits and "branch" not in traits) or _TERMINATOR_NAME.search(name)
    is_unknown = fields.keys() <= _NO_EFFECTS
    for group, kind in _GROUPS.items():
        fields[group] = kind(**{key: fields.pop(key) for key in kind._fields if key in fields})
    if is_unknown:
        return (_LOOKS_LIKE_TERMINATOR if is_terminator else UNKNOWN)._replace(**fields)
    if is_terminator:
        fields.setdefault("control", Control.YIELD)
    by_type = tuple(key for key in fields if isinstance(fields[key], OfType))
    return Effects(**fields, by_type=by_type, is_indirect=any(map(fields.get, INDIRECT_KEYS)))


def _without(entry: Entry, keys: Container[str]) -> Entry:
    return {key: value for key, value in entry.items() if key not in keys}


def _overridden(entry: Entry, users: Entry) -> Entry:
    """What a user's entry leaves of an earlier one. Its keys hold in every form and variant of the op."""
    keys = {*users, *["storage"] * ("allocates" in users), *["instead"] * bool(users)}
    nested = {
        "custom": _without(entry.get("custom", {}), keys),
        "when": [_without(variant, keys) for variant in entry.get("when", ())],
    }
    return _without(entry, keys) | {key: value for key, value in nested.items() if key in entry}


class Tables:
    def __init__(self, user_tables: list[Table]) -> None:
        self.user_tables = user_tables
        self._effects: dict[tuple[str, bool], Effects] = {}

    def effects(self, name: str, generic: bool) -> Effects:
        """`name` is an op's, or `@symbol` for a function without a body."""
        effects = self._effects.get((name, generic))
        if effects is None:
            effects = self._effects[name, generic] = self._look_up(current_name(name), generic)
        return effects

    def _tables(self, name: str) -> list[Table]:
        if name[:1] != "@":
            return [*_built_in(name.partition(".")[0]), *self.user_tables]
        runtimes = (_runtime(prefix) for prefix in _prefixes() if name.startswith(prefix, 1))
        return [*_built_in("functions"), *runtimes, *self.user_tables]

    def _look_up(self, name: str, generic: bool) -> Effects:
        entry = self._merged(name, name)
        if entry.keys() <= _NO_EFFECTS:
            entry = self._by_pattern(name) | entry
        fields = _without(entry, ("custom", "when", "instead"))
        if not generic:
            fields |= entry.get("custom", {})
        variants = []
        for kind, base in (("instead", {}), ("when", fields)):
            for variant in entry.get(kind, ()):
                condition = Condition(**{key: variant[key] for key in Condition._fields if key in variant})
                variants.append((condition, _effects(name, base | _without(variant, Condition._fields))))
        return _effects(name, fields)._replace(variants=tuple(variants))

    def _merged(self, name: str, key: str) -> Entry:
        entry: Entry = {}
        for table in self._tables(name):
            later = table.ops.get(key, {})
            entry = (
                _overridden(entry, later) if any(table is it for it in self.user_tables) else entry
            ) | later
        return entry

    def _by_pattern(self, name: str) -> Entry:
        """That of the longest name with a `*` that fits."""
        if name[:1] != "@":
            return self._merged(name, name.partition(".")[0] + ".*")
        patterns = (key for table in self._tables(name) for key in table.ops if "*" in key)
        return self._merged(name, max((it for it in patterns if fnmatchcase(name, it)), key=len, default=""))

    def type_facts(self, type_: Type | None) -> TypeFacts:
        text = type_.text if type_ else ""
        entry: Entry = {}
        for table in self._tables(text.removeprefix("!")):
            for prefix, keys in table.types.items():
                entry |= keys if text.startswith(prefix) else {}
        return TypeFacts(**entry)

    def is_partner(self, free: str) -> bool:
        """Some allocator names this op or function as its own deallocator."""
        return any(
            free in entry.get("freed_by", ()) for table in self._tables(free) for entry in table.ops.values()
        )

    def memory_space(self, space: str, uses: Callable[[tuple[str, ...]], bool]) -> MemorySpace:
        name = re.sub(r"\s|: *i\d+$", "", space)
        for table in reversed([*_built_in("memref"), *self.user_tables]):
            found: MemorySpace | None = table.memory_spaces.get(name)
            if found and not (found.beside and not uses(found.beside)):
                return found
        return MemorySpace()


@cache
def _built_in_only() -> Tables:
    return Tables([])


def load_tables(paths: tuple[Path, ...] = ()) -> Tables:
    return Tables([read_table(path) for path in paths]) if paths else _built_in_only()
