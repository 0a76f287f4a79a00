"""Writes plain data as JSON and reads it back by its type hints, so that a new field needs no code here.

A pickle would be shorter, but can run code, and a stranger's tree may bring its own cache.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Record = TypeVar("Record")
Reader = Callable[[Any], Any]


def dump(record: object) -> bytes:
    return json.dumps(_plain(record), separators=(",", ":")).encode()


def load(kind: type[Record], data: bytes | bytearray) -> Record:
    record: Record = reader_of(cast(type, kind))(json.loads(data))
    return record


def _plain(value: Any) -> object:
    """Records and collections become lists, and mappings lists of pairs."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        value = value.items()
    elif is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    return list(map(_plain, value))


@cache
def reader_of(hint: Any) -> Reader:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        (other,) = set(parts) - {NoneType}
        read = reader_of(other)
        return lambda plain: None if plain is None else read(plain)
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        read = reader_of(tuple[*get_type_hints(kind).values()])  # type: ignore[misc]
        return lambda plain: kind(*read(plain))
    if not parts:
        return kind  # type: ignore[no-any-return]
    if issubclass(kind, Mapping):
        # A Counter names only the type of its keys.
        read = reader_of(tuple[*(*parts, int)[:2]])  # type: ignore[misc]
        return lambda plain: kind(dict(map(read, plain)))
    readers = [reader_of(part) for part in parts if part is not ...]
    if kind is tuple and ... not in parts:
        return lambda plain: tuple([read(item) for read, item in zip(readers, plain, strict=True)])
    return lambda plain: kind(map(readers[0], plain))
