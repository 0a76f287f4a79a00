"""Remembers the outcome of each file for as long as nothing that decides it changes.

An entry is a line with a seal, then JSON. The seal is a hash of that JSON and of all that went into it: the
file's name and content, its settings, the op tables, what other files say of its callees, and memlint's own
code. So a stale or damaged entry is only a miss. A file has one entry for each way of checking it (with which
fixes, and whether other files have a say), which bounds the size.
"""

import hashlib
import os
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from memlint.config.paths import is_stream
from memlint.config.registry import uses_own_rules
from memlint.config.settings import Settings
from memlint.errors import MemlintError
from memlint.findings import Outcome
from memlint.run import records
from memlint.run.reading import read_bytes


class CacheEntry(NamedTuple):
    file: Path
    path: str
    context: bytes

    def load(self) -> Outcome | None:
        with suppress(MemlintError):
            seal, _, payload = (b"" if is_stream(self.file) else read_bytes(str(self.file))).partition(b"\n")
            if seal == _digest(self.key(read_bytes(self.path)), payload):
                return records.load(Outcome, payload)
        return None

    def store(self, key: bytes, outcome: Outcome) -> None:
        payload = records.dump(outcome)
        draft = self.file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            _create(self.file.parent)
            with draft.open("xb") as stream:
                stream.write(_digest(key, payload) + b"\n" + payload)
            draft.replace(self.file)

    def key(self, content: bytes | bytearray) -> bytes:
        return _digest(self.context, os.fsencode(self.path), content)


def cache_entry(
    folder: Path, path: str, settings: Settings, suggestions: bool | None, takers: dict[str, str]
) -> CacheEntry | None:
    """None under a team's rules, whose inputs are unknown."""
    if uses_own_rules(settings):
        return None
    name = _digest(os.fsencode(path), ascii((suggestions, bool(takers))).encode())
    return CacheEntry(
        folder / name[:32].decode(), path, _context(settings) + ascii((suggestions, takers)).encode()
    )


def _create(folder: Path) -> None:
    # A folder that exists may be the user's own, so only a new one is hidden from git and backups.
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")
        (folder / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")


@lru_cache(maxsize=64)
def _context(settings: Settings) -> bytes:
    # Without isl, fewer accesses are decided.
    return _digest(_own_code(), ascii((settings, bool(find_spec("islpy")))).encode())


@cache
def _own_code() -> bytes:
    # In a checkout the rules lie beside the package, not in it.
    roots = (
        Path(root) for package in ("memlint", "memlint.rules") for root in import_module(package).__path__
    )
    files = sorted({file for root in roots for file in root.rglob("*") if file.suffix in (".py", ".toml")})
    return _digest(*(file.read_bytes() for file in files))


def _digest(*parts: bytes | bytearray) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.hexdigest().encode()
