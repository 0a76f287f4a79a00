"""Reads the details of ops that their custom and generic forms, and different releases, spell differently."""

import re
from functools import lru_cache
from typing import NamedTuple

from memlint.ir import Module, Operation, Value
from memlint.syntax.grammar import Role
from memlint.syntax.statement import split_function_type, symbol_name

_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_SCALAR_TYPE = re.compile(r"index$|[su]?i\d+$|(b|t)?f\d\w*$|(vector|complex)\s*<")


@lru_cache(maxsize=1024)
def is_scalar(type_: str) -> bool:
    return bool(_SCALAR_TYPE.match(type_))


def is_memref(type_: str) -> bool:
    return type_.removeprefix("!async.value<").startswith("memref")


def integer(token: str) -> int | None:
    if re.fullmatch(r"-?\d{1,40}|-?0x[0-9a-fA-F]{1,32}", token):
        return int(token, 16 if "x" in token else 10)
    return {"true": 1, "false": 0}.get(token)


def integers(tokens: list[str] | None) -> list[int]:
    """The elements of `array<i32: 1, 2>`, `dense<[1, 2]> : vector<2xi32>` or `[1, 2]`."""
    elements = re.sub(r'^array<\w+|".*"', "", tokens[0]) if tokens else ""
    return [int(number) for number in re.findall(r"-?\d{1,40}", elements)]


def constant(op: Operation) -> int | None:
    tokens = op.attribute("value") or [word for word in op.head.words if word[0] not in "({"]
    return integer(tokens[0]) if tokens else None


def predicate(op: Operation) -> str | None:
    for token in op.attribute("predicate") or op.attribute("pred") or op.head.words[:1]:
        if token.isdecimal():
            return dict(enumerate(_PREDICATES)).get(integer(token) or 0)
        return next((word for word in re.findall(r"\w+", token) if word in _PREDICATES), None)
    return None


def symbol(op: Operation) -> str:
    """The symbol that a function defines, or that a call or a global's use refers to."""
    if op.head.symbols:
        return op.head.symbols[0]
    named = op.attribute("sym_name") or op.attribute("callee") or op.attribute("name")
    return symbol_name(named[0]) if named else ""


def is_private(function: Operation) -> bool:
    return any(
        word.strip('"') == "private"
        for word in function.attribute("sym_visibility") or function.head.words[:1]
    )


def function_results(function: Operation) -> list[str]:
    if function.head.generic:
        return split_function_type(function.attribute("function_type") or function.attribute("type") or [])[1]
    return function.head.types[1]


def segments(op: Operation) -> list[int]:
    return integers(op.attribute("operandSegmentSizes") or op.attribute("operand_segment_sizes"))


class DeallocLists(NamedTuple):
    memrefs: list[Value]
    conditions: list[Value]
    retained: list[Value]


def dealloc_lists(op: Operation) -> DeallocLists:
    if not op.head.generic:
        conditions, retained = (len(op.head.layout.get(role, ())) for role in (Role.CONDITION, Role.RETAINED))
        memrefs = len(op.operands) - conditions - retained
    elif len(sizes := segments(op)) == 3:
        memrefs, conditions, _ = sizes
    else:
        conditions = op.types[0].count("i1")
        memrefs = op.types[0].index("i1") if conditions else 0
    split = memrefs + conditions
    return DeallocLists(op.operands[:memrefs], op.operands[memrefs:split], op.operands[split:])


def switch_cases(op: Operation) -> list[int | None]:
    """The case of each successor or region, in their order, with None for the default."""
    if op.head.generic:
        return [None, *integers(op.attribute("case_values") or op.attribute("cases"))]
    if op.regions:
        openers = [region.opener.tokens for region in op.regions if region.opener]
        return [integer(tokens[-2]) for tokens in openers]
    tokens = op.head.tokens
    return [integer(tokens[at - 2]) for at, token in enumerate(tokens) if token[0] == "^"]


class Formula(NamedTuple):
    """A bound that is neither a number nor a value. Equal formulas have equal results."""

    text: str
    operands: tuple[Value, ...]


Bound = int | Value | Formula


class Range(NamedTuple):
    lower: Bound
    upper: Bound
    step: Bound


def for_range(op: Operation) -> list[Range]:
    return [Range(*op.operands[:3])] if len(op.operands) >= 3 else []


