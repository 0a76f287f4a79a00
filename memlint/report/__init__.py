"""Renders findings. Each format is a module here with a function `render(report) -> str`."""

from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from memlint.findings import Outcome
from memlint.rule import Rule

FORMATS = ("full", "concise", "sarif", "json", "github", "gitlab")


class Report(NamedTuple):
    outcome: Outcome
    # The rules that ran. Iterating may import them, so only formats that describe rules do.
    rules: Iterable[Rule] = ()
    color: bool = False
    width: int = 120
    # Whether to list the places that were not followed or not decided.
    lists_gaps: bool = False


def render(format_name: str, report: Report) -> str:
    text: str = import_module(f"{__name__}.{format_name}").render(report)
    return text
