"""Reads the affine maps, loop bounds and lists of numbers and values that ops apply, in either form."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import count, islice
from math import gcd
from typing import NamedTuple

from memlint.core.graph import Promised
from memlint.dialects.spelling import (
    array_of,
    attribute,
    integer_attribute,
    integers_attribute,
    operands_between,
    per_statement,
    segments,
    signature,
    string_attribute,
)
from memlint.ir import Operation, Value
from memlint.ir.affine import AffineMap, AffineSet, Input
from memlint.ir.statement import Statement, closer_of
from memlint.ir.types import MemRef, Shaped
from memlint.syntax import tokens as kind
from memlint.syntax.affine import read_affine
from memlint.syntax.aliases import expand
from memlint.syntax.attributes import items_of, read_integer
from memlint.syntax.statement import attribute_at
from memlint.syntax.tokens import tokenize

# In a list of static sizes and the like, these stand for an operand.
_DYNAMIC = (-(2**63), -(2**31))
_PROMISES = {"umin": 0, "umax": 2**64 - 1, "udiv": 1}


class Applied(NamedTuple):
    """A map, and a value for each of its inputs. One value may serve several."""

    map: AffineMap
    operands: tuple[Value, ...]


class Constraints(NamedTuple):
    set: AffineSet
    operands: Sequence[Value]


Bound = int | Value | Applied


class Range(NamedTuple):
    """`upper` is left out. Of a map's results, the greatest is the lower bound and the least is the upper."""

    lower: Bound
    upper: Bound
    step: Bound


@per_statement
def _leading(op: Operation) -> object:
    """The map or the set that the op applies to its first operands."""
    if op.head.generic:
        return attribute(op, "map", "condition")
    return next((attribute_at(op.head, at) for at in op.head.layout.outermost), None)


def applied_map(op: Operation) -> Applied | None:
    """Of an op such as `affine.apply`, `affine.min` or `affine.max`."""
    return _taking(_leading(op), op.operands)


def condition(op: Operation) -> Constraints | None:
    """Of an op such as `affine.if`."""
    found = _leading(op)
    if isinstance(found, AffineSet) and found.dimensions + found.symbols == len(op.operands):
        return Constraints(found, op.operands)
    return None


@per_statement
def permutation(op: Operation) -> AffineMap | None:
    """Of `memref.transpose`, whose custom form has the map without `affine_map<...>` around it."""
    head = op.head
    if order := integers_attribute(op, "order"):
        return AffineMap(len(order), 0, tuple(map(Input, order)))
    if head.generic or (arrow := head.shape.find(")>(")) < 0:
        found: object = attribute(op, "permutation")
    else:
        found = read_affine(
            " ".join(head.tokens[head.shape.index("(") : closer_of(head.tokens, arrow + 2) + 1])
        )
    return found if isinstance(found, AffineMap) else None


def _taking(map_: object, operands: Sequence[Value]) -> Applied | None:
    """The map, applied to as many of the first operands as it needs."""
    if isinstance(map_, AffineMap) and (inputs := map_.dimensions + map_.symbols) <= len(operands):
        return Applied(map_, tuple(operands[:inputs]))
    return None


def _inline_map(tokens: list[str]) -> object:
    """Expressions over values, with commas between."""
    return read_affine(f"() -> ({' '.join('%' if token[0] == '%' else token for token in tokens)})")


def _inside(head: Statement, at: int) -> list[str]:
    """The tokens in the square brackets at a position."""
    if head.shape[at] == kind.LIST:
        return tokenize(head.tokens[at][1:-1])
    return head.tokens[at + 1 : closer_of(head.tokens, at)]


def subscripts(op: Operation, memref: int) -> Applied | None:
    """The indices at which the operand at this position is accessed, be they affine or plain values."""
    key = subscripts, memref
    if key not in op.head.readings:
        op.head.readings[key] = _subscript_map(op, memref)
    return _taking(op.head.readings[key], op.operands[memref + 1 :])


def _subscript_map(op: Operation, memref: int) -> object:
    head = op.head
    if not head.generic:
        before = head.layout.operands_before
        after = before.index(memref + 1) if memref + 1 in before else len(head.shape)
        if head.shape.startswith(("[", kind.LIST), after):
            return _inline_map(_inside(head, after))
        return None if op.operands[memref + 1 :] else AffineMap(0, 0, ())
    types = signature(op).inputs
    # An op with several subscripts has a map for each memref.
    maps = [map_ for key in ("map", "src_map", "dst_map", "tag_map") if (map_ := attribute(op, key))]
    if maps:
        return next(iter(maps[sum(isinstance(type_, MemRef) for type_ in types[:memref]) :]), None)
    type_ = next(iter(types[memref:]), None)
    if isinstance(type_, Shaped) and type_.shape is not None:
        return AffineMap(len(type_.shape), 0, tuple(map(Input, range(len(type_.shape)))))
    return None


