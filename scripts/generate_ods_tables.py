"""Regenerate memlint/dialects/tables/ods from an installed LLVM with Flang.

python scripts/generate_ods_tables.py /usr/lib/llvm-22
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from ods_forms import forms

from memlint.dialects.ods import OdsRecords, Record, write_table

TABLES = Path(__file__).parent.parent / "memlint/dialects/tables/ods"


def main(llvm: Path) -> None:
    tblgen, include = llvm / "bin/llvm-tblgen", llvm / "include"
    version = re.findall(r"version (\d+)", subprocess.check_output([tblgen, "--version"], text=True))[0]
    upstream = sorted([*include.glob("mlir/Dialect/**/*.td"), include / "mlir/IR/BuiltinOps.td"])
    # Flang calls ops pure that pass a pointer on, so only the forms of its ops are taken.
    flang = sorted(include.glob("flang/**/*FIROps.td"))
    effects: dict[str, Record] = {}
    results: dict[str, Record] = {}
    for path in [*flang, *upstream]:
        done = subprocess.run(
            [tblgen, "-dump-json", "-I", include, "-I", path.parent, path], capture_output=True
        )
        # A file that is only meant to be included by others does not compile alone.
        if done.returncode == 0:
            dump = OdsRecords(json.loads(done.stdout))
            effects.update(dump.ops() if path in upstream else ())
            results.update(forms(dump))
    dialects: dict[str, dict[str, Record]] = defaultdict(dict)
    for name in effects | results:
        dialects[name.partition(".")[0]][name] = effects.get(name, {}) | results.get(name, {})
    heading = f"Generated from LLVM {version}'s ODS by scripts/generate_ods_tables.py. Do not edit."
    for dialect, entries in dialects.items():
        (TABLES / f"{dialect}.toml").write_text(write_table(entries, heading))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
