"""Measure the installed `memlint` beside mlir-opt, in CPU seconds with start-up. Prints Markdown tables.

    python scripts/benchmark.py --mlir-opt mlir-opt-22 --model llama.mlir --tree llvm-project/mlir/test

A model is bufferized IR that frees nothing. Without models or a tree, only growth is measured.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

M = "memref<8xf32>"
CHECK = ("memlint", "check", "--isolated", "--no-cache", "--jobs", "1")
CONCISE = (*CHECK, "--format", "concise")

# Each gives the text of repetition i.
SHAPES: dict[str, Callable[[int], str]] = {
    "buffers": lambda i: f"%a{i} = memref.alloc() : {M}\nmemref.dealloc %a{i} : {M}",
    "branches": lambda i: (
        f"%p{i} = func.call @coin() : () -> i1\n%m{i} = scf.if %p{i} -> {M} {{\n%a = memref.alloc() : {M}\n"
        f"scf.yield %a : {M}\n}} else {{\nscf.yield %in : {M}\n}}\n"
        f"bufferization.dealloc (%m{i} : {M}) if (%p{i})"
    ),
    "loops": lambda i: (
        f"%a{i} = memref.alloc() : {M}\n%r{i} = affine.for %i = 0 to %n iter_args(%old = %a{i}) -> {M} {{\n"
        f"%new = memref.alloc() : {M}\nmemref.dealloc %old : {M}\naffine.yield %new : {M}\n}}\n"
        f"memref.dealloc %r{i} : {M}"
    ),
    "findings": lambda i: (
        f"%p{i} = func.call @coin() : () -> i1\n%a{i} = memref.alloc() : {M}\n"
        f"bufferization.dealloc (%a{i} : {M}) if (%p{i})\nmemref.copy %a{i}, %in : {M} to {M}"
    ),
}


def seconds(*command: object, runs: int = 3) -> float:
    """The least of a few runs."""
    times = []
    for _ in range(runs):
        child = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if command[0] == "memlint" and os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed: {' '.join(map(str, command))}")
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(name: str, first: float, second: float) -> None:
    print(f"| {name} | {first:.2f} s | {second:.2f} s | {second / first:.1f} |", flush=True)


def against_mlir_opt(opt: list[str], models: list[Path], tree: Path | None, scratch: Path) -> None:
    heading("Input", "memlint", "mlir-opt", "Ratio")
    managed = [scratch / model.name for model in models]
    theirs = [
        seconds(*opt, "-buffer-deallocation-pipeline", model, "-o", output)
        for model, output in zip(models, managed, strict=True)
    ]
    if models:
        row(models[0].name, seconds(*CONCISE, managed[0]), theirs[0])
    if len(models) > 1:
        row(f"{len(models)} models in one call", seconds(*CONCISE, *managed), sum(theirs))
    if tree:
        files = sorted(tree.rglob("*.mlir"))
        verify = (*opt, "-allow-unregistered-dialect", "-split-input-file", "-o", os.devnull)
        each = [seconds(*verify, file, runs=1) for file in files[::30]]
        row(f"{len(files):,} files", seconds(*CONCISE, tree), sum(each) / len(each) * len(files))


def interfaces(model: Path, scratch: Path) -> None:
    heading("Command", "Concise check", "This", "Ratio")
    plain, baseline = seconds(*CONCISE, model), scratch / "baseline.json"
    for name in ("full", "sarif", "json", "github", "gitlab"):
        row(f"`--format {name}`", plain, seconds(*CHECK, "--format", name, model))
    row("`--write-baseline`", plain, seconds(*CONCISE, "--write-baseline", baseline, model))
    row("`--baseline`", plain, seconds(*CONCISE, "--baseline", baseline, model))
    row("`diff` with itself", plain, seconds("memlint", "diff", "--format", "concise", model, model))
    row("`graph`, as DOT", plain, seconds("memlint", "graph", model, "-o", scratch / "graph.dot"))
    row("`--fix`", plain, seconds(*CONCISE, "--fix", shutil.copy(model, scratch / "fixed.mlir"), runs=1))


def growth(scratch: Path) -> None:
    heading("Shape, less start-up", "1,000 times", "10,000 times", "Ratio")
    for name, shape in SHAPES.items():
        times = []
        for count in (1, 1000, 10_000):
            body = "\n".join(map(shape, range(count)))
            path = scratch / f"{name}.mlir"
            path.write_text(f"func.func @f(%n: index, %in: {M}) {{\n{body}\nreturn\n}}\n")
            times.append(seconds(*CONCISE, path))
        row(name, max(times[1] - times[0], 0.01), times[2] - times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mlir-opt", default="mlir-opt")
    parser.add_argument("--model", type=Path, action="append", default=[])
    parser.add_argument("--tree", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if arguments.model or arguments.tree:
            opt = [arguments.mlir_opt, "-mlir-disable-threading"]
            against_mlir_opt(opt, arguments.model, arguments.tree, scratch)
        if arguments.model:
            interfaces(arguments.model[0], scratch)
        growth(scratch)


if __name__ == "__main__":
    main()