def mixed_lists(op: Operation, *keys: str) -> list[list[int | Value]] | None:
    """The op's last lists of numbers and values, whose numbers the generic form has in these attributes."""
    if keys not in op.head.readings:
        op.head.readings[keys] = _static_lists(op, keys)
    lists: list[list[int | None]] | None = op.head.readings[keys]
    first = len(op.operands) - sum(numbers.count(None) for numbers in lists or ())
    if lists is None or first < 0:
        return None
    dynamic = iter(op.operands[first:])
    return [[next(dynamic) if number is None else number for number in numbers] for numbers in lists]


def _static_lists(op: Operation, keys: tuple[str, ...]) -> list[list[int | None]] | None:
    head = op.head
    if head.generic:
        found = [(key, integers_attribute(op, key)) for key in keys]
        if any(numbers is None for _, numbers in found):
            return None
        # Up to LLVM 15, a dynamic size is -1.
        return [
            [None if it in _DYNAMIC or (it == -1 and "size" in key) else it for it in numbers or ()]
            for key, numbers in found
        ]
    brackets = [at for at in head.layout.outermost if head.shape[at] in ("[", kind.LIST)][-len(keys) :]
    lists = [[token for token in _inside(head, at) if token != ","] for at in brackets]
    if len(lists) < len(keys) or any(
        it[0] != "%" and read_integer(it) is None for its in lists for it in its
    ):
        return None
    return [[read_integer(token) for token in tokens] for tokens in lists]


def named_slice(op: Operation) -> list[list[int | Value]] | None:
    """Lists that are written as `offsets = [...], sizes = [...], strides = [...]`."""
    head = op.head
    if head.generic:
        return slice_lists(op)
    if "offsets" not in head.tokens or not (
        lists := _static_lists(op, ("static_offsets", "static_sizes", "static_strides"))
    ):
        return None
    dynamic = iter(operands_between(op, head.tokens.index("offsets"), len(head.tokens)))
    return [[next(dynamic) if number is None else number for number in numbers] for numbers in lists]


class ByteRange(NamedTuple):
    # "ro", "wo" or "rw", if the op says so.
    mode: str
    resource: Value
    offset: Value
    length: Value
    size: Value


def byte_ranges(op: Operation) -> list[ByteRange]:
    """Each `ro %r[%offset for %length]`, with the size that its type has in braces. Only in custom form."""
    head = op.head
    sizes = [it for at in re.finditer(r"#\{%\}", head.shape) for it in operands_between(op, *at.span())]
    found = [(at.start(), operands_between(op, *at.span())) for at in re.finditer(r"%\[%(w%)?\]", head.shape)]
    # A copy has one length for both, before its types.
    shared = operands_between(op, 0, head.shape.rfind(":"))[-1:]
    ranges = [(head.tokens[at - 1], [*own, *shared][:3]) for at, own in found]
    if len(ranges) != len(sizes) or any(len(own) < 3 for _, own in ranges):
        return []
    return [
        ByteRange(mode, own[0], own[1], own[2], size) for (mode, own), size in zip(ranges, sizes, strict=True)
    ]


@per_statement
def promised_ranges(op: Operation) -> list[Promised]:
    """For each operand of an op such as `util.assume.int`. It has a range for each of its callers."""
    text = re.split(r"assumptions\s*=\s*\[", expand(" ".join(op.head.tokens), op.head.aliases))[-1]
    found = []
    for own in text.split("[" if op.head.generic else "%")[-len(op.operands) :]:
        ranges = [dict(re.findall(r"(\w+) ?= ?(\d{1,20})", it)) for it in re.findall(r"<([^<>]*)>", own)] or [
            {}
        ]
        least, greatest, divisors = (
            [int(it.get(key, default)) for it in ranges] for key, default in _PROMISES.items()
        )
        # Any number divides zero.
        divisor = gcd(*(it for it, most in zip(divisors, greatest, strict=True) if most))
        found.append(Promised(min(least), max(greatest), divisor or 1))
    return found


def slice_lists(op: Operation) -> list[list[int | Value]] | None:
    """The offsets, sizes and strides of an op such as `memref.subview`."""
    return mixed_lists(op, "static_offsets", "static_sizes", "static_strides")


