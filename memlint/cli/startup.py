"""Spares the command the start-up time that libraries spend on parts that memlint never uses."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, module_from_spec


def trim_libraries() -> None:
    # Its `__init__` loads unittest, and builds a collection of common expressions.
    _defer("pyparsing", lambda _: "core")
    # Its `__init__` looks up its own version, which loads importlib.metadata and email.
    _defer("oxidd")
    # Its `__init__` builds fifty classes, each in a module named after it. A report needs ten.
    _defer("sarif_om", lambda name: re.sub("[A-Z]", r"_\g<0>", name).lower())


def _defer(name: str, home_of: Callable[[str], str] | None = None) -> None:
    """Runs a package's `__init__` only once it is asked for a name that is not in the submodule expected."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def look_up(attribute: str) -> object:
        if home_of:
            with suppress(ImportError, AttributeError):
                home = import_module(f"{name}.{home_of(attribute)}")
                return vars(package).setdefault(attribute, getattr(home, attribute))
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = look_up
