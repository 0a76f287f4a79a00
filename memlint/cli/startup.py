"""Spares the command two costs that lie in other people's code."""

import sys
from enum import EnumType
from importlib.util import find_spec, module_from_spec


def quicken_enums() -> None:
    """Python 3.11 has a hook that members do not need, and that makes each use of one four times slower."""
    if "__getattr__" in vars(EnumType):
        delattr(EnumType, "__getattr__")


def defer_oxidd() -> None:
    """It takes over a tenth of a small check to look up its own version.

    Its public submodules need nothing of its `__init__`, which runs once that is asked for a name.
    """
    if "oxidd" in sys.modules or not (spec := find_spec("oxidd")) or not (loader := spec.loader):
        return
    package = sys.modules["oxidd"] = module_from_spec(spec)

    def look_up(name: str) -> object:
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = look_up