def kept_axes(sizes: Sequence[int | Value], shape: Sequence[int | None]) -> list[int] | None:
    """The dimensions that a slice keeps. Among those of size 1, it does not matter which."""
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        is_next = len(kept) < len(shape) and (size != 1 or shape[len(kept)] == 1)
        if is_next or len(sizes) == len(shape):
            kept.append(axis)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None


def element_indices(op: Operation) -> list[int | Value]:
    """Of an op such as `llvm.getelementptr`."""
    lists = mixed_lists(op, "rawConstantIndices") or mixed_lists(op, "structIndices")
    return lists[0] if lists else list(op.operands[1:])


def basis(op: Operation) -> list[int | Value] | None:
    """Of `affine.delinearize_index` or `affine.linearize_index`."""
    head = op.head
    if head.generic:
        lists = mixed_lists(op, "static_basis")
        return lists[0] if lists else list(op.operands[1:])
    at = next((at for at in reversed(head.layout.outermost) if head.shape[at] == "("), None)
    if at is None:
        return None
    operands = iter(operands_between(op, at, len(head.tokens)))
    items = [
        next(operands, None) if it[0] == "%" else read_integer(it) for it in _inside(head, at) if it != ","
    ]
    known = [item for item in items if item is not None]
    return known if len(known) == len(items) else None


def component_path(op: Operation) -> list[int | str | Value]:
    """The fields and subscripts of an op such as `fir.coordinate_of` or `hlfir.designate`, in their order."""
    head, operands = op.head, iter(op.operands[1:])
    if head.generic:
        name, fields = string_attribute(op, "component"), integers_attribute(op, "field_indices")
        numbered = [next(operands, it) if it < 0 else it for it in fields or ()]
        # Its last two segments are a shape and type parameters.
        rest = list(operands)
        return [*([name] if name else []), *numbered, *rest[: len(rest) - sum(segments(op)[-2:])]]
    path: list[int | str | Value] = []
    for at in range(bisect_left(head.layout.operands_before, 1), len(head.tokens)):
        token = head.tokens[at]
        is_keyword = token in ("shape", "typeparams") and head.tokens[at - 1] != ","
        if (token == ":" or is_keyword) and at in head.layout.outermost:
            break
        if token[0] == "%":
            path.append(next(operands, token))
        elif token.startswith('{"'):
            path.append(token[2:-2])
        elif head.tokens[at - 1] == "," and head.shape[at] in kind.WORDS:
            path.append(token)
    return path


class Designator(NamedTuple):
    component: bool
    # One value for an index, and three for a triplet.
    subscripts: list[Sequence[Value]]
    is_substring: bool


def designator(op: Operation) -> Designator:
    """Of an op such as `hlfir.designate`."""
    component, first, counts, is_substring = _designator(op)
    operands = iter(op.operands[first:])
    return Designator(component, [it for n in counts if len(it := [*islice(operands, n)]) == n], is_substring)


@per_statement
def _designator(op: Operation) -> tuple[bool, int, list[int], bool]:
    head = op.head
    if head.generic:
        _, shapes, _, substring, *_ = (*segments(op), 0, 0, 0, 0)
        counts = [3 if it else 1 for it in integers_attribute(op, "is_triplet") or ()]
        return bool(string_attribute(op, "component")), 1 + shapes, counts, bool(substring)
    before = head.tokens[: next((at for at in head.layout.outermost if head.tokens[at] == ":"), None)]
    component, is_substring = any(it.startswith('{"') for it in before), "substr" in before
    if "(" not in before:
        return component, 0, [], is_substring
    at = before.index("(")
    # A stray comma leaves an item without operands, which is dropped.
    counts = [item.count("%") for item in "".join(_inside(head, at)).split(",")]
    return component, head.layout.operands_before[at], [it for it in counts if it], is_substring


@per_statement
def reassociation(op: Operation) -> list[tuple[int, ...]] | None:
    """Of an op such as `memref.collapse_shape`."""
    head = op.head
    at = head.shape.find(kind.LIST)
    groups = attribute(op, "reassociation") if head.generic or at < 0 else attribute_at(head, at)
    if type(groups) is not tuple:
        return None
    lists = [found for group in groups if (found := array_of(group, int)) is not None]
    return lists if len(lists) == len(groups) else None


class _Placed(NamedTuple):
    """A map whose inputs are the operands from this position on."""

    map: AffineMap
    first: int

    @property
    def end(self) -> int:
        return self.first + self.map.dimensions + self.map.symbols


# What a bound is in any op of one spelling. An input is an operand.
_Bounds = Sequence[int | Input | _Placed | None]


