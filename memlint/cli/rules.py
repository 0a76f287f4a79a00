"""`memlint rules`."""

from argparse import ArgumentParser, Namespace

from memlint.cli.options import add_settings_arguments, settings_here
from memlint.cli.output import show
from memlint.config.registry import enabled_rules, find_rule, rule_names
from memlint.report.reference import reference


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="describe all rules, as Markdown")
    add_settings_arguments(parser)


def run(arguments: Namespace) -> int:
    settings = settings_here(arguments)
    rules = [find_rule(name, settings) for name in rule_names(settings)]
    rules.sort(key=lambda rule: -rule.level.rank)
    if arguments.markdown:
        show(reference(rules))
        return 0
    enabled, levels = enabled_rules(settings), dict(settings.levels)
    width = max(len(rule.id) for rule in rules)
    for rule in rules:
        level = levels.get(rule.id, rule.level) if rule in enabled else "off"
        show(f"{rule.id:<{width}}  {level:<7}  {rule.summary}\n")
    return 0
