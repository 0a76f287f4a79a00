"""The grammar of a statement, written over shapes so that each shape is parsed once.

Parsing yields a layout: for each role, such as result or successor, the positions of the tokens that play it.
The generic form and the ops that memory safety hinges on are read strictly. Any other custom form is read as
a sequence of the idioms that all dialects share, which finds its values, blocks and types.
"""

import re
from collections import defaultdict
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate

import pyparsing as pp

from memlint.syntax import tokens as kind


class Role(Enum):
    ALIAS = auto()
    LABEL = auto()
    NAME = auto()
    RESULT = auto()
    RESULT_COUNT = auto()
    ARGUMENT = auto()  # of a block, a function, or the region that the statement opens
    ARGUMENT_TYPE = auto()
    CONDITION = auto()
    RETAINED = auto()
    SIGNATURE = auto()  # the colon before the op's types
    TYPE = auto()  # before `->` or `to`
    RESULT_TYPE = auto()
    KEY = auto()  # of an attribute

    __hash__ = object.__hash__


# Of brackets around values. The parser recurses on those.
MAX_NESTING = 32
END_OF_OPERATION = "the end of the operation"

Layout = dict[Role, list[int]]


class ShapeError(Exception):
    def __init__(self, position: int, expected: str) -> None:
        self.position = position
        self.expected = expected


class Token(pp.Token):
    """One token of the given kinds. With a role, it yields that role and its own position."""

    def __init__(self, kinds: str, name: str = "", role: Role | None = None) -> None:
        super().__init__()
        self.kinds = kinds
        self.role = role
        self.set_name(name or f"'{kinds}'")
        self.mayIndexError = True
        self.skipWhitespace = self.callPreparse = False

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, list[object]]:
        if instring[loc] not in self.kinds:
            raise pp.ParseException(instring, loc, self.errmsg, self)
        return loc + 1, [(self.role, loc)] if self.role else []


def value(role: Role | None = None) -> Token:
    return Token(kind.VALUE, "a value", role)


def listed(item: pp.ParserElement) -> pp.ParserElement:
    return item + pp.ZeroOrMore(comma + item)


def parenthesized(item: pp.ParserElement) -> pp.ParserElement:
    return left + pp.Opt(listed(item)) + right


def type_(role: Role | None = None) -> pp.ParserElement:
    """A function type is represented by its opening parenthesis."""
    function_type = Token("(", role=role) + pp.Opt(listed(any_type)) + right + arrow + any_results
    plain = Token(kind.WORD + kind.ALIAS, "a type", role)
    return (plain | function_type).set_name("a type")


def result_types(role: Role | None) -> pp.ParserElement:
    plain = Token(kind.WORD + kind.ALIAS, "a type", role)
    return (plain | parenthesized(type_(role) + attributes)).set_name("a type")


left, right, comma, colon, equals = map(Token, "(),:=")
arrow = Token(kind.ARROW, "'->'")
opener = Token("{")
attributes = pp.Opt(Token(kind.ATTRIBUTES))
location = pp.Opt(Token(kind.LOCATION))
end = pp.StringEnd().set_name(END_OF_OPERATION)
symbol = Token(kind.SYMBOL, "a symbol")
signature_colon = Token(":", role=Role.SIGNATURE)

any_type, any_results = pp.Forward(), pp.Forward()
any_type <<= type_()
any_results <<= result_types(None)
returns = arrow + result_types(Role.RESULT_TYPE)
function_type = parenthesized(type_(Role.TYPE)) - returns

# Custom forms in general.
_ATOM = re.escape(
    kind.WORDS + kind.VALUE + kind.BLOCK + kind.SYMBOL + kind.QUOTED + kind.NUMBER
    + kind.ALIAS + kind.ATTRIBUTES + kind.LIST + kind.LOCATION + kind.OPERATOR
)  # fmt: skip
_BINDS = f"%{kind.LOCATION}?=|%{kind.AS}%"
atoms = pp.Regex(rf"(?:(?!{_BINDS})[{_ATOM}]|[,=](?![,=]|$)|:(?=[{kind.LIST}\[{kind.NUMBER}]))+")
separator = pp.Regex(r"[:>](?![:,]|$)")
bound = value(Role.ARGUMENT) + location + equals | value() + Token(kind.AS) + value(Role.ARGUMENT)
bound_tuple = parenthesized(value(Role.ARGUMENT)) + Token("=" + kind.IN)
inside = pp.Forward()
brackets = (
    pp.Regex(r"\([%,:w#0k]*\)(?![=n])|\[[%,0]*\]")  # The common cases of those below, in one step.
    | bound_tuple
    | left + inside + right
    | Token("[") + inside + Token("]")
    | opener + inside + Token("}")
)
inside <<= pp.ZeroOrMore(atoms | brackets | separator | bound)
conversion = Token(kind.TO) + type_(Role.RESULT_TYPE) | arrow + listed(type_(Role.RESULT_TYPE)) | returns
signature = signature_colon + (
    parenthesized(type_(Role.TYPE)) + returns | listed(type_(Role.TYPE)) + pp.Opt(conversion)
)
bare_returns = arrow + listed(Token(kind.WORD + kind.ALIAS, role=Role.RESULT_TYPE)) | returns
idioms = pp.ZeroOrMore(atoms | brackets | signature | bare_returns | separator | bound)
# `inside` is only tried to find the place of the mistake in brackets that did not match.
unclosed = Token("([") + inside - Token(")]", "a closing bracket")
custom_rest = idioms + (pp.Opt(pp.Opt(left) + opener) + end | unclosed + end).set_name("an operand or a type")

