"""Reads the details of ops that their custom and generic forms, and different releases, spell differently."""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple, TypeVar

from memlint.dialects.forms import Form
from memlint.ir import Operation, Value
from memlint.ir.affine import AffineMap
from memlint.ir.attributes import Attribute, Opaque, SymbolRef
from memlint.ir.layout import Target, target_of
from memlint.ir.statement import Role, Statement, closer_of
from memlint.ir.types import FunctionType, Pointer, Struct, Type, is_flag
from memlint.syntax import tokens as kind
from memlint.syntax.aliases import expand
from memlint.syntax.attributes import entries_of, read_attribute, read_integer
from memlint.syntax.statement import attribute_at, attribute_named, type_at
from memlint.syntax.tokens import bytes_of, joined, unquoted
from memlint.syntax.types import looks_like_type, read_type

T = TypeVar("T")

_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_PRIVATE = frozenset(("private", "internal"))


def per_statement(read: Callable[[Operation], T]) -> Callable[[Operation], T]:
    """For what depends on an op's text only, and not on the names of its values."""

    @wraps(read)
    def remembering(op: Operation) -> T:
        readings: dict[object, T] = op.head.readings
        if read not in readings:
            readings[read] = read(op)
        return readings[read]

    return remembering


# Attributes


def attribute(op: Operation, *keys: str) -> Attribute | None:
    """The first of these attributes or properties that the op has."""
    for key in keys:
        for statement in (op.head, op.tail):
            if (value := attribute_named(statement, key)) is not None:
                return value
    return None


def integer_attribute(op: Operation, *keys: str) -> int | None:
    value = attribute(op, *keys)
    return value if isinstance(value, int) else None


def string_attribute(op: Operation, *keys: str) -> str | None:
    """A symbol counts as its name."""
    value = attribute(op, *keys)
    return value.name if isinstance(value, SymbolRef) else value if isinstance(value, str) else None


def array_of(value: Attribute | None, element: type[T]) -> tuple[T, ...] | None:
    if type(value) is not tuple:
        return None
    elements = tuple(item for item in value if isinstance(item, element))
    return elements if len(elements) == len(value) else None


def integers_attribute(op: Operation, *keys: str) -> tuple[int, ...] | None:
    """`array<i32: 1, 2>`, `dense<[1, 2]> : vector<2xi32>` or `[1, 2]`. Booleans are integers."""
    return array_of(attribute(op, *keys), int)


def maps_attribute(op: Operation, *keys: str) -> tuple[AffineMap, ...] | None:
    return array_of(attribute(op, *keys), AffineMap)


def attribute_words(op: Operation, *keys: str) -> tuple[str, ...]:
    """The cases of an enumeration, as in `#fir.var_attrs<allocatable, target>`."""
    value = attribute(op, *keys)
    return value.words if isinstance(value, Opaque) else (value,) if isinstance(value, str) else ()


@per_statement
def keywords(op: Operation) -> tuple[str, ...]:
    """The bare words and strings of a custom form that are in no brackets, such as `realloc`."""
    head = op.head
    words = (at for at in head.layout.outermost if head.shape[at] in kind.WORDS + kind.QUOTED)
    return tuple(unquoted(head.tokens[at]) for at in words)


def has_flag(op: Operation, *names: str) -> bool:
    """It has such a keyword, or such an attribute that is not false."""
    return bool(attribute(op, *names)) or any(name in keywords(op) for name in names)


def pending_groups(wait: Operation) -> int:
    """How many of the newest groups of asynchronous ops it does not wait for."""
    return integer_attribute(wait, "num", "numGroups") or 0


def only_sets_bits(update: Operation) -> bool:
    """It may compute nothing from the old value. Of the kinds, only sums have one number in all releases."""
    if (number := integer_attribute(update, "kind", "bin_op")) is not None:
        return number > 1 or (not number and not attribute(update, "kind"))
    return has_flag(update, "andi", "ori", "assign", "_and", "_or", "xchg")


