"""Writes out the aliases in a type or an attribute."""

import re
from collections.abc import Mapping

from memlint.syntax.scanner import MAX_DEPTH, STRING

# Aliases that each use the one before twice grow exponentially. Past this, they stay as they are.
MAX_GROWTH = 1_000_000

# A name with a dot, or with a body, is a dialect's.
ALIAS_NAME = re.compile(r"[#!](?:[\w$]|-(?!>))++(?![.<])")
_ALIAS_OR_STRING = re.compile(f"{ALIAS_NAME.pattern}|{STRING}")


def expand(text: str, aliases: Mapping[str, str] | None) -> str:
    if not aliases:
        return text
    room = MAX_GROWTH

    def meaning(name: re.Match[str]) -> str:
        nonlocal room
        found = aliases.get(name[0], name[0])
        room -= len(found)
        return found if room > 0 else name[0]

    for _ in range(MAX_DEPTH):
        previous, text = text, _ALIAS_OR_STRING.sub(meaning, text)
        if text == previous:
            break
    return text
