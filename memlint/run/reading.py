"""Gets the text of an input, or says why it has none."""

import codecs
import os
import sys
from collections.abc import Iterator, Sized
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from memlint.errors import MemlintError, file_errors
from memlint.syntax.source import Source

STDIN = "-"
STDIN_NAME = "<stdin>"
SUFFIXES = (".mlir", ".fir", ".ttir", ".ttgir")
BYTECODE_SUFFIX = ".mlirbc"
SIZE_LIMIT = 1 << 30
CONTROL_BYTES = bytes([*range(9), *range(14, 32)])
BYTECODE_MAGIC = b"ML\xefR"


def read_source(path: str, opt_tool: str | None) -> Source:
    """The file at `path`, or standard input for `-`."""
    name, data = (STDIN_NAME, read_stdin()) if path == STDIN else (path, read_bytes(path))
    return decode(name, data, opt_tool)


def read_bytes(path: str) -> bytes | bytearray:
    file = Path(path)
    with file_errors(path, "read"):
        try:
            with file.open("rb") as stream:
                _check_size(path, size := os.fstat(stream.fileno()).st_size)
                return stream.read() if size else _read_stream(path, stream)
        except FileNotFoundError:
            if file.is_symlink():
                raise MemlintError(f"{path}: broken symbolic link to {file.readlink()}") from None
            raise


def read_stdin() -> bytearray:
    with file_errors(STDIN_NAME, "read"):
        data = _read_stream(STDIN_NAME, sys.stdin.buffer)
    check_not_empty(STDIN_NAME, data)
    return data


def read_blocks(name: str, stream: BinaryIO) -> Iterator[str]:
    """The text of a log, which may be far too large to hold, in blocks of whole lines."""
    with file_errors(name, "read"):
        head = stream.read(4096)
        check_not_empty(name, head)
        _check_is_text(name, head)
        for block in chain([head.removeprefix(codecs.BOM_UTF8)], iter(partial(stream.read, 1 << 20), b"")):
            rest_of_line = stream.readline(SIZE_LIMIT)
            _check_size(name, len(rest_of_line) + 1)
            yield (block + rest_of_line).decode("utf-8", "surrogateescape")


def decode(path: str, data: bytes | bytearray, opt_tool: str | None = None) -> Source:
    """Keeps line ends and stray bytes, so that encoding the text again restores all but a byte order mark."""
    if opt_tool and data.startswith(BYTECODE_MAGIC):
        from memlint.run.bytecode import printed

        data = printed(path, data, opt_tool)
    _check_is_text(path, data[:4096])
    text = data.decode("utf-8-sig", "surrogateescape")
    if _is_log(path, text):
        raise MemlintError(f"{path}: this is a log of IR dumps; read it with `memlint blame`")
    return Source(path, text)


def _is_log(path: str, text: str) -> bool:
    """One dump that was saved as an MLIR file is MLIR."""
    if " IR Dump " not in text:
        return False
    from memlint.syntax.headers import HEADER

    return len([*islice(HEADER.finditer(text), 2)]) > path.endswith(SUFFIXES)


def check_not_empty(path: str, data: Sized) -> None:
    # Otherwise `compiler | memlint check -` would pass whenever the compiler crashed.
    if not data:
        writer = "before the pipe" if path == STDIN_NAME else "that writes it"
        raise MemlintError(f"{path}: the input is empty; did the command {writer} fail?")


def _check_is_text(path: str, head: bytes | bytearray) -> None:
    if reason := _why_not_text(head):
        raise MemlintError(f"{path}: {reason}")


def _read_stream(path: str, stream: BinaryIO) -> bytearray:
    # A pipe has no size to ask for, and may never end.
    data = bytearray()
    while block := stream.read(1 << 16):
        data += block
        _check_size(path, len(data))
    return data


def _check_size(path: str, size: int) -> None:
    if size > SIZE_LIMIT:
        raise MemlintError(
            f"{path}: larger than the limit of {SIZE_LIMIT >> 20} MiB; print it without its weights, with "
            "--mlir-elide-elementsattrs-if-larger=16 and --mlir-elide-resource-strings-if-larger=16"
        )


def _why_not_text(head: bytes | bytearray) -> str:
    if head.startswith(BYTECODE_MAGIC):
        return "this is MLIR bytecode; pass `--opt-tool mlir-opt`, or the *-opt of the compiler that wrote it"
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return _convert_from("UTF-32")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _convert_from("UTF-16")
    # MLIR takes a zero byte for a space, so a few do not make a file binary.
    if b"\0" not in head or len(head.translate(None, CONTROL_BYTES)) > 0.95 * len(head):
        return ""
    # Without a byte order mark, UTF-16 shows as a zero beside each ASCII character.
    even, odd = head[0:16:2], head[1:16:2]
    if all(even) and not any(odd):
        return _convert_from("UTF-16LE")
    if odd and all(odd) and not any(even):
        return _convert_from("UTF-16BE")
    return "this is binary data, not MLIR text"


def _convert_from(encoding: str) -> str:
    return f"this is {encoding} text; convert it with `iconv -f {encoding} -t UTF-8`"
