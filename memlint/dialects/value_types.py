"""The type of each value: written beside it, or told by the form of the op that defines it."""

from collections.abc import Callable, Sequence

from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.forms import TypeRule
from memlint.ir import Block, Operation, Value
from memlint.ir.statement import Role
from memlint.ir.types import Box, Complex, Named, Pointer, Shaped, Tensor, Type, Vector, member
from memlint.syntax.statement import type_beside
from memlint.syntax.types import read_type

# Of values whose types are each told by the next one's.
_MAX_CHAIN = 100

EffectsOf = Callable[[Operation], Effects]


def is_told_by_text(effects: Effects) -> bool:
    """The types of the op's results do not depend on those of its operands."""
    return not any(rule.needs_operands for rule in effects.form.results)


def type_of(value: Value, effects: EffectsOf, reach: int = _MAX_CHAIN) -> Type | None:
    owner = value.owner
    if owner is None or not reach:
        return None
    if isinstance(owner, Block):
        return _argument_type(value, owner, effects, reach - 1)
    its, index = effects(owner), owner.results.index(value)
    # A statement outlives the tables by which it was read.
    types: Sequence[Type | None]
    read_by, types = owner.head.readings.get(type_of) or (None, ())
    if read_by is not its or len(types) != len(owner.results):
        types = _result_types(owner, effects, reach - 1)
        if is_told_by_text(its):
            owner.head.readings[type_of] = its, types
    return types[index]


def _result_types(op: Operation, effects: EffectsOf, reach: int) -> Sequence[Type | None]:
    its, count, signature = effects(op), len(op.results), spelling.signature(op)
    written: Sequence[Type | None] = signature.results
    if not op.head.generic:
        if rules := its.form.results:
            last = len(rules) - 1
            return [
                _apply(rules[min(at, last)], max(at - last, 0), op, effects, reach) for at in range(count)
            ]
        # Without its dialect, an op may be one whose table says otherwise.
        if not written and (its.allocates or not (op.operands or (its.unknown and "." not in op.name))):
            written = signature.inputs[-count:]
        elif not written and its.control is Control.CALL:
            # A call through a pointer has the pointer's type first.
            written = getattr(_at(signature.inputs, -1), "results", ())
        elif not written and its.loads:
            written = [_step("element", _at(spelling.written_types(op), 0), op)]
    return [_at(written, at) if len(written) == count else None for at in range(count)]


def _argument_type(value: Value, block: Block, effects: EffectsOf, reach: int) -> Type | None:
    op = block.region.owner
    if not (value.written and op):
        return None
    statement, slot = value.written
    at = statement.layout.value_positions[slot]
    written = type_beside(statement, at)
    if at - 1 in statement.layout.get(Role.AS, ()):
        # In `%x as %a: type`, the type is that of %x.
        return _step("content", written, op)
    if written:
        return written
    if value.initial:
        return type_of(value.initial, effects, reach)
    rule = effects(op).form.arguments
    return _apply(rule, 0, op, effects, reach) if rule else None


def _at(types: Sequence[Type | None], position: int) -> Type | None:
    """None also for a type that is written without its name."""
    type_ = types[position] if -len(types) <= position < len(types) else None
    return None if type_ is None or type_.text.startswith("<") else type_


def _apply(rule: TypeRule, repeat: int, op: Operation, effects: EffectsOf, reach: int) -> Type | None:
    """`repeat` counts the values that the rule has served already."""
    type_ = None
    match rule.source:
        case "":
            return None if rule.template == "?" else read_type(rule.template)
        case "type":
            function = spelling.written_function_type(op)
            type_ = _at([function] if function else spelling.written_types(op), rule.position)
        case "results":
            type_ = _at(spelling.signature(op).results, repeat)
        case "stated":
            type_ = spelling.element_type(op)
        case "literal" if spelling.has_flag(op, "true", "false"):
            type_ = read_type("i1")
        case "operand" if -len(op.operands) <= rule.position < len(op.operands):
            type_ = type_of(op.operands[rule.position], effects, reach)
    for step in rule.steps:
        type_ = _step(step, type_, op)
    if type_ is None and rule.otherwise:
        return _apply(rule.otherwise, repeat, op, effects, reach)
    return read_type(rule.template.replace("{}", type_.text)) if type_ and rule.template else type_


def _step(step: str, type_: Type | None, op: Operation) -> Type | None:
    match step, type_:
        case "element", Shaped(element=element) | Complex(element=element):
            return element
        case "content", Pointer(pointee=content) | Box(content=content) | Named(parameters=[content]):
            return content
        case "content", Tensor(text=text, element=Named(parameters=[content]) as pointer):
            return read_type(text.replace(pointer.text, content.text, 1))
        case "member", _ if (positions := spelling.positions(op)) is not None:
            return member(type_, positions)
        case "flags", Vector(text=text, element=element) | Tensor(text=text, element=element):
            return read_type(text.replace(element.text, "i1", 1))
        case "flags", Type():
            return read_type("i1")
    return None
