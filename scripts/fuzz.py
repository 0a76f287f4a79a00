"""Fuzz the parser and the analysis with atheris. Any exception, hang or crash is a fault.

pip install atheris
mkdir -p build/corpus && cp samples/*.mlir tests/cases/*/*.mlir build/corpus
python scripts/fuzz.py build/corpus -max_total_time=1200 -max_len=3000 -timeout=10
"""

import random
import re
import sys

import atheris

with atheris.instrument_imports(include=["memlint"]):
    import memlint.analysis.diagnosis
    import memlint.analysis.summarize  # noqa: F401
    from memlint.checking.catalog import built_in_rules
    from memlint.checking.checker import Checker
    from memlint.dialects.tables import load_tables
    from memlint.syntax.source import Source

    CHECKER = Checker(tuple(built_in_rules().values()), load_tables())


def check(data: bytes) -> None:
    CHECKER.check(Source("fuzz.mlir", data.decode(errors="surrogateescape")))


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
