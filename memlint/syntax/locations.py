"""Finds the position in the user's own source that an op's `loc(...)` names."""

import re

from memlint.ir import Module, Operation

_ALIAS_OR_POSITION = re.compile(r'(#[\w$.]+)|"((?:[^"\\]|\\.)*)"(:\d+(?::\d+)?)?')


def origin(op: Operation, module: Module) -> str:
    """The first `file:line:column`, which for a call site is the callee's. Empty if there is none."""
    location = op.tail.tokens[-1]
    pending = _ALIAS_OR_POSITION.findall(location)[::-1] if location.startswith("loc") else []
    seen = set()
    while pending:
        alias, file, position = pending.pop()
        if position:
            return f"{file}{position}"
        if alias in module.aliases and alias not in seen:
            seen.add(alias)
            pending += _ALIAS_OR_POSITION.findall(module.aliases[alias])[::-1]
    return ""
