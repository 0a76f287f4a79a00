"""Spares the command the time that oxidd takes to look up its own version, over a tenth of a small check."""

import sys
from importlib.util import find_spec, module_from_spec


def defer_oxidd() -> None:
    """Its public submodules need nothing of its `__init__`, which runs once that is asked for a name."""
    if "oxidd" in sys.modules or not (spec := find_spec("oxidd")) or not (loader := spec.loader):
        return
    package = sys.modules["oxidd"] = module_from_spec(spec)

    def look_up(name: str) -> object:
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = look_up
