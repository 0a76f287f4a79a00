"""An op table for the user to fill in. Until then it changes nothing."""

import re
from collections import Counter

from memlint.findings import Assumes, Outcome

_HEADING = """\
# Ops and functions of unknown effects. Under each name, keep and correct the lines that are true of it.
# Numbers are positions of operands or results, from 0. An entry with only a name stays unknown.
version = 1
"""
_CHOICES = """\
# reads = "all"
# writes = 0
# frees = 0
# keeps = 0
# aliases = 0
# allocates = 0
"""
# An entry says nothing of a function whose body is there.
_BODILESS = (Assumes.RESULT, Assumes.BORROWS, Assumes.RAW_POINTER)
_NEEDS_ESCAPE = re.compile(r'[^ -~]|["\\]')


def skeleton(outcome: Outcome) -> str:
    """The most frequent first. Functions are listed where something rests on what they do."""
    assumed = {(each.subject, each.place) for f in outcome.findings for each in f.assumptions if each.setting}
    obstacles = (gap.obstacle for gap in outcome.buffers.gaps if gap.obstacle and gap.reason in _BODILESS)
    assumed |= {(subject, place) for place, subject in obstacles if subject.startswith("@")}
    uses = outcome.unknown_ops | outcome.look_alikes | Counter(subject for subject, _ in assumed)
    ranked = sorted(uses.items(), key=lambda pair: (-pair[1], pair[0]))
    return _HEADING + "".join(_entry(subject, count) for subject, count in ranked)


def _entry(subject: str, count: int) -> str:
    kind = "function" if subject.startswith("@") else "op"
    name = subject.removeprefix("@").encode(errors="replace").decode()
    name = _NEEDS_ESCAPE.sub(lambda found: f"\\U{ord(found[0]):08x}", name)
    return f'\n[[{kind}]]  # uses: {count}\nname = "{name}"\n{_CHOICES}'
