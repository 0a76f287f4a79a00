"""The grammar of affine maps and sets. Like that of statements, it runs once for each shape."""

import re
from functools import cache, lru_cache

import pyparsing as pp

from memlint.ir.affine import AffineMap, AffineSet, Binary, Constraint, Expression, Input, Operator
from memlint.ir.statement import Role
from memlint.syntax.grammar import ShapeError, Token, Tokens, listed, marks_of
from memlint.syntax.limits import MAX_OPERATORS

_TOKEN = re.compile(r"\w[\w$.]*+|[<>=]\s*+=|->|\S")
_NUMBER, _NAME, _SYMBOL, _ARROW, _TIMES, _COMPARES = "0", "d", "s", ">", "*", "="
_KINDS = {
    **dict.fromkeys(("floordiv", "ceildiv", "mod"), _TIMES),
    **dict.fromkeys((">=", "<=", "=="), _COMPARES),
    **{mark: mark for mark in "()[],:+-*%"},
    "->": _ARROW,
    "symbol": _SYMBOL,
}


@cache
def _grammar() -> pp.ParserElement:
    """It yields each result in postfix order."""

    def postfix(operator: pp.ParserElement, operand: pp.ParserElement) -> pp.ParserElement:
        return (operator + operand).set_parse_action(lambda marks: [*marks[1:], marks[0]])

    left, right = Token("("), Token(")")
    expression, factor = pp.Forward(), pp.Forward()
    factor <<= (
        Token(_NUMBER + _NAME + "%", role=Role.OPERAND)
        | Token(_SYMBOL) + left + Token("%", role=Role.OPERAND) + right
        | left + expression + right
        | postfix(Token("-", role=Role.SIGN), factor)
    )
    term = factor + pp.ZeroOrMore(postfix(Token(_TIMES, role=Role.OPERATOR), factor))
    expression <<= term + pp.ZeroOrMore(postfix(Token("+-", role=Role.OPERATOR), term))
    constraint = expression + postfix(Token(_COMPARES, role=Role.OPERATOR), expression)
    inputs = (
        left + pp.Opt(Tokens(_NAME, role=Role.DIMENSION)) + right
        + pp.Opt(Token("[") + pp.Opt(Tokens(_NAME, role=Role.SYMBOL)) + Token("]"))
    )  # fmt: skip
    results = Token(_ARROW) + left + pp.Opt(listed(expression)) + right
    constraints = Token(":", role=Role.SIGNATURE) + left + pp.Opt(listed(constraint)) + right
    return inputs + (results | constraints) + pp.StringEnd()


@lru_cache(maxsize=1 << 12)
def read_affine(text: str) -> AffineMap | AffineSet | None:
    """What stands between the angle brackets. Each `%`, as in an inline subscript, is one more dimension."""
    tokens = [token.replace(" ", "") for token in _TOKEN.findall(text)]
    shape = "".join([_KINDS.get(token) or (_NUMBER if token[0].isdigit() else _NAME) for token in tokens])
    # An inline subscript may have more than its statement showed, such as `mod`.
    if any(sum(map(expression.count, "+-*")) > MAX_OPERATORS for expression in shape.split(",")):
        return None
    try:
        return _build(tokens, marks_of(shape, _grammar()))
    except (ShapeError, KeyError, ValueError, RecursionError):
        return None


def _build(tokens: list[str], marks: list[tuple[Role, int]]) -> AffineMap | AffineSet:
    inputs: dict[str | int, Input] = {}
    symbols = 0
    is_set = False
    stack: list[Expression] = []
    constraints = []
    for role, at in marks:
        token = tokens[at]
        if role is Role.SIGNATURE:
            is_set = True
        elif role in (Role.DIMENSION, Role.SYMBOL):
            inputs[token] = Input(len(inputs))
            symbols += role is Role.SYMBOL
        elif token == "%":
            stack.append(inputs.setdefault(at, Input(len(inputs))))
        elif role is Role.OPERAND:
            stack.append(int(token, 16 if "x" in token else 10) if token[0].isdigit() else inputs[token])
        elif role is Role.SIGN:
            stack.append(_negated(stack.pop()))
        else:
            right, left = stack.pop(), stack.pop()
            if token == "<=":
                left, right = right, left
            if token[-1] == "=":
                constraints.append(Constraint(_difference(left, right), token == "=="))
            else:
                stack.append(
                    _difference(left, right) if token == "-" else Binary(Operator(token), left, right)
                )
    if is_set:
        return AffineSet(len(inputs) - symbols, symbols, tuple(constraints))
    return AffineMap(len(inputs) - symbols, symbols, tuple(stack))


def _negated(expression: Expression) -> Expression:
    return -expression if isinstance(expression, int) else Binary(Operator.MULTIPLY, expression, -1)


def _difference(left: Expression, right: Expression) -> Expression:
    return left if right == 0 else Binary(Operator.ADD, left, _negated(right))