@per_statement
def literal(op: Operation) -> Attribute | None:
    """What a constant is, or what a global starts as if that is written."""
    if (value := attribute(op, "value", "initial_value", "initVal")) is not None or op.head.generic:
        # A unit attribute stands for `uninitialized`.
        return None if value is True else value
    head = op.head
    for at in head.layout.outermost:
        if head.shape.startswith("(", at):
            end = closer_of(head.tokens, at)
            return attribute_at(head, at + 1, end) if end > at + 1 else None
        if head.symbols and head.shape.startswith(("w=", "#="), at):
            elements = expand(joined(head.tokens[at + 2 : at + 3]), head.aliases)
            return read_attribute([elements, ":", type_at(head, at).text]) if "<" in elements else None
        if not head.symbols and head.shape[at] != kind.ATTRIBUTES:
            return attribute_at(head, at, at + 3 if head.shape.startswith(":", at + 1) else at + 1)
    return None


@per_statement
def constant(op: Operation) -> int | None:
    value = literal(op)
    return value if isinstance(value, int) else None


@per_statement
def predicate(op: Operation) -> str | None:
    """Of a comparison of integers."""
    if (number := integer_attribute(op, "predicate", "pred")) is not None:
        return dict(enumerate(_PREDICATES)).get(number)
    words = attribute_words(op, "predicate", "pred") or keywords(op)[:1]
    return next((it for word in words for it in (word, f"s{word}") if it in _PREDICATES), None)


@per_statement
def literal_type(op: Operation) -> Type | None:
    """The `index` of `llvm.mlir.constant(0 : index) : i64`."""
    head = op.head
    tokens = (
        head.tokens
        if not head.generic
        else entries_of(head.tokens[head.shape.find(kind.ATTRIBUTES)]).get("value", [])
    )
    return read_type(expand(tokens[tokens.index(":") + 1], head.aliases)) if ":" in tokens[:-1] else None


@per_statement
def text_of(op: Operation) -> str:
    """Ops without regions that have the same text and the same operands do the same."""
    tokens = (
        token
        for token, found in zip(op.head.tokens, op.head.shape, strict=True)
        if found not in kind.VALUE + kind.LOCATION
    )
    return expand(" ".join(tokens), op.head.aliases)


# Symbols


@per_statement
def symbol(op: Operation) -> str:
    """What a function or a global defines, or a call or an address refers to. Empty for an indirect call."""
    head = op.head
    if head.symbols:
        return head.symbols[0]
    if not head.generic and head.shape.startswith(kind.QUOTED, head.layout[Role.NAME][0] + 1):
        return keywords(op)[0]
    return string_attribute(op, "sym_name", "callee", "name", "global_name", "symbol", "value") or ""


@per_statement
def is_private(op: Operation) -> bool:
    """No other module can refer to this function or global."""
    visibility = (*_before_symbol(op), *attribute_words(op, "sym_visibility"))
    return not _PRIVATE.isdisjoint(visibility) or is_internal(op)


@per_statement
def is_internal(op: Operation) -> bool:
    """Nor can the linker. A symbol that is only private to MLIR is lowered to an external one."""
    said = (
        *(word for word in _before_symbol(op) if word != "private" or op.name.startswith("llvm.")),
        *attribute_words(op, "linkage", "llvm.linkage", "linkName"),
    )
    # Up to LLVM 13, linkage is a number.
    return not _PRIVATE.isdisjoint(said) or integer_attribute(op, "linkage") in (0, 1)


def _before_symbol(op: Operation) -> list[str]:
    return [*map(unquoted, op.head.tokens[: max(op.head.shape.find(kind.SYMBOL), 0)])]


@per_statement
def declares_target(op: Operation) -> bool:
    """Fortran's pointers may point to its variable."""
    return "target" in attribute_words(op, "fortran_attrs")


@per_statement
def is_constant(global_: Operation) -> bool:
    return has_flag(global_, "constant")


# Types


def _types(statement: Statement, role: Role, after: int = -1) -> tuple[Type, ...]:
    return tuple([type_at(statement, at) for at in statement.layout.get(role, ()) if at > after])


@per_statement
def function_type(function: Operation) -> FunctionType:
    """Of a function with or without a body."""
    head = function.head
    if head.generic:
        value = attribute(function, "function_type", "type")
        return value if isinstance(value, FunctionType) else FunctionType("", (), ())
    return FunctionType("", _types(head, Role.ARGUMENT_TYPE), result_types(function))


