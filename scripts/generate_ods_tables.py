"""Regenerate memlint/dialects/tables/ods from an installed LLVM.

python scripts/generate_ods_tables.py /usr/lib/llvm-22
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from memlint.dialects.ods import Dump, Record, write_table

TABLES = Path(__file__).parent.parent / "memlint/dialects/tables/ods"


def main(llvm: Path) -> None:
    tblgen, include = llvm / "bin/llvm-tblgen", llvm / "include"
    version = re.findall(r"version (\d+)", subprocess.check_output([tblgen, "--version"], text=True))[0]
    dialects: dict[str, dict[str, Record]] = defaultdict(dict)
    for path in sorted([*include.glob("mlir/Dialect/**/*.td"), include / "mlir/IR/BuiltinOps.td"]):
        done = subprocess.run(
            [tblgen, "-dump-json", "-I", include, "-I", path.parent, path], capture_output=True
        )
        # A file that is only meant to be included by others does not compile alone.
        for name, entry in Dump(json.loads(done.stdout)).ops() if done.returncode == 0 else ():
            dialects[name.partition(".")[0]][name] = entry
    heading = f"Generated from LLVM {version}'s ODS by scripts/generate_ods_tables.py. Do not edit."
    for dialect, entries in dialects.items():
        (TABLES / f"{dialect}.toml").write_text(write_table(entries, heading))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
