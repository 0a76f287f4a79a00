"""What RUN lines say about a test: that it is never executed, is deallocated first, or may run as written."""

import pytest

from memlint.syntax.lit import LitFile

NEVER = [
    "RUN: my-opt %s -async-runtime-ref-counting 2>&1 | FileCheck %s",
    "RUN: not --crash env A=1 %my_opt %s -pipeline='a|b; c' > %t && diff %t %S/expected",
    "RUN: mlir-opt-22 %s \\\nRUN: | mlir-translate -mlir-to-llvmir | llc -o %t.s",
    "DEFINE: %{check} = FileCheck %s\nRUN: %if asserts %{ my-opt %s | %{check} %} %else %{ true %}",
    "DEFINE: %{run} = my-runner\nRUN: out=$(dirname %s)/x; my-opt %s -o $out",
]
DEALLOCATED = [
    "RUN: my-opt %s -buffer-deallocation-pipeline | my-opt -lower | timeout 5 my-runner",
    "RUN: my-opt %s -pass-pipeline='builtin.module(ownership-based-buffer-deallocation)' -o %t\nRUN: %run %t",
    "RUN: my-opt %s -buffer-deallocation > %t.0\nRUN: %host_cc %t.0 -o %t.exe\nRUN: %t.exe",
    "RUN: my-run %s --insert-deallocs",
]
AS_WRITTEN = [
    "no RUN line at all",
    "RUN: my-opt %s | %some_substitution",
    "RUN: my-opt %s -o %t\nRUN: wrapper --flag my-opt %t",
    "RUN: clang %t.ll -o %t-opt && %t-opt",
    "RUN: toyc-ch6 %s -emit=jit",
    "RUN: echo $(my-runner %s)",
    "RUN: %if fast %{ my-opt %s %} %else %{ my-runner %s %}",
    "DEFINE: %{tool} = my-opt\nRUN: %{tool} %s\nREDEFINE: %{tool} = my-runner\nRUN: %{tool} %s",
    "RUN: my-opt %s -buffer-deallocation-simplification | my-runner",
    "RUN: my-opt %s -lower='enable-buffer-deallocation=false' | my-runner",
    "RUN: my-opt %s --no-buffer-deallocation | my-runner",
    "RUN: my-opt %s -buffer-deallocation | FileCheck %s\nRUN: my-opt %s | my-runner",
    "RUN: my-opt %s -buffer-deallocation -o %t\nRUN: my-opt %s -o %t\nRUN: my-runner %t",
    "RUN: my-runner %S/buffer-deallocation.mlir",
    "DEFINE: %{a} = %{a} %{a} %{a} %{a} %{a} %{a} %{a} %{a} %{a} %{a}\nRUN: %{a}",
]


def lit(lines):
    return LitFile("".join(f"// {line}\n" for line in lines.splitlines()))


@pytest.mark.parametrize("lines", NEVER + DEALLOCATED + AS_WRITTEN)
def test_verdict(lines):
    assert lit(lines).is_never_executed == (lines in NEVER)
    assert lit(lines).is_deallocated_first == (lines in DEALLOCATED)


def test_entry_points():
    lines = (
        "DEFINE: %{entry} = first\nRUN: my-runner -e %{entry}\nRUN: lli --entry-function=second | grep -e x"
    )
    assert lit(lines).entry_points == {"@first", "@second"}
