"""What identifies a finding after lines have moved and values have been renumbered."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from memlint.findings import Finding

COMMENT_OR_LOCATION = re.compile(r"//.*|\bloc\(.*")
# The printer's numbers: %12, %alloc_3, %arg0, ^bb2, #map1.
NUMBERING = re.compile(r"([%^#](?:[A-Za-z_$.][\w$.]*?)??)(?>(?:_?\d++)+)(?![\w$.])")
NAME = re.compile(r"([%^])[\w$.-]*")


@lru_cache(maxsize=4096)
def unnumbered(line: str) -> str:
    """A line of IR without comment, location, spacing and the numbers in its names."""
    return " ".join(NUMBERING.sub(r"\1", COMMENT_OR_LOCATION.sub("", line)).split())


@lru_cache(maxsize=4096)
def unnamed(code: str) -> str:
    """Without the names of values and blocks too, which a round trip through mlir-opt changes."""
    return NAME.sub(r"\1", code)


def fingerprints(findings: Iterable[Finding], name_of: Callable[[str], str]) -> Iterator[str]:
    """A distinct hash for each finding. Look-alikes within a function are told apart by their order."""
    seen: Counter[str] = Counter()
    for finding in findings:
        code = unnamed(unnumbered(finding.place.excerpt))
        identity = ascii((name_of(finding.place.path), finding.rule, finding.function, code))
        seen[identity] += 1
        yield hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
