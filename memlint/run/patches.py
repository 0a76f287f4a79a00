"""A revision as a unified diff."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import accumulate

from memlint.fixes.editing.text import Revision

_LINES = re.compile(r"[^\n]*\n|[^\n]+")


def patch(path: str, revision: Revision, prefix: str = "") -> str:
    """`prefix` stands before both texts, as a byte order mark does."""
    old, new = (_LINES.findall(text) for text in (revision.old, revision.text))
    matcher = _KnownMatches(list(_unchanged(revision, old, new)))
    old[0], new[0] = prefix + old[0], prefix + new[0]
    name = _quoted(path)
    lines = [f"--- {name}\n", f"+++ {name}\n"]
    for hunk in matcher.get_grouped_opcodes():
        (_, first, _, new_first, _), (_, _, last, _, new_last) = hunk[0], hunk[-1]
        lines.append(f"@@ -{first + 1},{last - first} +{new_first + 1},{new_last - new_first} @@\n")
        for kind, start, end, new_start, new_end in hunk:
            lines += ((" " if kind == "equal" else "-") + line for line in old[start:end])
            lines += ("+" + line for line in new[new_start:new_end] if kind != "equal")
    return "".join(line if line[-1] == "\n" else line + "\n\\ No newline at end of file\n" for line in lines)


def _quoted(path: str) -> str:
    """As `patch` and git read a name with odd characters."""
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda odd: f"\\{ord(odd[0]):03o}", path)
    return f'"{escaped}"' if escaped != path or " " in path else path


def _unchanged(revision: Revision, old: list[str], new: list[str]) -> Iterator[Match]:
    numbers = {start: number for number, start in enumerate(accumulate(map(len, new[:-1]), initial=0))}
    run = Match(0, 0, 0)
    for number, start in enumerate(accumulate(map(len, old[:-1]), initial=0)):
        now = numbers.get(revision.moved(start), -1)
        if revision.keeps(start) and now >= run.b + run.size and new[now] == old[number]:
            if (number, now) == (run.a + run.size, run.b + run.size):
                run = run._replace(size=run.size + 1)
            else:
                yield run
                run = Match(number, now, 1)
    yield from (run, Match(len(old), len(new), 0))


class _KnownMatches(SequenceMatcher[str]):
    """Searching for the matches takes quadratic time on IR, whose lines repeat."""

    def __init__(self, matches: list[Match]) -> None:
        super().__init__()
        self._matches = matches

    def get_matching_blocks(self) -> list[Match]:
        return self._matches