def copied_arguments(function: Operation) -> dict[int, Type]:
    """The pointers that lead to the callee's own copy of an object, by position, with that object's type."""
    head, text = function.head, text_of(function)
    if "llvm.byval" not in text and function.tail is head:
        return {}
    if head.generic:
        listed = attribute(function, "arg_attrs")
        own = [getattr(it, "text", "") for it in listed] if type(listed) is tuple else []
    else:
        own = [head.tokens[at + 1] for at in head.layout.get(Role.ARGUMENT_TYPE, ())]
    types = (entries_of(expand(it, head.aliases)).get("llvm.byval") for it in own)
    return {position: read_type(joined(type_)) for position, type_ in enumerate(types) if type_}


def result_types(function: Operation) -> tuple[Type, ...]:
    """Without reading those of its arguments."""
    if function.head.generic:
        return function_type(function).results
    return tuple(type_ for type_ in _types(function.head, Role.RESULT_TYPE) if type_.text != "!llvm.void")


@per_statement
def signature(op: Operation) -> FunctionType:
    """The types before and after the op's `->` or `to`: in generic form, of its operands and results."""
    for statement in (op.tail, op.head):
        colon = max(statement.layout.get(Role.SIGNATURE, ()), default=-1)
        inputs = _types(statement, Role.TYPE, colon)
        results = _types(statement, Role.RESULT_TYPE, colon) or _types(statement, Role.RESULT_TYPE)
        # Where a signature is due, an alias may stand for all of it.
        if len(inputs) == 1 and not results and statement.shape.startswith(kind.ALIAS, colon + 1):
            is_due = op.head.generic or kind.CALL in statement.shape
            if is_due and isinstance(inputs[0], FunctionType):
                return inputs[0]
        if inputs or results:
            return FunctionType("", inputs, results)
    return FunctionType("", (), ())


@per_statement
def written_types(op: Operation) -> tuple[Type, ...]:
    """Every type after the op's last colon outside brackets or, without one, every type outside brackets."""
    for statement in (op.tail, op.head):
        tokens, outermost = statement.tokens, statement.layout.outermost
        colons = [at for at in outermost if tokens[at] == ":"]
        positions = range(colons[-1] + 1, len(tokens)) if colons else outermost
        # A dialect's type may be written without its name, as in `<i32>`.
        starts = [
            at for at in positions if looks_like_type([tokens[at]]) or (colons and tokens[at][0] == "<")
        ]
        if starts:
            return tuple(type_at(statement, at) for at in starts)
    return ()


@per_statement
def written_function_type(op: Operation) -> Type | None:
    """For an op whose form has no signature, so that `(i32) -> i32` in it is one type."""
    head = op.head
    for at in head.layout.outermost:
        if head.shape[at] == "(" and head.shape.startswith(kind.ARROW, closer_of(head.tokens, at) + 1):
            return type_at(head, at) if head.shape[at - 1] in ":" + kind.WORD else None
    return None


@per_statement
def element_type(op: Operation) -> Type | None:
    """What an op such as `llvm.alloca` makes room for, or one such as `llvm.getelementptr` steps over."""
    if isinstance(value := attribute(op, "elem_type", "in_type"), Type):
        return value
    head, written, types = op.head, written_types(op), signature(op)
    if not head.generic:
        for at in head.layout.outermost:
            if head.tokens[at] == ":":
                break
            if looks_like_type([head.tokens[at]]):
                return type_at(head, at)
        if len(written) > len(types.inputs) + 1:
            return written[-1]
    pointer = next((type_ for type_ in written if isinstance(type_, Pointer)), None)
    return pointer and pointer.pointee


def as_spelled(type_: Type, value: Value) -> str:
    """The type of a value, with the aliases that its definition spells it with."""
    op = value.defining_op
    for statement in (value.written[0] if value.written else op.head, op.head, op.tail) if op else ():
        for token in statement.tokens if statement.aliases else ():
            if expand(token, statement.aliases) == type_.text:
                return token
    return type_.text