def affine_for_range(op: Operation, module: Module) -> list[Range]:
    if op.head.generic:
        operands = list(op.operands)
        lower = _map_results(op.attribute("lowerBoundMap") or op.attribute("lower_bound"), operands, module)
        upper = _map_results(op.attribute("upperBoundMap") or op.attribute("upper_bound"), operands, module)
        step = integer((op.attribute("step") or ["1"])[0]) or 1
        return [Range(_one(lower), _one(upper), step)] if lower and upper else []
    clauses: dict[str, list[str | Value]] = {}
    clause: list[str | Value] = []
    for item in _with_operands(op):
        if (
            isinstance(item, str)
            and item not in clauses
            and item in ("=", "to", "step", "iter_args", "{", "->")
        ):
            clause = clauses[item] = []
        else:
            clause.append(item)
    if not (clauses.get("=") and clauses.get("to")):
        return []
    return [Range(*(_bound(clauses.get(key) or ["1"], module) for key in ("=", "to", "step")))]


def parallel_ranges(op: Operation, module: Module) -> list[Range]:
    lower, upper, steps = _generic_parallel(op, module) if op.head.generic else _custom_parallel(op, module)
    ones: list[Bound] = [1] * len(upper)
    zeros: list[Bound] = [0] * len(upper)
    return [Range(*bounds) for bounds in zip(lower or zeros, upper, steps or ones, strict=False)]


def _custom_parallel(op: Operation, module: Module) -> tuple[list[Bound], list[Bound], list[Bound]]:
    """The tuples after `=`, `to` or `in`, and `step`."""
    tuples: dict[str | Value, list[list[str | Value]]] = {}
    keyword: str | Value = ""
    depth = 0
    for item in _with_operands(op):
        depth += (item == "(") - (item == ")")
        if depth == 0:
            keyword = "to" if item == "in" else item
        elif depth == 1 and item in ("(", ","):
            tuples.setdefault(keyword, []).append([])
        elif keyword in tuples:
            tuples[keyword][-1].append(item)
    lower, upper, steps = (
        [_bound(items, module) for items in tuples.get(key, ())] for key in ("=", "to", "step")
    )
    return lower, upper, steps


def _generic_parallel(op: Operation, module: Module) -> tuple[list[Bound], list[Bound], list[Bound]]:
    operands = list(op.operands)
    dimensions = len(op.regions[0].blocks[0].arguments)
    if op.attribute("upperBoundsMap"):
        lower = _map_results(op.attribute("lowerBoundsMap"), operands, module)
        upper = _map_results(op.attribute("upperBoundsMap"), operands, module)
        steps: list[Bound] = [*integers(op.attribute("steps"))]
        return (lower, upper, steps) if len(lower) == len(upper) == dimensions else ([], [], [])

    def bounds(key: str) -> list[Bound]:
        dynamic = -(2**63)
        static = integers(op.attribute(key)) or [dynamic] * dimensions
        return [operands.pop(0) if number == dynamic and operands else number for number in static]

    return bounds("staticLowerBound"), bounds("staticUpperBound"), bounds("staticStep")


def _with_operands(op: Operation) -> list[str | Value]:
    """The tokens of the op's head, with operands in place of their names and without the names it binds."""
    head, operands = op.head, iter(op.operands)
    return [
        next(operands, token) if token[0] == "%" else token
        for at, token in enumerate(head.tokens)
        if at > head.layout[Role.NAME][0] and head.slot_at.get(at) not in head.arguments
    ]


def _bound(items: list[str | Value], module: Module) -> Bound:
    operands = [item for item in items if isinstance(item, Value)]
    words = [
        item for item in items if isinstance(item, str) and item not in ("(", ")", "[", "]", ",", "symbol")
    ]
    if len(operands) == 1 and not words:
        return operands[0]
    if len(words) == 1 and (number := integer(words[0])) is not None:
        return number
    maps = [word for word in words if word.startswith(("#", "affine_map"))]
    return _one(_map_results(maps, list(operands), module) or [Formula(" ".join(words), tuple(operands))])


def _map_results(tokens: list[str] | None, operands: list[Value], module: Module) -> list[Bound]:
    """The results of an affine map, whose inputs are taken off the front of `operands`."""
    inputs, arrow, results = module.expand(tokens[0] if tokens else "").partition("->")
    names = re.findall(r"\w+", inputs)[1:]
    bound = dict(zip(names, operands, strict=False))
    del operands[: len(names)]
    expressions = (
        ["".join(result.split()) for result in results.strip(" >")[1:-1].split(",")] if arrow else []
    )
    return [
        number
        if (number := integer(text)) is not None
        else bound.get(text) or Formula(text, (*bound.values(),))
        for text in expressions
    ]


def _one(results: list[Bound]) -> Bound:
    """The least or greatest of several results is just another formula."""
    if len(results) == 1:
        return results[0]
    parts = [Formula("%", (result,)) if isinstance(result, Value) else result for result in results]
    operands = (operand for part in parts if isinstance(part, Formula) for operand in part.operands)
    return Formula(
        ",".join(part.text if isinstance(part, Formula) else str(part) for part in parts), (*operands,)
    )
