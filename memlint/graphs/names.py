"""What the source program calls a value, for dialects whose attributes say so."""

import re

from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import ViewKind
from memlint.dialects.keys import select
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value

# Of views and loads between a variable and its use.
_MAX_STEPS = 32


def display_name(program: Program, value: Value) -> str:
    """Such as `grid%cells`, or else its name in the IR."""
    return _source_name(program, value, _MAX_STEPS) or value.name


def operand_name(program: Program, op: Operation, name: str) -> str:
    """For the operand with this name in the IR. An op that picks a part of it names that part."""
    values = op.results if program.effects(op).aliases else [it for it in op.operands if it.name == name]
    return next(filter(None, (_source_name(program, it, _MAX_STEPS) for it in values)), name)


def buffer_name(program: Program, value: Value) -> str:
    """That of the variable in which a new buffer is put, if it is put in one at once."""
    owner, holder = value.owner, value
    for _ in range(2) if isinstance(owner, Operation) and program.effects(owner).named_by else ():
        user = next(iter(holder.users), None)
        if user and program.effects(user).stores and user.operands[0] is holder:
            return _source_name(program, user.operands[-1], _MAX_STEPS) or display_name(program, value)
        if not (user and program.effects(user).aliases and user.results):
            break
        holder = user.results[0]
    return display_name(program, value)


def _source_name(program: Program, value: Value, steps: int) -> str | None:
    if not (isinstance(op := value.owner, Operation) and steps):
        return None
    effects = program.effects(op)
    for key in effects.named_by:
        if found := re.search(effects.name_pattern, spelling.string_attribute(op, key) or ""):
            return found[1]
    sources = op.operands[:1] if effects.loads else select(op.operands, effects.aliases)
    name = _source_name(program, sources[0], steps - 1) if sources else None
    if name and effects.view is ViewKind.COMPONENT:
        return "%".join([name, *(it for it in subscripts.component_path(op) if isinstance(it, str))])
    return name
