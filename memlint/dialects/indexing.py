"""The keys that say which elements of its operands an op touches."""

from typing import NamedTuple

from memlint.dialects.keys import Readers


class Indexing(NamedTuple):
    pass


KEYS: Readers = {}
