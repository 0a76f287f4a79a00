"""The grammar of a statement, written over shapes so that each shape is parsed once.

Parsing yields a layout: for each role, such as result or successor, the positions of the tokens that play it.
The generic form and the ops that memory safety hinges on are read strictly. Any other custom form is read as
a sequence of the idioms that all dialects share, which finds its values, blocks and types.
"""

import re
from functools import lru_cache
from itertools import accumulate, chain

import pyparsing as pp

from memlint.ir.statement import Role, TokenRoles
from memlint.syntax import tokens as kind

# Of brackets around values. The parser recurses on those.
MAX_NESTING = 32
END_OF_OPERATION = "the end of the operation"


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


class Tokens(Token):
    """As many such tokens as follow each other with commas between."""

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, list[object]]:
        last, marks = super().parseImpl(instring, loc)
        while instring.startswith(",", last) and instring[last + 1 : last + 2] in tuple(self.kinds):
            marks += [(self.role, last + 1)] if self.role else []
            last += 2
        return last, marks


class Arguments(pp.Token):
    """As many of `%name: type` as a comma follows. One by one, a model's weights would take long."""

    _RUN = re.compile(rf"(?:{kind.VALUE}:[{kind.WORD}{kind.ALIAS}],(?={kind.VALUE}))*")

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, list[object]]:
        starts = range(loc, self._RUN.match(instring, loc).end(), 4)  # type: ignore[union-attr]
        marks = [((Role.ARGUMENT, at), (Role.ARGUMENT_TYPE, at + 2)) for at in starts]
        return starts.stop, [*chain.from_iterable(marks)]


class Skip(Token):
    """One such token, if there is one. `pp.Opt` would raise an exception each time there is none."""

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, list[object]]:
        return loc + instring.startswith(self.kinds, loc), []


class Keyed(pp.MatchFirst):
    """Tries only the alternatives that the next token can begin, since each failure costs an exception."""

    def __init__(self, name: str, *alternatives: pp.ParserElement) -> None:
        super().__init__(alternatives)
        self.set_name(name)
        self.viable: dict[str, pp.ParserElement] = {}

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, object]:
        token = instring[loc : loc + 1]
        if token not in self.viable:
            viable = [it for it in self.exprs if _may_begin(it, token)] or self.exprs[:1]
            self.viable[token] = pp.MatchFirst(viable).set_name(self.name)
        return self.viable[token].parseImpl(instring, loc, do_actions)


def _may_begin(element: pp.ParserElement, token: str) -> bool:
    if isinstance(element, pp.And):
        return _may_begin(element.exprs[0], token)
    if isinstance(element, pp.MatchFirst):
        return any(_may_begin(it, token) for it in element.exprs)
    return not isinstance(element, Token) or isinstance(element, Skip) or token in element.kinds


def before(pattern: str, element: pp.ParserElement) -> pp.ParserElement:
    """Spares trying each of the element's alternatives where none of them can begin."""
    return pp.Regex(f"(?={pattern})") + element


def value(role: Role | None = None) -> Token:
    return Token(kind.VALUE, "a value", role)


def listed(item: pp.ParserElement) -> pp.ParserElement:
    return item + pp.ZeroOrMore(comma + item)


def in_parens(items: pp.ParserElement) -> pp.ParserElement:
    return left + pp.Opt(items) + right


def values(role: Role | None = None) -> pp.ParserElement:
    return Tokens(kind.VALUE, "a value", role)


def type_(role: Role | None = None, token: type[Token] = Token) -> pp.ParserElement:
    """A function type is represented by its opening parenthesis."""
    function_type = Token("(", role=role) + pp.Opt(listed(any_type)) + right + arrow + any_results
    plain = token(kind.WORD + kind.ALIAS, "a type", role)
    return (plain | function_type).set_name("a type")


def types(role: Role | None) -> pp.ParserElement:
    return listed(type_(role, Tokens))


def result_types(role: Role | None) -> pp.ParserElement:
    plain = Token(kind.WORD + kind.ALIAS, "a type", role)
    return (plain | in_parens(listed(type_(role, Tokens) + attributes))).set_name("a type")


left, right, comma, colon, equals = map(Token, "(),:=")
arrow = Token(kind.ARROW, "'->'")
opener = Token("{")
attributes = Skip(kind.ATTRIBUTES)
location = Skip(kind.LOCATION)
end = pp.StringEnd().set_name(END_OF_OPERATION)
symbol = Token(kind.SYMBOL, "a symbol")
signature_colon = Token(":", role=Role.SIGNATURE)

any_type, any_results = pp.Forward(), pp.Forward()
any_type <<= type_()
any_results <<= result_types(None)
returns = arrow + result_types(Role.RESULT_TYPE)
function_type = in_parens(types(Role.TYPE)) - returns

