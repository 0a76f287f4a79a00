"""Fuzz the parsers, the analysis, `blame` and the server. Any exception, hang or crash is a fault.

pip install atheris
python scripts/fuzz.py build/corpus -max_total_time=1800 -max_len=3000 -timeout=20 -rss_limit_mb=1500

A new corpus is seeded from the samples, tests and op tables. The first line of an input names its target.
"""

import random
import re
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris
from lsprotocol.types import Position
from pygls.workspace import PositionCodec

with atheris.instrument_imports(include=["memlint"]):
    import memlint.checks.ownership.diagnosis
    import memlint.checks.ownership.summarize
    import memlint.fixes.suggestions
    import memlint.fixes.verification  # noqa: F401
    from memlint.checking.catalog import built_in_rules
    from memlint.checking.checker import Checker
    from memlint.cli.server.documents import Document, Setup
    from memlint.cli.server.messages import Messages
    from memlint.compare.blame import Blame
    from memlint.compare.stages import Stager
    from memlint.config.project import Project
    from memlint.config.settings import Settings
    from memlint.core.verifier import violations
    from memlint.dialects import spelling, subscripts
    from memlint.dialects.schema import parse_table
    from memlint.dialects.tables import Tables, load_tables
    from memlint.errors import MemlintError
    from memlint.fixes.fixer import fix, suggest
    from memlint.graphs.functions import Program
    from memlint.ir import walk
    from memlint.report import FORMATS, Report, render
    from memlint.run.logs import Folder
    from memlint.run.session import Session
    from memlint.syntax.dumps import read_dumps
    from memlint.syntax.parser import parse
    from memlint.syntax.source import Source

    CHECKER = Checker(tuple(built_in_rules().values()), load_tables())

# Each must take any op, whatever its name.
READERS = (
    *(spelling.literal, spelling.predicate, spelling.symbol, spelling.is_private),
    *(spelling.function_type, spelling.element_type, spelling.positions, spelling.successor_operands),
    *(spelling.inputs_and_outputs, spelling.launch_dimensions, spelling.dealloc_lists, spelling.switch_cases),
    *(subscripts.applied_map, subscripts.condition, subscripts.permutation, subscripts.element_indices),
    *(subscripts.basis, subscripts.reassociation, subscripts.loop_ranges, subscripts.component_path),
    *(spelling.successor_tags, spelling.literal_type, spelling.text_of),
    lambda op: subscripts.subscripts(op, 0),
    lambda op: subscripts.mixed_lists(op, "static_offsets", "static_sizes", "static_strides"),
)
ROOT = Path(__file__).parent.parent
SAMPLE = (ROOT / "samples/loop.bad.mlir").read_text()
KERNEL = (ROOT / "samples/launch.bad.ttir").read_text()
# An input stands in each place where a type or an affine map may.
AROUND_A_TYPE = """\
func.func @f(%i: index, %given: TYPE) {
  %a = memref.alloc() : TYPE
  %0 = memref.load %a[%i] : TYPE
  %1 = affine.apply TYPE(%i)
  affine.if TYPE(%i) { memref.dealloc %a : TYPE }
  %2 = llvm.alloca %i x TYPE : (index) -> !llvm.ptr
  %3 = fir.allocmem TYPE
  return
}
"""


def read_ops(text: str, tables: Tables = CHECKER.tables) -> None:
    for module in parse(text):
        program = Program(module, text, tables)
        for op in walk([module.body]):
            for read in READERS:
                read(op)
            for value in (*op.operands, *op.results):
                program.type_of(value)


def check(text: str) -> None:
    source = Source("fuzz.mlir", text)
    for unit in CHECKER.lint(source)[0]:
        for flow in unit.analysis.flows.values():
            assert not (found := [*violations(flow.schedule)]), found
    outcome = suggest(source, CHECKER.lint, unsafe=False)
    for name in FORMATS:
        render(name, Report(outcome))
    fix(source, CHECKER.lint, unsafe=True)


def read_type(text: str) -> None:
    read_ops(text := AROUND_A_TYPE.replace("TYPE", text.strip()))
    CHECKER.check(Source("fuzz.mlir", text))


def read_table(text: str) -> None:
    with suppress(MemlintError):
        tables = Tables([parse_table(text.encode(errors="surrogateescape"), Path("fuzz.toml"))])
        read_ops(SAMPLE, tables)
        Checker(CHECKER.rules, tables).check(Source("fuzz.mlir", SAMPLE))


