"""Random revisions of a text add up to one, whose patch gives the same text."""

import random
import re

import pytest

from memlint.fixes.editing.text import Change, Revision
from memlint.run.patches import patch


def random_revision(chance, text):
    cuts = sorted(chance.choices(range(len(text) + 1), k=6))
    new = ("x", "y\n", "\nz", "")
    return Revision(text, (Change(*cuts[at : at + 2], chance.choice(new)) for at in (0, 2, 4)))


def patched(text, diff):
    old, new, done = text.splitlines(keepends=True), [], 0
    for line in diff.replace("\n\\ No newline at end of file", "\0").splitlines(keepends=True)[2:]:
        sign, content = line[0], line[1:].replace("\0\n", "")
        if sign == "@":
            first = int(re.search(r"\d+", line)[0]) - 1
            new, done = new + old[done:first], first
        if sign in " -":
            assert old[done] == content
            done += 1
        if sign in " +":
            new.append(content)
    return "".join(new + old[done:])


@pytest.mark.parametrize("seed", range(30))
def test_revisions_add_up_to_one_patch(seed):
    chance = random.Random(seed)
    first = random_revision(chance, "a\nb\na\nc\n" * 10)
    second = random_revision(chance, first.text)
    both = first.then(second)
    assert both.text == second.text
    assert patched(first.old, patch("a.mlir", both)) == second.text
