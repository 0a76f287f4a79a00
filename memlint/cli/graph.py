"""`memlint graph`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphviz import CalledProcessError, Digraph, ExecutableNotFound

from memlint.checking.checker import Checker
from memlint.cli.files import check_outputs, write_file
from memlint.cli.options import add_settings_arguments, session_of
from memlint.cli.output import show
from memlint.errors import BudgetError, MemlintError, unknown
from memlint.findings import Finding
from memlint.ir.functions import Function
from memlint.report.picture import Picture
from memlint.report.priority import urgency
from memlint.run.reading import read_source
from memlint.syntax.source import Source
from memlint.unit import Unit

PICTURES = ("svg", "png", "pdf")
# Graphviz takes minutes to lay out more.
MOST_STATEMENTS = 3000


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] FILE"
    parser.add_argument("path", metavar="FILE", help="an MLIR file, or - for standard input")
    parser.add_argument(
        "--function",
        metavar="NAME",
        help="the function to draw (default: that of the worst finding, or the first)",
    )
    parser.add_argument("--line", metavar="N", type=int, help="colour the path of the finding on this line")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="a .dot file or, with Graphviz installed, .svg, .png or .pdf (default: DOT on standard output)",
    )
    add_settings_arguments(parser)


def run(arguments: Namespace) -> int:
    output = arguments.output
    kind = output.suffix[1:].lower() if output else "dot"
    if kind not in ("dot", *PICTURES):
        raise MemlintError(f"{output}: {unknown('kind of picture', kind, ('dot', *PICTURES))}")
    source = read_source(arguments.path, arguments.opt_tool)
    session = session_of(arguments)
    checker = session.checker(source.path)
    check_outputs(arguments, session)
    unit, function, findings = _choose(source, checker, arguments.function, arguments.line)
    try:
        graph = Picture(unit, function, findings).draw()
    except (RecursionError, BudgetError) as error:
        raise MemlintError(f"{source.path}: {function.name} nests too deeply to draw") from error
    if output:
        write_file(output, graph.source if kind == "dot" else _lay_out(graph, kind, output))
    else:
        show(graph.source)
    return 0


def _choose(
    source: Source, checker: Checker, name: str | None, line: int | None
) -> tuple[Unit, Function, list[Finding]]:
    """The function to draw and its findings, the one to follow first."""
    units, outcome = checker.lint(source)
    functions = [(unit, function) for unit in units for function in unit.program.functions if function.op]
    if not functions:
        raise MemlintError(f"{source.path}: there is no function with a body to draw")
    if name is not None:
        names = {function.name for _, function in functions}
        if (name := "@" + name.removeprefix("@")) not in names:
            raise MemlintError(f"{source.path}: {unknown('function', name, names)}")
        functions = [(unit, function) for unit, function in functions if function.name == name]
    findings = sorted(outcome.findings, key=lambda f: (f.place.line == line, urgency(f)), reverse=True)

    def concerns(function: Function, finding: Finding, by_trace: bool = True) -> bool:
        """The fault itself may lie in a callee that is drawn inside its caller."""
        # Chunks and nested modules may repeat a name, so findings go to functions by their lines.
        lines = range(source.line_of(function.body.start), source.line_of(function.body.end) + 1)
        return finding.place.line in lines or (
            by_trace and any(it.place.line in lines for it in finding.trace)
        )

    candidates = (
        pair
        for finding in findings
        if line in (None, finding.place.line)
        for pair in functions
        if concerns(pair[1], finding, by_trace=bool(name))
    )
    chosen = next(candidates, None)
    if line is not None and not chosen:
        raise MemlintError(
            f"{source.path}:{line}: there is no finding on this line{f' of {name}' if name else ''}"
        )
    unit, function = chosen or functions[0]
    if function.is_damaged:
        raise MemlintError(f"{source.path}: {function.name} is not valid MLIR; `memlint check` says why")
    return unit, function, [finding for finding in findings if concerns(function, finding)]


def _lay_out(graph: Digraph, kind: str, output: Path) -> bytes:
    if len(graph.body) > MOST_STATEMENTS:
        raise MemlintError(f"{output}: the function is too large to lay out; write a .dot file instead")
    try:
        return bytes(graph.pipe(format=kind, quiet=True))
    except ExecutableNotFound as error:
        raise MemlintError(
            f"{output}: this needs Graphviz's `dot`; install it, or write a .dot file"
        ) from error
    except CalledProcessError as error:
        raise MemlintError(
            f"{output}: Graphviz failed: {error.stderr.decode(errors='replace').strip()}"
        ) from error
