"""Prints what each function of an MLIR file is lowered to: `python scripts/show_core.py FILE`."""

import sys
from pathlib import Path

from memlint.core.printer import printed
from memlint.dialects.tables import load_tables
from memlint.graphs.functions import Program
from memlint.lower.groups import build_flows
from memlint.syntax.parser import parse

if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text(encoding="utf-8-sig")
    for module in parse(text):
        program = Program(module, text, load_tables(()))
        for function, flow in build_flows(program, [it for it in program.functions if it.op]).items():
            print(printed(function.name, flow))