def target(module: Operation) -> Target:
    """From its `dlti.dl_spec` or `llvm.data_layout`, which count in bits."""
    parts = (part.split(":") for part in (string_attribute(module, "llvm.data_layout") or "").split("-"))
    bits = {key: read_integer(sizes[0]) for key, *sizes in parts if sizes}
    for entry in array_of(attribute(module, "dlti.dl_spec"), tuple) or ():
        match entry:
            case Type(key), (int(size), *_):
                bits[key] = size
    pointer, wide = (
        next((size // 8 for key in keys if (size := bits.get(key) or 0) in (8, 16, 32, 64)), 8)
        for keys in (("!llvm.ptr", "!llvm.ptr<0>", "p", "p0"), ("i64", "f64"))
    )
    return target_of(pointer, wide)


# Operands


def segments(op: Operation) -> list[int]:
    return list(integers_attribute(op, "operandSegmentSizes", "operand_segment_sizes") or ())


def operands_between(op: Operation, start: int, end: int) -> Sequence[Value]:
    """Those among these tokens of the op's head."""
    before = op.head.layout.operands_before
    return op.operands[before[start] : before[min(end, len(before) - 1)]]


def inputs_and_outputs(op: Operation) -> tuple[Sequence[Value], Sequence[Value]]:
    """Of a structured op. Without segments, the generic form has an output for each result, or else one."""
    if not op.head.generic:
        return clause(op, "ins"), clause(op, "outs")
    inputs = [*segments(op), len(op.operands) - (len(op.results) or 1)][0]
    return op.operands[:inputs], op.operands[inputs:]


def clause(op: Operation, keyword: str, order: Sequence[str] = ()) -> Sequence[Value]:
    """The operands in the brackets after a keyword. The generic form has the keywords' `order`."""
    if op.head.generic:
        groups = (it for it, count in zip(order, segments(op), strict=False) for _ in range(count))
        return [value for value, group in zip(op.operands, groups, strict=False) if group == keyword]
    return op.operands[_clauses(op).get(keyword, slice(0))]


@per_statement
def _clauses(op: Operation) -> dict[str, slice]:
    head, before = op.head, op.head.layout.operands_before
    words = (at for at in reversed(head.layout.outermost) if head.shape[at] in kind.WORDS)
    ends = {at: min(closer_of(head.tokens, at + 1), len(head.tokens)) for at in words}
    return {head.tokens[at]: slice(before[at], before[end]) for at, end in ends.items()}


def parenthesized(op: Operation) -> Sequence[Value]:
    """The operands in the op's last round brackets."""
    head = op.head
    at = next((at for at in reversed(head.layout.outermost) if head.shape[at] == "("), None)
    return () if at is None else operands_between(op, at, closer_of(head.tokens, at))


class Dimension(NamedTuple):
    """Of a launch: the arguments that hold a position and the size, and the operand that gives the size."""

    position: Value
    size: Value
    given: Value


def launch_dimensions(op: Operation) -> list[Dimension]:
    """Of an op such as `gpu.launch`: x, y and z of its blocks, then of its threads."""
    arguments = op.regions[0].blocks[0].arguments if op.regions else []
    if op.head.generic:
        return list(map(Dimension, arguments[:6], arguments[6:12], op.operands[sum(segments(op)[:1]) :]))
    sizes = [(argument, argument.initial) for argument in arguments if argument.initial]
    ids = [argument for argument in arguments if not argument.initial]
    # Those of its clusters come first.
    return [Dimension(id_, *size) for id_, size in zip(ids, sizes, strict=False)][-6:]


def launched(op: Operation) -> tuple[Sequence[Value], Sequence[Value]]:
    """Of an op such as `gpu.launch_func`: the sizes of its blocks and threads, and the kernel's arguments."""
    if not op.head.generic:
        tokens = op.head.tokens
        starts = (at + 2 for at in op.head.layout.outermost if tokens[at] in ("blocks", "threads"))
        return [it for at in starts for it in operands_between(op, at, closer_of(tokens, at))], clause(
            op, "args"
        )
    counts = segments(op)[:12] or [0, 6, len(op.operands) - 6]
    return op.operands[counts[0] :][:6], op.operands[sum(counts[:-1]) : sum(counts)]


def reductions(op: Operation) -> int:
    """How many variables an op of OpenMP reduces. They are its last."""
    if type(symbols := attribute(op, "reduction_syms")) is tuple:
        return len(symbols)
    tokens = op.head.tokens
    starts = (at for at in op.head.layout.outermost if tokens[at] == "reduction")
    return sum(tokens[at : closer_of(tokens, at + 1)].count("->") for at in starts)


def upper_bound(op: Operation) -> int | None:
    """What an op such as `gpu.thread_id` says that its result is less than."""
    tokens = op.head.tokens
    stated = (int(word) for key, word in pairwise(tokens) if key == "upper_bound" and word.isdecimal())
    return next(stated, None) or integer_attribute(op, "upper_bound")


@per_statement
def _successor_slices(op: Operation) -> list[slice]:
    head, before = op.head, op.head.layout.operands_before
    labels = [at for at, found in enumerate(head.shape) if found == kind.BLOCK]
    ends = [closer_of(head.tokens, at + 1) if head.shape.startswith("(", at + 1) else at for at in labels]
    return [slice(before[at], before[end]) for at, end in zip(labels, ends, strict=True)]


def successor_operands(op: Operation) -> list[Sequence[Value]]:
    """What the op passes to each of its successors."""
    if not op.head.generic:
        return [op.operands[part] for part in _successor_slices(op)]
    counts = [len(block.arguments) for block in op.successors]
    rest = iter(op.operands[max(len(op.operands) - sum(counts), 0) :])
    return [list(islice(rest, count)) for count in counts]


@per_statement
def positions(op: Operation) -> tuple[int, ...] | None:
    """Which member an op such as `llvm.insertvalue` or `llvm.extractvalue` concerns."""
    head = op.head
    is_listed = (at := head.shape.find(kind.LIST)) > 0 and not head.generic
    path = attribute_at(head, at) if is_listed else attribute(op, "position", "coor")
    if type(path) is not tuple:
        return None
    # A field may be written as its name, and then its record's type.
    numbered = (
        after.names.index(item) if isinstance(after, Struct) and item in after.names else item
        for item, after in zip_longest(path, path[1:])
        if not isinstance(item, Struct)
    )
    return array_of(tuple(numbered), int)


@per_statement
def successor_tags(op: Operation) -> tuple[str, ...]:
    """Of an op such as `fir.select_case`: the attribute that stands before each successor."""
    if not op.head.generic:
        return tuple(token for token in op.head.tokens if token[0] == "#" or token == "unit")
    tags = attribute(op, "case_tags")
    return tuple(it.text if isinstance(it, Opaque) else "unit" for it in tags) if type(tags) is tuple else ()


def inserted(op: Operation, form: Form) -> tuple[Value, Value]:
    """The aggregate and the new member of an op such as `llvm.insertvalue`, which has two operands."""
    first, second = op.operands
    return (second, first) if form.value_first and not op.head.generic else (first, second)


class DeallocLists(NamedTuple):
    memrefs: Sequence[Value]
    conditions: Sequence[Value]
    retained: Sequence[Value]


def dealloc_lists(op: Operation) -> DeallocLists:
    if not op.head.generic:
        conditions, retained = (len(op.head.layout.get(role, ())) for role in (Role.CONDITION, Role.RETAINED))
        memrefs = len(op.operands) - conditions - retained
    elif len(sizes := segments(op)) == 3:
        memrefs, conditions, _ = sizes
    else:
        flags = list(map(is_flag, signature(op).inputs))
        conditions = sum(flags)
        memrefs = flags.index(True) if conditions else 0
    split = memrefs + conditions
    return DeallocLists(op.operands[:memrefs], op.operands[memrefs:split], op.operands[split:])


def switch_cases(op: Operation) -> list[int | None]:
    """The case of each successor or region, in their order, with None for the default."""
    if op.head.generic:
        if type(tags := attribute(op, "case_tags")) is tuple:
            return [tag if type(tag) is int else None for tag in tags]
        return [None, *(integers_attribute(op, "case_values", "cases") or ())]
    if op.regions:
        openers = [region.opener.tokens for region in op.regions if region.opener]
        return [read_integer(tokens[-2]) for tokens in openers]
    tokens = op.head.tokens
    return [read_integer(tokens[at - 2]) for at, token in enumerate(tokens) if token[0] == "^"]


@per_statement
def axis(op: Operation) -> int | None:
    """The dimension that an op such as `linalg.index` or `gpu.thread_id` asks about."""
    words = attribute_words(op, "dimension") or (*keywords(op), op.name.rpartition(".")[2])
    if letters := [word for word in words if word in ("x", "y", "z")]:
        return "xyz".index(letters[0])
    number = next(iter(positions(op) or ()), integer_attribute(op, "dim", "dimension"))
    return constant(op) if number is None else number


def global_type(op: Operation) -> Type | None:
    """Of what a global holds."""
    stated = attribute(op, "global_type")
    if not (stated or written_types(op)) and isinstance(text := literal(op), str):
        return read_type(f"!llvm.array<{len(bytes_of(text))} x i8>")
    return stated if isinstance(stated, Type) else next(reversed(written_types(op)), None)