# The forms that are known.
argument = value(Role.ARGUMENT) - colon - type_(Role.ARGUMENT_TYPE) + attributes + location
parameter = argument | type_(Role.ARGUMENT_TYPE) + attributes + location | pp.Regex(r"\*{3}")
function = (
    Token(kind.FUNCTION, role=Role.NAME)
    + pp.Opt(pp.Word(kind.WORDS + kind.QUOTED + kind.ATTRIBUTES))
    + symbol
    + pp.Opt(parenthesized(parameter))
    + custom_rest
)
one_type = attributes + signature_colon + type_(Role.TYPE) + location + end
sizes = parenthesized(value()) + pp.Opt(Token(kind.LIST) | Token("[") + listed(value()) + Token("]"))
alloc = Token(kind.ALLOC, role=Role.NAME) - sizes + pp.Opt(pp.Word(kind.WORD + kind.NUMBER + "=")) + one_type
dealloc = Token(kind.DEALLOC, role=Role.NAME) - value() + one_type
freed = left - listed(value()) + colon + listed(type_(Role.TYPE)) + right
guards = Token(kind.IF, "'if'") + parenthesized(value(Role.CONDITION))
retained = Token(kind.RETAIN) - left + listed(value(Role.RETAINED)) + colon + listed(any_type) + right
dealloc_list = (
    Token(kind.DEALLOC_LIST, role=Role.NAME) - pp.Opt(freed - guards) + pp.Opt(retained)
    + attributes + location + end
)  # fmt: skip
call = (
    Token(kind.CALL, role=Role.NAME) + symbol - parenthesized(value())
    + attributes + signature_colon + function_type + location + end
)  # fmt: skip
typed = (
    Token(kind.TYPED, role=Role.NAME) + pp.ZeroOrMore(atoms | brackets) + signature - location + end
)  # fmt: skip
generic_types = attributes + signature_colon + function_type + location + end
generic = (
    Token(kind.QUOTED, role=Role.NAME) - parenthesized(value())
    + pp.Opt(Token("[") - listed(Token(kind.BLOCK, "a block")) + Token("]") | Token(kind.LIST))
    + attributes + (left - opener + end | generic_types).set_name("':' and the op's type")
)  # fmt: skip
custom = Token(kind.WORDS, "an operation", Role.NAME) - custom_rest

result = value(Role.RESULT) + pp.Opt(colon + Token(kind.NUMBER, "a count", Role.RESULT_COUNT))
forms = (generic | typed | alloc | dealloc | call | function | dealloc_list | custom).set_name("an operation")
operation = listed(result) - equals + forms | forms
label = Token(kind.BLOCK, role=Role.LABEL) - pp.Opt(left - pp.Opt(listed(argument)) + right) + colon + end
alias = Token(kind.ALIAS, role=Role.ALIAS) - equals + pp.FollowedBy(pp.Regex(".")) + inside + end
after_region = Token("}") - pp.Opt(right) + custom_rest
statement = (operation | after_region | label | alias).set_name("an operation")

_ENTRY_VALUE = pp.ZeroOrMore(pp.Regex(r"[^][(){},]+") | brackets)
dictionary = pp.Opt(listed(Token(kind.WORDS + kind.QUOTED, role=Role.KEY) + _ENTRY_VALUE)) + end


@lru_cache(maxsize=1 << 16)
def layout_of(shape: str, grammar: pp.ParserElement = statement) -> Layout:
    depths = (
        accumulate((token in "([{") - (token in ")]}") for token in shape) if len(shape) > MAX_NESTING else ()
    )
    if (too_deep := next((at for at, depth in enumerate(depths) if depth > MAX_NESTING), None)) is not None:
        raise ShapeError(too_deep, "brackets that are nested less deeply")
    try:
        marks = grammar.parse_string(shape)
    except pp.ParseBaseException as error:
        raise ShapeError(error.loc, error.msg.removeprefix("Expected ")) from None
    layout: Layout = defaultdict(list)
    for mark in marks:
        if isinstance(mark, tuple):
            layout[mark[0]].append(mark[1])
    return layout
