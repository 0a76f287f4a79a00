"""Finds the position in the user's own source that an op's `loc(...)` names."""

import re

from memlint.ir import Module, Operation
from memlint.syntax.statement import BLANK_LOCATION
from memlint.syntax.tokens import token_spans

_ALIAS_OR_POSITION = re.compile(r'(#[\w$.]+)|"((?:[^"\\]|\\.)*)"(:\d+(?::\d+)?)?')


def origin(op: Operation, module: Module) -> str:
    """The first `file:line:column`, which for a call site is the callee's. Empty if there is none."""
    if op.tail.tokens[-1] != BLANK_LOCATION:
        return ""
    start, end = token_spans(module.text, op.regions[-1].end if op.regions else op.start, op.end)[-1]
    pending = _ALIAS_OR_POSITION.findall(module.text, start, end)[::-1]
    seen = set()
    while pending:
        alias, file, position = pending.pop()
        if position:
            return f"{file}{position}"
        if alias in module.aliases and alias not in seen:
            seen.add(alias)
            pending += _ALIAS_OR_POSITION.findall(module.aliases[alias])[::-1]
    return ""
