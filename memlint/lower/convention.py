"""What MLIR's calling convention says of the objects behind a lowered function's pointer parameters."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import takewhile

from memlint.core.arithmetic import ROOMY
from memlint.core.flow import Port, PortKind, Stated
from memlint.core.graph import Term
from memlint.dialects import spelling
from memlint.dialects.effects import Control, ViewKind
from memlint.ir import Value
from memlint.ir.functions import Function
from memlint.ir.types import Array, Integer, Pointer, Struct, Type
from memlint.lower.builder import Builder


def state_objects(build: Builder) -> None:
    """Once the function has all its ports."""
    function, known = build.function, build.terms.known
    arguments = function.body.blocks[0].arguments
    if wrapped := build.program.wrapped_by(function):
        _state_c_interface(build, wrapped, arguments)
        return
    types = [*map(build.program.type_of, arguments)]
    for at in range(len(types)):
        # Numbers that follow the descriptor pass for more dimensions, which only proves less.
        if (rank := (_numbers_after(types, at + 1) - 1) // 2) > 0 and isinstance(types[at], Pointer):
            members = arguments[at + 1 : at + 3 + 2 * rank]
            pointer, *numbers = (known[it] for it in members)
            build.flow.stated[pointer] = Stated(cache(partial(_described_element, build, at)), numbers)


def _state_c_interface(build: Builder, wrapped: Function, arguments: Sequence[Value]) -> None:
    """It takes a pointer for a struct result, and then one to each descriptor that it takes apart."""
    flow, target, types = build.flow, build.terms.target, [*map(build.program.type_of, arguments)]
    inner, stated, at = wrapped.type.inputs, dict[Term, Stated](), 0
    results = [it for it in wrapped.type.results if isinstance(it, Struct)]
    for position, (argument, type_) in enumerate(zip(arguments, types, strict=True)):
        term, count = (
            build.terms.known[argument],
            _numbers_after(inner, at + 1) - _numbers_after(types, position),
        )
        if not isinstance(type_, Pointer):
            at += 1
        elif results and not position:
            stated[term] = Stated(partial(int, target.size_of(results[0]) or 0), [flow.false])
        elif count > 0 and count % 2 and isinstance(inner[at], Pointer):
            word, width = target.pointer_size, target.size_of(inner[at + 2]) or 0
            stated[term] = Stated(partial(int, 2 * word + count * width), [flow.false])
            offsets = [word, *(2 * word + it * width for it in range(count))]
            pointer, *held = (flow.interface.inputs.get(Port(PortKind.CELL, term.data, it)) for it in offsets)
            # What is never read is taken at its least: 1 for a stride, and else 0.
            numbers = [it or (flow.true if 2 * k > count else flow.false) for k, it in enumerate(held)]
            if pointer:
                stated[pointer] = Stated(
                    cache(partial(_element_size, build, wrapped.body.blocks[0].arguments[at + 1])), numbers
                )
            at += 2 + count
        else:
            return
    if at == len(inner):
        flow.stated = stated


def _numbers_after(types: Sequence[Type | None], pointer: int) -> int:
    """How many that are wide enough to be an index follow a pointer."""
    if not isinstance(next(iter(types[pointer:]), None), Pointer):
        return 0
    return len(
        [*takewhile(lambda it: isinstance(it, Integer) and (it.width or 0) >= ROOMY, types[pointer + 1 :])]
    )


def _described_element(build: Builder, at: int) -> int:
    aligned = build.function.body.blocks[0].arguments[at + 1]
    return _element_size(build, aligned) if _is_descriptor(build, at) else 0


def _is_descriptor(build: Builder, at: int) -> bool:
    """Nothing goes through its first pointer. A C compiler would have called the parameters `noundef`."""
    program, function = build.program, build.function
    if not function.op or "noundef" in spelling.text_of(function.op):
        return False
    return all(
        program.features.is_lowered
        and (effects.control is Control.CALL or (effects.inserts and spelling.positions(user) == (0,)))
        for user in function.body.blocks[0].arguments[at].users
        for effects in [program.effects(user)]
    )


def _element_size(build: Builder, aligned: Value) -> int:
    return min(_steps(build, aligned), default=1)


def _steps(build: Builder, aligned: Value) -> Iterator[int]:
    """The bytes of each type that the function steps over from there."""
    values, seen = [aligned], {aligned}
    for user in (user for value in values for user in value.users):
        effects = build.program.effects(user)
        if effects.view is ViewKind.ELEMENT:
            type_ = spelling.element_type(user)
            yield 1 if isinstance(type_, Array) else build.terms.target.size_of(type_) or 1
        elif effects.inserts or effects.view is ViewKind.MEMBER:
            values += [it for it in user.results if it not in seen]
            seen.update(user.results)
