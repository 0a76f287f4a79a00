"""`memlint explain`."""

import sys
from argparse import ArgumentParser, Namespace

from memlint.cli.options import add_settings_arguments, settings_here
from memlint.cli.output import show
from memlint.config.registry import find_rule
from memlint.report.reference import rule_help, rule_page


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] RULE"
    parser.add_argument("rule", metavar="RULE", help="a name that `memlint rules` lists")
    add_settings_arguments(parser)


def run(arguments: Namespace) -> int:
    rule = find_rule(arguments.rule, settings_here(arguments))
    page = rule_page(rule, rule_help(rule))
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(page, code_theme="ansi_dark"))
    else:
        show(page)
    return 0
