"""What the grammars of types and of attributes are made of.

They read one level of brackets at a time. What is nested is parsed afterwards, on its own, so each spelling
is parsed once wherever it stands, and pyparsing's deep calls never pile up.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pyparsing as pp

from memlint.syntax.scanner import TOKEN, end_of_brackets, end_of_token
from memlint.syntax.tokens import is_unclosed, without_comments


class Lexeme(pp.Token):
    """Yields what `make` makes of its text, or nothing. A `pp.Regex` with an action is much slower."""

    def __init__(self, pattern: str, make: Callable[[str], object] | None = None) -> None:
        super().__init__()
        self.pattern, self.make = pattern, make

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, list[object]]:
        if not (found := _compiled(self.pattern).match(instring, loc)):
            raise pp.ParseException(instring, loc, self.pattern, self)
        return found.end(), [self.make(found[0])] if self.make else []


class Nested(pp.Token):
    """The tokens up to a comma or a closing bracket, to be read later. A pair of brackets counts as one."""

    def __init__(self, read: Callable[[list[str]], object], is_single: bool = False) -> None:
        super().__init__()
        self.read, self.is_single = read, is_single

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, list[object]]:
        tokens, limit = [], len(instring)
        while (found := TOKEN.match(instring, loc)) and found[2] not in (",", ")", "]", "}", ">"):
            start = found.start(2)
            loc = found.end() if found[3] is None else end_of_token(instring, found, limit)
            if instring[start:loc] in ("(", "[", "{"):
                loc = end_of_brackets(instring, start, limit, is_raw=True) or limit
            tokens.append(instring[start:loc])
            if self.is_single:
                break
        if not tokens or any(map(is_unclosed, tokens)):
            raise pp.ParseException(instring, loc, "a type or an attribute", self)
        return loc, [partial(self.read, tokens)]


def made(grammar: pp.ParserElement, make: Callable[..., object]) -> pp.ParserElement:
    """Yields one thing, which is made of the grammar's parts."""
    return grammar.copy().add_parse_action(lambda _, __, parts: [make(*map(_finished, parts))])


def listed(element: pp.ParserElement, brackets: str) -> pp.ParserElement:
    opener, closer = (Lexeme(re.escape(it)) for it in brackets)
    return pp.Group(opener + pp.Opt(element + pp.ZeroOrMore(Lexeme(",") + element)) + closer)


def parts_of(text: str, grammar: pp.ParserElement) -> Any:
    """What the grammar yields for all of the text, and each group in that, as a tuple. None if it fails."""
    try:
        return _finished(_whole(grammar).parse_string(without_comments(text)))
    except (pp.ParseBaseException, ValueError, RecursionError):
        return None


def _finished(part: object) -> object:
    if isinstance(part, pp.ParseResults):
        return tuple(map(_finished, part))
    return part() if isinstance(part, partial) else part


_compiled = cache(re.compile)
_whole = cache(lambda grammar: (grammar + pp.StringEnd()).parse_with_tabs())
token = Nested("".join, is_single=True)
