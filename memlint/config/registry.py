"""Which rules exist (built in, in a team's rule files, or installed), and which of them settings turn on."""

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from memlint.checking.catalog import built_in_rules
from memlint.config.documents import TomlDocument
from memlint.config.settings import ALL, Settings
from memlint.errors import MemlintError, unknown
from memlint.rule import Rule

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

ENTRY_POINT_GROUP = "memlint.rules"


def enabled_rules(settings: Settings) -> tuple[Rule, ...]:
    chosen = {*((ALL,) if settings.select is None else settings.select), *settings.extend_select}
    if ALL in chosen:
        chosen |= _default_rules(settings.rule_files).keys()
    names = () if ALL in settings.ignore else sorted(chosen - {ALL, *settings.ignore})
    return tuple(find_rule(name, settings) for name in names)


def find_rule(name: str, settings: Settings) -> Rule:
    defaults = _default_rules(settings.rule_files)
    if name in defaults:
        return defaults[name]
    if name not in _entry_points().names:
        raise MemlintError(unknown("rule", name, rule_names(settings)))
    origin = f"entry point '{name}'"
    rule = _load(origin, _entry_points()[name].load)
    if rule.id != name:
        raise MemlintError(f"{origin}: must be named '{rule.id}', after its rule")
    return rule


def rule_names(settings: Settings) -> list[str]:
    return sorted(_default_rules(settings.rule_files).keys() | _entry_points().names)


def uses_own_rules(settings: Settings) -> bool:
    return bool(settings.rule_files) or any(name not in built_in_rules() for name in settings.named_rules)


@cache
def _default_rules(rule_files: tuple[TomlDocument, ...]) -> dict[str, Rule]:
    rules = dict(built_in_rules())
    for file in rule_files:
        rule = _rule_of_file(file)
        if rule.id in rules:
            raise MemlintError(f"{file.path}: there already is a rule named '{rule.id}'")
        rules[rule.id] = rule
    return rules


@cache
def _rule_of_file(file: TomlDocument) -> Rule:
    def run() -> object:
        module = ModuleType(f"<rule file {file.path}>")
        module.__file__ = str(file.path)
        # Dataclasses look up the module that defines them.
        sys.modules[module.__name__] = module
        exec(compile(file.content, file.path, "exec"), vars(module))
        return vars(module).get("RULE")

    return _load(str(file.path), run)


@cache
def _entry_points() -> "EntryPoints":
    # Installed rules run only where they are named, which spares every other run this search.
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)


def _load(origin: str, run: Callable[[], object]) -> Rule:
    try:
        rule = run()
    except Exception as error:
        raise MemlintError(f"{origin}: cannot load the rule: {type(error).__name__}: {error}") from error
    if not isinstance(rule, Rule):
        raise MemlintError(f"{origin}: must define RULE, a memlint.rule.Rule")
    return rule
