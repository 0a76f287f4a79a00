"""What ops on integers and flags compute."""

from enum import StrEnum

from memlint.dialects.keys import Readers, read_choice


class Computes(StrEnum):
    CONSTANT = "constant"
    AND = "and"
    OR = "or"
    XOR = "xor"
    COMPARE = "compare"
    SELECT = "select"
    ADD = "add"
    SUBTRACT = "subtract"
    CAST = "cast"
    TRUNCATE = "truncate"
    POISON = "poison"


KEYS: Readers = {"computes": read_choice(Computes)}
