"""Fuzz the parsers and the analysis with atheris. Any exception, hang or crash is a fault.

pip install atheris
mkdir -p build/corpus && cp samples/*.mlir tests/cases/*/*.mlir tests/syntax/*.mlir build/corpus
cp memlint/dialects/tables/*.toml memlint/dialects/tables/forms/*.toml build/corpus
python scripts/fuzz.py build/corpus -max_total_time=1800 -max_len=3000 -timeout=10 -rss_limit_mb=1500

An input with `[[` at the start of a line is read as an op table.
"""

import random
import re
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["memlint"]):
    import memlint.analysis.diagnosis
    import memlint.analysis.summarize  # noqa: F401
    from memlint.checking.catalog import built_in_rules
    from memlint.checking.checker import Checker
    from memlint.dialects import spelling, subscripts
    from memlint.dialects.schema import parse_table
    from memlint.dialects.tables import Tables, load_tables
    from memlint.errors import MemlintError
    from memlint.graphs.functions import Program
    from memlint.ir import walk
    from memlint.syntax.parser import parse
    from memlint.syntax.source import Source

    RULES = tuple(built_in_rules().values())

# Each must take any op, whatever its name.
READERS = (
    *(spelling.literal, spelling.predicate, spelling.symbol, spelling.is_private, spelling.global_type),
    *(spelling.function_type, spelling.element_type, spelling.positions, spelling.successor_operands),
    *(spelling.inputs_and_outputs, spelling.launch_dimensions, spelling.dealloc_lists, spelling.switch_cases),
    *(subscripts.applied_map, subscripts.condition, subscripts.permutation, subscripts.element_indices),
    *(subscripts.basis, subscripts.reassociation, subscripts.loop_ranges, subscripts.component_path),
    *(spelling.successor_tags, spelling.literal_type, spelling.text_of),
    lambda op: subscripts.subscripts(op, 0),
    lambda op: subscripts.mixed_lists(op, "static_offsets", "static_sizes", "static_strides"),
)
SAMPLE = Path(__file__).parent.parent / "samples/loop.bad.mlir"


def check(data: bytes) -> None:
    text, tables = data.decode(errors="surrogateescape"), load_tables()
    if b"\n[[" in data:
        with suppress(MemlintError):
            tables = Tables([parse_table(data, Path("fuzz.toml"))])
        text = SAMPLE.read_text()
    for module in parse(text):
        program = Program(module, text, tables)
        for op in walk([module.body]):
            for read in READERS:
                read(op)
            for value in (*op.operands, *op.results):
                program.type_of(value)
    # The analysis is ten times slower than the parsers.
    if len(data) % 4 == 0:
        Checker(RULES, tables).check(Source("fuzz.mlir", text))


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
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
    atheris.Setup(sys.argv, check, custom_mutator=mutate)
    atheris.Fuzz()
