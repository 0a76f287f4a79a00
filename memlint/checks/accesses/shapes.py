"""Which integer parameters size allocations. The code is meant for any values of those, unlike the others."""

from collections.abc import Iterator

from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import Buffer, View
from memlint.ir import Operation
from memlint.solve.counters import unknowns_of
from memlint.solve.expressions import Index, NonAffine, Origin, Symbol

# Primes, so that tiles leave a remainder. Each is given in turn to the parameters.
_SAMPLES = ((2, 3), (3, 2), (7, 11))


class Shapes:
    def __init__(self) -> None:
        # For each parameter, those that size some allocation together with it.
        self._partners: dict[Symbol, set[Symbol]] = {}
        self.allocations: set[Operation] = set()
        # Where each size of a memref, or each input that bounds a loop, is known not to be negative.
        self.sizes: dict[Index, Scope] = {}
        # The parameters that the program tests for a negative number.
        self.maybe_negative: list[Index] = []

    def add(self, buffer: Buffer) -> None:
        parameters = _parameters_of(*buffer.sizes or ())
        for size in (buffer.sizes or ()) if parameters and buffer.type else ():
            self.sizes.setdefault(size, buffer.scope)
        for parameter in parameters:
            self._partners.setdefault(parameter, set()).update(parameters)
        if parameters and buffer.op:
            self.allocations.add(buffer.op)

    def are_one(self, unknowns: set[Symbol], view: View) -> bool:
        """They size an allocation together, or the only one sizes this buffer."""
        if len(unknowns) == 1 and not any(unknowns <= unknowns_of(*it.sizes or ()) for it in view.buffers):
            return False
        return bool(unknowns) and all(unknowns <= self._partners.get(it, set()) for it in unknowns)

    def samples(self) -> Iterator[dict[str, int]]:
        """Values for the parameters, by name. Those that never size one buffer may be meant to be equal."""
        parameters = sorted(self._partners, key=lambda it: it.serial)
        may_differ = any(len(partners) == len(parameters) for partners in self._partners.values())
        for values in _SAMPLES if parameters else ():
            yield {it.name: values[at % 2 if may_differ else 0] for at, it in enumerate(parameters)}


def _parameters_of(*sizes: Index) -> set[Symbol]:
    found = list(unknowns_of(*sizes))
    for symbol in found:
        if isinstance(symbol, NonAffine):
            found += unknowns_of(*symbol.operands).difference(found)
    return {symbol for symbol in found if symbol.origin is Origin.NUMBER}
