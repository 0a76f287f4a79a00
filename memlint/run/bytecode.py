"""Turns bytecode into text with the user's own `*-opt`, which alone knows how its dialects are encoded."""

import subprocess

from memlint.errors import MemlintError, file_errors

# The lines of the text are in no file, so locations are all that leads back from a finding.
_FLAGS = ("--allow-unregistered-dialect", "--mlir-print-debuginfo")
_LONGEST_COMPLAINT = 400


def printed(path: str, data: bytes | bytearray, tool: str) -> bytes:
    with file_errors(path, f"run {tool}"):
        done = subprocess.run([tool, "-", *_FLAGS], input=data, capture_output=True)
    if done.returncode or not done.stdout.strip():
        words = done.stderr.decode(errors="replace").strip().partition("\n")[0][:_LONGEST_COMPLAINT]
        how = f"failed with status {done.returncode}" if done.returncode else "printed nothing"
        raise MemlintError(f"{path}: {tool} {how}{words and ': '}{words}")
    return done.stdout
