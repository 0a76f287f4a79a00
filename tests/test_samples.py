from pathlib import Path

import pytest
from checking import check

SAMPLES = Path(__file__).parent.parent / "samples"
BUGS = {
    "aligned": ["invalid-free"],
    "bias": ["write-to-constant"],
    "border": ["uninitialized-read"],
    "bytes": ["out-of-bounds"],
    "clone": ["leak"],
    "handle": ["unfollowed-resource"],
    "loop": ["leak"],
    "null": ["null-dereference"],
    "pointer": ["use-after-free"],
    "race": ["data-race"],
    "realloc": ["leak", "double-free"],
    "removed_clone": ["use-after-free"],
    "retain": ["use-after-free"],
    "slice": ["out-of-bounds", "out-of-bounds"],
    "subscript": ["out-of-bounds"],
    "tile": ["out-of-bounds"],
}


def errors(path):
    return [finding.rule for finding in check(path.read_text()) if finding.level != "note"]


@pytest.mark.parametrize("bad", sorted(SAMPLES.glob("*.bad.mlir")), ids=lambda path: path.name)
def test_a_sample_shows_its_bug_and_its_twin_the_cure(bad):
    assert errors(bad) == BUGS[bad.name.removesuffix(".bad.mlir")]
    assert errors(bad.with_name(bad.name.replace(".bad", ".good"))) == []


def test_a_launch_shows_the_bug_of_a_kernel():
    def found(name):
        return [it.message for it in check((SAMPLES / name).read_text(), tables=[SAMPLES / "launch.toml"])]

    assert found("launch.bad.ttir") == ["tt.store writes element 1023 of 1000 in %numbers"]
    assert found("launch.good.ttir") == []