# Custom forms in general.
_ATOM = re.escape(
    kind.WORDS + kind.VALUE + kind.BLOCK + kind.SYMBOL + kind.QUOTED + kind.NUMBER
    + kind.ALIAS + kind.ATTRIBUTES + kind.LIST + kind.LOCATION + kind.OPERATOR
)  # fmt: skip
_BINDS = f"%{kind.LOCATION}?=|%{kind.AS}%"
atoms = pp.Regex(rf"(?:(?!{_BINDS})[{_ATOM}]|[,=](?![,=]|$)|:(?=[{kind.LIST}\[{kind.NUMBER}]))+")
separator = pp.Regex(r"[:>](?![:,]|$)")
bound = value(Role.ARGUMENT) + location + equals | value() + Token(kind.AS, role=Role.AS) + value(
    Role.ARGUMENT
)
bound_tuple = in_parens(values(Role.ARGUMENT)) + Token("=" + kind.IN)
inside = pp.Forward()
brackets = before(
    r"[([{]",
    pp.Regex(r"\([%,:w#0k]*\)(?![=n])|\[[%,0]*\]")  # The common cases of those below, in one step.
    | bound_tuple
    | left + inside + right
    | Token("[") + inside + Token("]")
    | opener + inside + Token("}"),
)
inside <<= pp.ZeroOrMore(before(r"[^])}]", atoms | brackets | separator | bound))
conversion = Token(kind.TO) + type_(Role.RESULT_TYPE) | arrow + types(Role.RESULT_TYPE) | returns
signature = signature_colon + (in_parens(types(Role.TYPE)) + returns | types(Role.TYPE) + pp.Opt(conversion))
bare_returns = arrow + listed(Token(kind.WORD + kind.ALIAS, role=Role.RESULT_TYPE)) | returns
last_types = signature + pp.Opt(pp.Regex(",$"))
idioms = pp.ZeroOrMore(before(r"[^{]|..", atoms | brackets | last_types | bare_returns | separator | bound))
# `inside` is only tried to find the place of the mistake in brackets that did not match.
unclosed = Token("([") + inside - Token(")]", "a closing bracket")
no_types = colon + location
custom_rest = idioms + (pp.Opt(pp.Opt(left + inside) + opener | no_types) + end | unclosed + end).set_name(
    "an operand or a type"
)

# The forms that are known.
argument = value(Role.ARGUMENT) - colon - type_(Role.ARGUMENT_TYPE) + attributes + location
parameter = argument | type_(Role.ARGUMENT_TYPE) + attributes + location | pp.Regex(r"\*{3}")
function = (
    Token(kind.FUNCTION, role=Role.NAME)
    + pp.Opt(pp.Word(kind.WORDS + kind.QUOTED + kind.ATTRIBUTES))
    + symbol
    + pp.Opt(in_parens(Arguments() + listed(parameter)))
    + custom_rest
)
one_type = attributes + signature_colon + type_(Role.TYPE) + location + end
sizes = in_parens(values()) + pp.Opt(Token(kind.LIST) | Token("[") + values() + Token("]"))
alloc = Token(kind.ALLOC, role=Role.NAME) - sizes + pp.Opt(pp.Word(kind.WORD + kind.NUMBER + "=")) + one_type
dealloc = Token(kind.DEALLOC, role=Role.NAME) - value() + one_type
freed = left - values() + colon + types(Role.TYPE) + right
guards = Token(kind.IF, "'if'") + in_parens(values(Role.CONDITION))
retained = Token(kind.RETAIN) - left + values(Role.RETAINED) + colon + listed(any_type) + right
dealloc_list = (
    Token(kind.DEALLOC_LIST, role=Role.NAME) - pp.Opt(freed - guards) + pp.Opt(retained)
    + attributes + location + end
)  # fmt: skip
whole_type = (function_type | Token(kind.ALIAS, role=Role.TYPE)).set_name("'('")
op_type = attributes + signature_colon + whole_type + location + end
call = Token(kind.CALL, role=Role.NAME) + symbol - in_parens(values()) + op_type
typed = (
    Token(kind.TYPED, role=Role.NAME) + pp.ZeroOrMore(atoms | brackets)
    + signature - attributes + location + end
)  # fmt: skip
generic = (
    Token(kind.QUOTED, role=Role.NAME) - in_parens(values())
    + pp.Opt(Token("[") - listed(Token(kind.BLOCK, "a block")) + Token("]") | Token(kind.LIST))
    + attributes + (left - opener + end | op_type).set_name("':' and the op's type")
)  # fmt: skip
plain_custom = Token(kind.WORD, role=Role.NAME) - custom_rest
custom = Token(kind.WORDS, "an operation", Role.NAME) - custom_rest

result = value(Role.RESULT) + pp.Opt(colon + Token(kind.NUMBER, "a count"))
forms = Keyed(
    "an operation", plain_custom, typed, generic, function, alloc, dealloc, call, dealloc_list, custom
)
assignment = listed(result) - equals + forms
label = (
    Token(kind.BLOCK, role=Role.LABEL)
    - pp.Opt(left - pp.Opt(Arguments() + listed(argument)) + right)
    + colon
    + end
)
alias = Token(kind.ALIAS, role=Role.ALIAS) - equals + pp.FollowedBy(pp.Regex(".")) + inside + end
after_region = Token("}") - pp.Opt(right | before(r"[^(]*\)", inside + right)) + custom_rest
statement = Keyed("an operation", after_region, label, alias, assignment, forms)


def too_deep(shape: str) -> int | None:
    """The position of the first bracket that is past the limit."""
    if sum(map(shape.count, "([{")) <= MAX_NESTING:
        return None
    depths = accumulate((token in "([{") - (token in ")]}") for token in shape)
    return next((at for at, depth in enumerate(depths) if depth > MAX_NESTING), None)


@lru_cache(maxsize=1 << 12)
def marks_of(shape: str, grammar: pp.ParserElement) -> list[tuple[Role, int]]:
    if (at := too_deep(shape)) is not None:
        raise ShapeError(at, f"brackets that nest at most {MAX_NESTING} deep")
    try:
        marks = grammar.parse_string(shape)
    except pp.ParseBaseException as error:
        raise ShapeError(error.loc, error.msg.removeprefix("Expected ")) from None
    return [mark for mark in marks if isinstance(mark, tuple)]


@lru_cache(maxsize=1 << 16)
def layout_of(shape: str) -> TokenRoles:
    return TokenRoles(shape, marks_of(shape, statement))
