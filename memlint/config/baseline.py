"""A record of known findings, so that only new ones are reported.

The file is JSON with one sorted entry a line and no line numbers, so it changes only when the findings do.
An entry holds the op's text, not a hash of it: people can review it, and later releases can match it better.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from memlint.checking.fingerprints import unnamed, unnumbered
from memlint.config.paths import is_stream, relative_name
from memlint.errors import MemlintError, file_errors
from memlint.findings import Finding, Outcome

VERSION = 1


class Entry(NamedTuple):
    path: str
    function: str
    rule: str
    code: str


class Baseline(NamedTuple):
    # The folder that its paths start from.
    root: Path
    known: Counter[Entry]

    def hide(self, outcome: Outcome) -> None:
        """Each entry hides as many findings as it counts."""
        new = list(zip(_entries(outcome.findings, self.root), outcome.findings, strict=True))
        spare = self.known
        # Matching names first picks the right one when a new finding looks like an old one beside it.
        loosenings: list[Callable[[str], str]] = [str, unnamed]
        for loosen in loosenings:
            unused, spare = +spare, Counter()
            for entry, count in unused.items():
                spare[entry._replace(code=loosen(entry.code))] += count
            new = [pair for pair in new if not _take(spare, pair[0]._replace(code=loosen(pair[0].code)))]
        outcome.baselined += len(outcome.findings) - len(new)
        outcome.findings = [finding for _, finding in new]

    def text(self) -> str:
        entries = ({**entry._asdict(), "count": count} for entry, count in sorted(self.known.items()))
        lines = ",".join("\n    " + json.dumps(entry) for entry in entries)
        return f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'


def read_baseline(file: Path) -> Baseline:
    root = _root(file)
    with file_errors(file, "read the baseline"):
        data = file.read_bytes()
    known: Counter[Entry] = Counter()
    try:
        document = json.loads(data)
        if (version := document["version"]) != VERSION:
            raise MemlintError(
                f"{file}: baseline format {version} needs a newer memlint; this one reads {VERSION}"
            )
        for item in document["findings"]:
            known[Entry(*(str(item[key]) for key in Entry._fields))] += int(item["count"])
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise MemlintError(f"{file}: not a baseline ({cause}); make one with --write-baseline") from error
    return Baseline(root, known)


def record_baseline(file: Path, findings: Iterable[Finding]) -> Baseline:
    root = _root(file)
    return Baseline(root, Counter(_entries(findings, root)))


def _root(file: Path) -> Path:
    """A pipe, as in `--baseline <(git show main:baseline.json)`, lies in no folder of the project."""
    return Path.cwd() if is_stream(file) else file.resolve().parent


def _entries(findings: Iterable[Finding], root: Path) -> list[Entry]:
    name_of = cache(partial(relative_name, root=root))
    return [Entry(name_of(f.place.path), f.function, f.rule, unnumbered(f.place.excerpt)) for f in findings]


def _take(spare: Counter[Entry], entry: Entry) -> bool:
    spare[entry] -= 1
    return spare[entry] >= 0