def loop_ranges(op: Operation) -> list[Range] | None:
    """One for each counter of an op such as `scf.for`, `scf.forall` or `affine.parallel`."""
    ranges = _ranges(op) if op.regions else None
    if ranges is None:
        return None
    # In `(%i) : i32 = (%low)`, nothing but its being undefined says that the counter is no operand.
    unmarked = 0 if op.head.generic else op.head.layout.operands_before[-1] - len(op.operands)
    operands = [*op.regions[0].blocks[0].arguments[:unmarked], *op.operands] if unmarked > 0 else op.operands
    try:
        return [
            Range(_bound(low, operands), _bound(high, operands), _bound(step, operands))
            for low, high, step in ranges
        ]
    except IndexError:
        return None


def _bound(bound: int | Input | _Placed | None, operands: Sequence[Value]) -> Bound:
    """Raises IndexError if it cannot be read."""
    if isinstance(bound, Input):
        return operands[bound.position]
    if isinstance(bound, int):
        return bound
    if bound is None or bound.end > len(operands):
        raise IndexError
    return Applied(bound.map, tuple(operands[bound.first : bound.end]))


@per_statement
def _ranges(op: Operation) -> list[_Bounds] | None:
    try:
        lower, upper, steps = _generic_ranges(op) if op.head.generic else _custom_ranges(op.head)
        lists = lower or [0] * len(upper), upper, steps or [1] * len(upper)
        return [[*map(_simplest, bounds)] for bounds in zip(*lists, strict=True)]
    except (IndexError, ValueError):
        return None


def _simplest(bound: int | Input | _Placed | None) -> int | Input | _Placed | None:
    match bound:
        case _Placed(AffineMap(results=[int(number)])):
            return number
        case _Placed(AffineMap(results=[Input(position)]), first):
            return Input(first + position)
    return bound


def _placed(map_: object, first: int) -> _Placed:
    if not isinstance(map_, AffineMap):
        raise ValueError
    return _Placed(map_, first)


def _generic_ranges(op: Operation) -> tuple[_Bounds, _Bounds, _Bounds]:
    if lower_map := attribute(op, "lowerBoundMap", "lower_bound", "lowerBoundsMap"):
        lower = _placed(lower_map, 0)
        upper = _placed(attribute(op, "upperBoundMap", "upper_bound", "upperBoundsMap"), lower.end)
        if (steps := integers_attribute(op, "steps")) is None:
            return [lower], [upper], [integer_attribute(op, "step")]
        return _grouped(lower, op, "lowerBoundsGroups"), _grouped(upper, op, "upperBoundsGroups"), steps
    # `omp.loop_nest` states no segments, as its three lists are equally long.
    counters = len(op.regions[0].blocks[0].arguments)
    rank = counters if len(op.operands) == 3 * counters else 1
    dynamic: list[int | None] = [None] * min([*segments(op), rank][0], len(op.operands))
    lists = _static_lists(op, ("staticLowerBound", "staticUpperBound", "staticStep")) or [dynamic] * 3
    operands = map(Input, count())
    lows, highs, strides = ([next(operands) if it is None else it for it in its] for its in lists)
    return lows, highs, strides


def _grouped(bounds: _Placed, op: Operation, key: str) -> _Bounds:
    results = iter(bounds.map.results)
    return [
        bounds._replace(map=bounds.map._replace(results=tuple(islice(results, size))))
        for size in integers_attribute(op, key) or [1] * len(bounds.map.results)
    ]


def _custom_ranges(head: Statement) -> tuple[_Bounds, _Bounds, _Bounds]:
    starts = {head.tokens[at]: at + 1 for at in reversed(head.layout.outermost)}
    if "in" in starts:
        return [], _bounds_at(head, starts["in"]), []
    if not {"=", "to"} <= starts.keys():
        raise ValueError
    steps = _bounds_at(head, starts["step"]) if "step" in starts else []
    return _bounds_at(head, starts["="]), _bounds_at(head, starts["to"]), steps


def _bounds_at(head: Statement, at: int) -> _Bounds:
    """`4`, `%n`, `min #map(%i)[%n]`, or in parentheses one bound for each counter: `(4, min(%i + 4, %n))`."""
    at += head.tokens[at] in ("min", "max")
    first = head.layout.operands_before[at]
    if head.shape[at] == kind.NUMBER:
        return [read_integer(head.tokens[at])]
    if head.shape[at] == kind.VALUE:
        return [Input(first)]
    if head.shape[at] != "(":
        return [_placed(attribute_at(head, at), first)]
    bounds = []
    for item in items_of(_inside(head, at)):
        bounds.append(_placed(_inline_map(item[2:-1] if item[0] in ("min", "max") else item), first))
        first = bounds[-1].end
    return bounds
