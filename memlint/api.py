"""memlint for compilers and test suites written in Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memlint.config.documents import TomlDocument, read_document
from memlint.config.project import Project
from memlint.config.settings import Settings
from memlint.errors import FindingsError, MemlintError
from memlint.findings import Finding, Level, Outcome
from memlint.run.launches import entry_for
from memlint.run.objects import text_of
from memlint.run.session import Session
from memlint.syntax.source import Source

StrPath = str | os.PathLike[str]


class Findings(list[Finding]):
    """A list of findings that also tells how much was proved."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.findings)
        # Those of the closing summary, such as "buffers" and "accesses".
        self.counts = outcome.counts
        # What `require_proof` fails on.
        self.left_open = outcome.left_open


def check_text(
    text: object,
    *,
    path: str = "<text>",
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    op_tables: Iterable[StrPath] = (),
    before_deallocation: bool = False,
) -> Findings:
    """The findings in MLIR text, or in a module of MLIR's bindings or xDSL, in the order of their places.

    No settings file is read. `path` names the text in the findings. An unknown rule or a bad op table
    raises `MemlintError`.
    """
    return Findings(_check(path, text, _flags(select, ignore, op_tables, before_deallocation)))


def assert_clean(
    module: object,
    *,
    path: str = "<module>",
    fail_on: Level | str = Level.ERROR,
    require_proof: bool = False,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    op_tables: Iterable[StrPath] = (),
    before_deallocation: bool = False,
) -> None:
    """As `check_text`, but a finding at `fail_on` or worse raises `FindingsError`, with the full report.

    With `require_proof`, so does anything that is not followed, not decided or not checked.
    """
    __tracebackhide__ = True  # For pytest, which then shows the caller's line.
    threshold = Level(fail_on)
    flags = _flags(select, ignore, op_tables, before_deallocation)._replace(require_proof=require_proof)
    outcome = _check(path, module, flags)
    if outcome.fails(threshold):
        from memlint.report import Report, render
        from memlint.report.summary import summary

        verdict = "has memory faults" if outcome.findings else "is not proved safe"
        error = FindingsError(f"{path} {verdict}\n\n{render('full', Report(outcome))}{summary(outcome)}")
        error.findings = Findings(outcome)
        raise error


def check_launch(kernel: Any, grid: Any, /, *arguments: object, **named: object) -> Findings:
    """The findings in a compiled Triton kernel when it is launched as `kernel[grid](*arguments, **named)`.

    Of an array, only the shape and the strides are read.
    """
    if not (hasattr(kernel, "asm") and hasattr(getattr(kernel, "src", None), "signature")):
        raise TypeError(f"expected a compiled kernel, as `warmup` returns it, not {type(kernel).__name__}")
    entry = TomlDocument(Path("<launch>"), entry_for(kernel, grid, arguments, named).encode())
    return Findings(_check(f"{kernel.name}.ttir", kernel.asm["ttir"], Settings(op_tables=(entry,))))


def fix_text(
    text: object,
    *,
    unsafe: bool = False,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    op_tables: Iterable[StrPath] = (),
) -> str:
    """The text as `memlint check --fix` would leave it. `check_text` then tells what remains."""
    from memlint.fixes.fixer import fix

    checker = Session(Project(_flags(select, ignore, op_tables, None), isolated=True)).checker("<text>")
    text = text_of(text, with_weights=True)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    return mark + fix(Source("<text>", text.removeprefix(mark)), checker.lint, unsafe).revision.text


def check_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    op_tables: Iterable[StrPath] = (),
    before_deallocation: bool | None = None,
    allow_rule_files: bool = False,
    opt_tool: StrPath | None = None,
) -> Findings:
    """The findings in files and folders, as `memlint check` gives them: settings files apply.

    Raises `MemlintError` if the settings are wrong or any file could not be checked.
    """
    flags = _flags(select, ignore, op_tables, before_deallocation)
    flags = flags._replace(opt_tool=os.fspath(opt_tool) if opt_tool else None)
    session = Session(Project(flags, allow_rule_files=allow_rule_files))
    # Only on the command line does "-" stand for standard input.
    outcome = session.check_paths(["./-" if path == "-" else path for path in _strings(paths)])
    if outcome.failures:
        raise MemlintError("\n".join(outcome.failures))
    return Findings(outcome)


def _check(path: str, module: object, flags: Settings) -> Outcome:
    session = Session(Project(flags, isolated=True))
    return session.check_source(Source(path, text_of(module).removeprefix("\ufeff")))


def _flags(
    select: Iterable[str] | None,
    ignore: Iterable[str],
    op_tables: Iterable[StrPath],
    before_deallocation: bool | None,
) -> Settings:
    return Settings(
        select=None if select is None else _strings(select),
        ignore=_strings(ignore),
        op_tables=tuple(map(read_document, _strings(op_tables))),
        before_deallocation=before_deallocation,
    )


def _strings(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    """A lone string is one item, not its characters."""
    return tuple(os.fspath(item) for item in ([given] if isinstance(given, str | os.PathLike) else given))