def launch(text: str) -> None:
    with suppress(MemlintError), TemporaryDirectory() as folder:
        (table := Path(folder, "fuzz.toml")).write_text(text, errors="surrogateescape")
        Checker(CHECKER.rules, load_tables((table,))).check(Source("fuzz.ttir", KERNEL))


def follow(dumps) -> None:
    with suppress(MemlintError):
        blame = Blame(CHECKER)
        blame.follow(Stager().stages(dump for dump in dumps if not dump.cut))
        render("full", Report(blame.verdict()))


def read_log(text: str) -> None:
    follow(read_dumps("fuzz.log", [text]))


def read_folder(text: str) -> None:
    """A line `=== NAME` begins each file."""
    with TemporaryDirectory() as folder:
        for name, content in re.findall(r"(?ms)^=== ([\w-][\w./-]*)\n(.*?)(?=^===|\Z)", text):
            with suppress(OSError):
                path = Path(folder, name.replace("..", ""))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content, errors="surrogateescape")
        follow(Folder(folder).dumps())


def edit(text: str) -> None:
    """What the server does for a new text, a hover over some of its values, and a request for actions."""
    document = Document("fuzz.mlir", text, 0, Setup(lambda: Session(Project(Settings(), isolated=True)), ()))
    findings, failure, _ = document.check()
    assert "internal error" not in failure, failure
    messages = Messages("file:///fuzz.mlir", 1, document.source, PositionCodec())
    messages.diagnostics(findings, failure)
    messages.actions(document.findings_with_fixes())
    for line, code in enumerate([*text.split("\n"), ""]):
        for column in (code.find("%") + 1, code.rfind("%") + 1, len(code) + 1):
            messages.hover(document.describe(messages.offset(Position(line, column))))


TARGETS = {
    it.__name__: it for it in (read_ops, check, read_type, read_table, launch, read_log, read_folder, edit)
}


def run(data: bytes) -> None:
    name, _, text = data.decode(errors="surrogateescape").partition("\n")
    if target := TARGETS.get(name):
        target(text)


def seeds():
    programs = [path.read_text() for top in ("samples", "tests") for path in (ROOT / top).rglob("*.mlir")]
    chunks = [chunk for text in programs for chunk in text.split("// -----\n")]
    yield from ((name, chunk) for chunk in chunks for name in ("read_ops", "check", "edit"))
    types = re.findall(r"(?:memref|affine_\w+|![\w.]+)<(?:[^<>]|->|>=|<[^<>]*>)*>", "".join(programs))
    yield from (("read_type", it) for it in dict.fromkeys(types))
    for table in (ROOT / "memlint/dialects/tables").rglob("*.toml"):
        if table.parent.name != "ods":
            yield from (
                ("read_table", part) for part in re.split(r"\n\n(?=\[|\w+ = \[)", table.read_text())[:8]
            )
    yield "launch", (ROOT / "samples/launch.toml").read_text()
    for old, new in pairwise(path.read_text() for path in sorted((ROOT / "samples").glob("*.mlir"))):
        header = "// -----// IR Dump After {} //----- //\n"
        yield "read_log", header.format("CSE (cse)") + new + header.format("Inliner (inline)") + old
        nested = re.sub(r"(?s).*?(?=func\.func)", "", old, count=1)
        yield (
            "read_log",
            header.format("CSE (cse)") + new + header.format("CSE (cse) ('func.func' operation)") + nested,
        )
        yield "read_folder", f"=== 0_input.mlir\n{new}=== 1_Stage/1_AfterCSEPass_f.mlir\n{old}"


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    name, _, text = data.partition(b"\n")
    return (name + b"\n" + mutate_text(text, max_size, seed))[:max_size]


def mutate_text(data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly moves whole lines and words, since random bytes seldom get past the parser."""
    chance = random.Random(seed)
    pieces = re.findall(chance.choice([rb".*\n", rb"[%^@]?[\w.]+|\W"]), data)
    if not pieces or chance.random() < 0.3:
        return atheris.Mutate(data, max_size)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(pieces))
        alike = chance.choice([piece for piece in pieces if piece[:1] == pieces[at][:1]])
        pieces[at] = chance.choice([b"", alike, alike, pieces[at] + chance.choice(pieces)])
    return b"".join(pieces)[:max_size]


if __name__ == "__main__":
    if not (corpus := Path(sys.argv[1])).exists():
        corpus.mkdir(parents=True)
        for number, seed in enumerate(seeds()):
            (corpus / str(number)).write_text("\n".join(seed))
    atheris.Setup(sys.argv, run, custom_mutator=mutate)
    atheris.Fuzz()
