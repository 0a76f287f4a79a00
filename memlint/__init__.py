"""Finds memory-safety bugs in MLIR without compiling or running it."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

__all__ = [
    "Finding",
    "FindingsError",
    "Level",
    "MemlintError",
    "assert_clean",
    "check_launch",
    "check_paths",
    "check_text",
    "fix_text",
]

if TYPE_CHECKING:
    from memlint.api import assert_clean, check_launch, check_paths, check_text, fix_text
    from memlint.errors import FindingsError, MemlintError
    from memlint.findings import Finding, Level
else:

    def __getattr__(name: str) -> object:
        # Every command imports this package, and most never need the API.
        if name not in __all__:
            raise AttributeError(f"module 'memlint' has no attribute '{name}'")
        home = "errors" if name.endswith("Error") else "findings" if name.istitle() else "api"
        return getattr(import_module(f"memlint.{home}"), name)
