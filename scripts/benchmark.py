"""Measures the installed `memlint`, and prints the tables of docs/performance.md.

    python scripts/benchmark.py --mlir-opt mlir-opt-22 --model llama.mlir --tree llvm-project/mlir/test

A model is bufferized IR that frees nothing. A table that needs a model or a tree is left out without one.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

from shapes import SHAPES

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
CHECK = ("memlint", "check", "--isolated", "--no-cache", "--jobs", "1")
CONCISE = (*CHECK, "--format", "concise")
DEALLOCATE = ("-buffer-deallocation-pipeline",)
CHECK_BOUNDS = (
    "-generate-runtime-verification",
    "-cse",
    "-canonicalize",
    "-int-range-optimizations",
    "-canonicalize",
)
LOWER = (
    "-expand-strided-metadata",
    "-lower-affine",
    "-convert-scf-to-cf",
    "-convert-math-to-llvm",
    "-convert-to-llvm",
    "-reconcile-unrealized-casts",
)
FEW, MANY = 1_000, 10_000
# Runs are repeated only while they have taken less than this many seconds in all.
PATIENCE = 3

Row = tuple[str, ...]


class Usage(NamedTuple):
    seconds: float
    wall_seconds: float
    megabytes: int


class Inputs(NamedTuple):
    opt: tuple[str, ...]
    models: list[Path]
    tree: Path | None


def measure(*command: object, runs: int = 5) -> Usage:
    """The run with the median CPU time, or the slower of the middle two."""
    usages: list[Usage] = []
    while len(usages) < runs and sum(usage.seconds for usage in usages) < PATIENCE:
        start = time.perf_counter()
        child = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1) and command[0] == "memlint":
            sys.exit(f"failed: {' '.join(map(str, command))}")
        usages.append(Usage(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss >> 10))
    return sorted(usages)[len(usages) // 2]


def seconds(*command: object, runs: int = 5) -> float:
    return measure(*command, runs=runs).seconds


def transform(inputs: Inputs, source: Path, flags: Sequence[str], name: str) -> Path:
    subprocess.run([*inputs.opt, source, *flags, "-o", name], check=True)
    return Path(name)


def ratio(name: str, first: float, second: float) -> Row:
    return name, f"{first:.2f} s", f"{second:.2f} s", f"{second / first:.1f}"


def described(path: Path) -> str:
    return f"{len(path.read_bytes().splitlines()):,} lines"


def against_mlir_opt(inputs: Inputs) -> Iterator[Row]:
    yield "Input", "memlint", "mlir-opt", "Ratio", "memlint's memory"

    def race(name: str, paths: list[Path], theirs: float) -> Row:
        ours = measure(*CONCISE, *paths)
        return *ratio(name, ours.seconds, theirs), f"{ours.megabytes} MB"

    def passes(path: Path, flags: Sequence[str]) -> float:
        return seconds(*inputs.opt, path, *flags, "-o", os.devnull)

    if models := inputs.models:
        managed = [transform(inputs, model, DEALLOCATE, f"managed{n}.mlir") for n, model in enumerate(models)]
        theirs = [passes(model, DEALLOCATE) for model in models]
        yield race(f"{models[0].name}, deallocated: {described(managed[0])}", managed[:1], theirs[0])
        if len(models) > 1:
            yield race(f"{len(models)} models in one call", managed, sum(theirs))
        loops = transform(inputs, managed[0], ["-convert-linalg-to-loops"], "loops.mlir")
        yield race(f"As loops: {described(loops)}", [loops], passes(loops, CHECK_BOUNDS))
        lowered = transform(inputs, loops, LOWER, "lowered.mlir")
        yield race(f"In the LLVM dialect: {described(lowered)}", [lowered], passes(loops, LOWER))
    if tree := inputs.tree:
        files = sorted(tree.rglob("*.mlir"))
        verify = (*inputs.opt, "-allow-unregistered-dialect", "-split-input-file", "-o", os.devnull)
        each = statistics.mean(seconds(*verify, file, runs=1) for file in files[::30])
        yield race(f"{len(files):,} files", [tree], each * len(files))


def commands(inputs: Inputs) -> Iterator[Row]:
    yield "Command", "Concise check", "This", "Ratio"
    for model in inputs.models[:1]:
        plain = seconds(*CONCISE, model)
        for name in ("full", "sarif", "json", "github", "gitlab"):
            yield ratio(f"`--format {name}`", plain, seconds(*CHECK, "--format", name, model))
        for flag in ("--write-baseline", "--baseline"):
            yield ratio(f"`{flag}`", plain, seconds(*CONCISE, flag, "baseline.json", model))
        yield ratio("`diff` with itself", plain, seconds("memlint", "diff", "--format=concise", model, model))
        yield ratio("`graph`, as DOT", plain, seconds("memlint", "graph", model))
        fixing = (seconds(*CONCISE, "--fix", shutil.copy(model, "fixed.mlir"), runs=1) for _ in range(3))
        yield ratio("`--fix`", plain, statistics.median(fixing))
        lowered = transform(inputs, model, ("-convert-linalg-to-loops", *LOWER), "leaking.mlir")
        plain = seconds(*CONCISE, lowered)
        yield ratio("`--format full`, in the LLVM dialect", plain, seconds(*CHECK, lowered))
        yield ratio("`--fix`, in the LLVM dialect", plain, seconds(*CONCISE, "--fix", lowered, runs=1))


def blame(inputs: Inputs) -> Iterator[Row]:
    yield "Log", "mlir-opt, printing it", "`memlint blame`", "Ratio", "memlint's memory"
    for model in inputs.models[:1]:
        # Each of these undoes the other, so that no dump is the same as the one before.
        flags = [*DEALLOCATE, *["-linalg-generalize-named-ops", "-linalg-specialize-generic-ops"] * 46]
        printing = ("-mlir-print-ir-after-all", "-mlir-print-ir-tree-dir=dumps", "-o", os.devnull)
        theirs = measure(*inputs.opt, model, *flags, *printing)
        ours = measure("memlint", "blame", "--isolated", "--format=concise", "dumps")
        name = f"{len([*Path('dumps').rglob('*.mlir')])} dumps of {model.name}"
        yield *ratio(name, theirs.seconds, ours.seconds), f"{ours.megabytes} MB"


def growth(_: Inputs) -> Iterator[Row]:
    yield "Shape, less start-up", f"{FEW:,} times", f"{MANY:,} times", "Ratio", "Memory"
    for name, shape in SHAPES.items():
        usages = []
        for count in (2, FEW, MANY):
            Path("shape.mlir").write_text(shape(count))
            usages.append(measure(*CONCISE, "shape.mlir"))
        start_up, few, many = (usage.seconds for usage in usages)
        yield *ratio(name, max(few - start_up, 0.01), many - start_up), f"{usages[-1].megabytes} MB"


def waiting(inputs: Inputs) -> Iterator[Row]:
    yield "Case", "Wall time"

    def row(name: str, *command: object, runs: int = 10) -> Row:
        return name, f"{measure(*command, runs=runs).wall_seconds:.2f} s"

    yield row("`memlint --version`", "memlint", "--version")
    for sample in ("realloc.bad.mlir", "loop.bad.mlir"):
        yield row(f"`memlint check samples/{sample}`", *CHECK, SAMPLES / sample)
    if inputs.tree:
        with_cache = ("memlint", "check", "--isolated", "--format=concise", "--cache-dir=cache", inputs.tree)
        yield row(f"The tree on {os.cpu_count()} cores", *with_cache, runs=1)
        yield row("The tree again, from the cache", *with_cache)
    text = "".join(SHAPES["branches"](10).partition("\n")[2].replace("@f", f"@f{n}") for n in range(24))
    text = "func.func private @coin() -> i1\n" + text
    delays = list(editor_delays(text))
    yield (
        f"An edit in an editor's {len(text.splitlines()):,} lines, median",
        f"{statistics.median(delays):.3f} s",
    )


def editor_delays(text: str) -> Iterator[float]:
    """From sending each changed text to getting its diagnostics. Each edit renames a value."""
    uri = Path("edited.mlir").absolute().as_uri()
    with subprocess.Popen(["memlint", "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(method: str, params: object, **more: object) -> None:
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()

        def receive() -> dict[str, Any]:
            headers = dict(line.split(b":") for line in iter(lambda: server.stdout.readline().strip(), b""))
            return json.loads(server.stdout.read(int(headers[b"Content-Length"])))

        def await_diagnostics() -> None:
            while receive().get("method") != "textDocument/publishDiagnostics":
                pass

        send("initialize", {"capabilities": {}}, id=1)
        receive()
        send("initialized", {})
        document = {"uri": uri, "languageId": "mlir", "version": 0, "text": text}
        send("textDocument/didOpen", {"textDocument": document})
        await_diagnostics()
        for version in range(1, 22):
            changes = [{"text": text.replace("%m0", f"%edit{version}", 2)}]
            start = time.perf_counter()
            send(
                "textDocument/didChange",
                {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes},
            )
            await_diagnostics()
            yield time.perf_counter() - start
        server.terminate()


TABLES = {table.__name__: table for table in (against_mlir_opt, commands, blame, growth, waiting)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mlir-opt", default="mlir-opt")
    parser.add_argument("--model", type=os.path.abspath, action="append", default=[])
    parser.add_argument("--tree", type=os.path.abspath)
    parser.add_argument("--only", choices=TABLES, action="append", help="print only this table")
    arguments = parser.parse_args()
    inputs = Inputs(
        (arguments.mlir_opt, "-mlir-disable-threading"),
        [*map(Path, arguments.model)],
        arguments.tree and Path(arguments.tree),
    )
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in arguments.only or TABLES:
            rows = TABLES[name](inputs)
            heading = next(rows)
            for index, row in enumerate(rows):
                if not index:
                    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
