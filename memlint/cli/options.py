"""The options that say how files are checked, for every command that checks any."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from memlint.config.documents import read_document
from memlint.config.project import Project
from memlint.config.settings import Settings
from memlint.findings import Level
from memlint.run.reading import STDIN_NAME
from memlint.run.session import Session


def add_settings_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("rules and settings")
    for flag, meaning in (
        ("--select", "run only these rules, separated by commas"),
        ("--extend-select", "run these rules too"),
        ("--ignore", "do not run these rules"),
    ):
        group.add_argument(flag, metavar="RULES", type=_names, action="extend", help=meaning)
    group.add_argument(
        "--before-deallocation",
        action="store_const",
        const=True,
        help="the IR has yet to go through MLIR's buffer deallocation",
    )
    group.add_argument(
        "--leaks-at-exit",
        choices=[level.value for level in Level],
        help="the highest level for leaks that happen once, in a program's entry point",
    )
    group.add_argument(
        "--require-proof",
        action="store_const",
        const=True,
        help="fail on anything that is not followed, not decided or not checked",
    )
    group.add_argument(
        "--opt-tool", metavar="PROGRAM", help="read bytecode through this program, such as mlir-opt"
    )
    for flag, meaning in (
        ("--op-table", "read the effects of your own ops from this TOML file"),
        ("--rule-file", "run the rule that this Python file defines"),
    ):
        group.add_argument(flag, metavar="FILE", action="append", default=[], help=meaning)
    group.add_argument("--allow-rule-files", action="store_true", help="let settings files load Python rules")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--config", metavar="FILE", type=Path, help="use this settings file for every input")
    source.add_argument("--isolated", action="store_true", help="use no settings file")


def project_of(arguments: Namespace) -> Project:
    flags = Settings(
        select=None if arguments.select is None else tuple(arguments.select),
        extend_select=tuple(arguments.extend_select or ()),
        ignore=tuple(arguments.ignore or ()),
        op_tables=tuple(map(read_document, arguments.op_table)),
        rule_files=tuple(map(read_document, arguments.rule_file)),
        before_deallocation=arguments.before_deallocation,
        leaks_at_exit=arguments.leaks_at_exit and Level(arguments.leaks_at_exit),
        require_proof=arguments.require_proof,
        opt_tool=arguments.opt_tool,
    )
    return Project(flags, arguments.config, arguments.isolated, arguments.allow_rule_files)


def session_of(arguments: Namespace) -> Session:
    return Session(project_of(arguments))


def settings_here(arguments: Namespace) -> Settings:
    """The settings of a file in the working folder, for commands that are given no file."""
    return project_of(arguments).settings_for(STDIN_NAME)


def _names(text: str) -> list[str]:
    # An empty name is kept, to be refused: `--select "$UNSET"` must not turn every rule off.
    return [name.strip() for name in text.strip(", ").split(",")]
