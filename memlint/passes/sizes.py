"""Decides which upper bounds of loops are taken not to be negative.

A bound is if it is an input, or grows with inputs, and the program tests none of those for a negative number.
The arguments of a private function are no inputs, so its callers decide about those.
"""

from memlint.core.arithmetic import CASTS, Calculation, Computes
from memlint.core.flow import Flow
from memlint.core.graph import Extent, Kind, Loaded, Term
from memlint.ir.affine import Binary, Expression

_MAX_TERMS = 32


def assume_sizes(flow: Flow, has_any_arguments: bool) -> None:
    sizes, interface = set(), flow.interface
    for bound in flow.sizes:
        if (parts := _parts(bound)) and flow.maybe_negative.isdisjoint(parts):
            arguments = [it.data for it in parts if it.kind is Kind.PARAMETER]
            interface.sizes.update(arguments)
            if has_any_arguments or not arguments:
                sizes.add(bound)
    flow.sizes = sizes
    interface.maybe_negative = {it.data for it in flow.maybe_negative if it.kind is Kind.PARAMETER}


def is_positive(size: Term) -> bool:
    """Plainly, given that no part of a size is negative."""
    computes = getattr(size.data, "computes", None)
    if size.kind is Kind.CONSTANT or (size.kind is Kind.OFFSET and size.data > 0):
        return bool(size.data > 0)
    is_product = computes in (*CASTS, Computes.MULTIPLY, Computes.SHIFT_LEFT)
    return is_product and all(map(is_positive, size.args))


def _parts(bound: Term) -> list[Term]:
    """All that it is computed from; nothing if it could be negative though the inputs are not."""
    parts = [bound]
    for term in parts:
        if term.doubt or len(parts) > _MAX_TERMS:
            return []
        if term.kind in (Kind.INPUT, Kind.PARAMETER) or isinstance(term.data, Extent | Loaded):
            continue
        if not _keeps_sign(term):
            return []
        parts += [it for it in term.options() or term.args if it not in parts]
    return parts


def _keeps_sign(term: Term) -> bool:
    if isinstance(how := term.data, Calculation):
        return how.computes is not Computes.SUBTRACT and not any(map(_subtracts, how.expressions))
    return term.data >= 0 if term.kind in (Kind.CONSTANT, Kind.OFFSET) else bool(term.options())


def _subtracts(expression: Expression) -> bool:
    if isinstance(expression, Binary):
        return _subtracts(expression.left) or _subtracts(expression.right)
    return isinstance(expression, int) and expression < 0
