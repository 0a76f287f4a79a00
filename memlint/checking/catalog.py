"""The rules that come with memlint."""

import pkgutil
from functools import cache
from importlib import import_module

from memlint.rule import Rule


@cache
def built_in_rules() -> dict[str, Rule]:
    package = import_module("memlint.rules")
    names = (f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__))
    rules: list[Rule] = [import_module(name).RULE for name in names]
    return {rule.id: rule for rule in rules}
