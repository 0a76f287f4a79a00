"""Spares the command the start-up time that libraries spend on parts that memlint never uses."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec


def trim_libraries() -> None:
    # Its `__init__` loads unittest, and builds a collection of common expressions.
    _defer("pyparsing", "core")
    # Its `__init__` looks up its own version, which loads importlib.metadata and email.
    _defer("oxidd")


def _defer(name: str, *parts: str) -> None:
    """Runs a package's `__init__` only once it is asked for a name that none of these submodules has."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def look_up(attribute: str) -> object:
        for part in parts:
            if hasattr(module := import_module(f"{name}.{part}"), attribute):
                return vars(package).setdefault(attribute, getattr(module, attribute))
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = look_up
