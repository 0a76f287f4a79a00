"""The keys that say how an op is written: the types of its results, and the roles of its operands."""

from typing import NamedTuple

from memlint.dialects.keys import Readers


class Form(NamedTuple):
    pass


KEYS: Readers = {}
