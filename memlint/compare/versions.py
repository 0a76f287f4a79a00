"""One version of a program with its findings, described so that they can be recognised in another version."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from memlint.analysis.faults import Fault
from memlint.config.fingerprints import unnamed, unnumbered
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.tables import current_name
from memlint.findings import Finding, Outcome
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Value
from memlint.predict.inventory import operations
from memlint.run.checker import Options, check_units
from memlint.unit import Unit


class Profile(NamedTuple):
    """A buffer, told by how it is made and used. Its frees are left out, since they are what goes wrong."""

    function: str
    maker: str = ""
    type: str = ""
    # A hash of the ops that use it.
    uses: int = 0


class Sighting(NamedTuple):
    """A finding without names and lines."""

    rule: str
    function: str
    op: str
    profile: Profile
    # Tells look-alike buffers of one version apart.
    buffer: int | None


def shape(program: Program, op: Operation) -> str:
    """What stays of an op when it is renamed, moved, or printed in another form or by another release."""
    effects, name = program.effects(op), current_name(op.name)
    return f"{name} @{spelling.symbol(op)}" if effects.control is Control.CALL else name


class Version:
    def __init__(self, units: list[Unit], options: Options) -> None:
        self.units = units
        self.options = options

    @cached_property
    def outcome(self) -> Outcome:
        return check_units(self.units, self.options)

    @cached_property
    def faults(self) -> list[tuple[Unit, Fault] | None]:
        """For each finding, the fault that it words, if it is one."""
        at: dict[object, list[tuple[Unit, Fault]]] = {}
        for unit in self.units:
            for fault in unit.analysis.faults:
                at.setdefault(unit.place(fault.op), []).append((unit, fault))
        return [_worded_by(finding, at.get(finding.place, [])) for finding in self.outcome.findings]

    @cached_property
    def sightings(self) -> list[Sighting]:
        return list(map(self._sighting, self.outcome.findings, self.faults))

    @cached_property
    def census(self) -> Counter[Profile]:
        return Counter(self._profiles.values())

    @cached_property
    def uncalled(self) -> set[str]:
        """The private functions that nothing calls."""
        functions = [function for unit in self.units for function in unit.analysis.functions]
        called = {callee for function in functions for callee in function.callees}
        return {function.name for function in functions if not (function.is_public or function in called)}

    def _sighting(self, finding: Finding, found: tuple[Unit, Fault] | None) -> Sighting:
        function = finding.function
        if not found:
            code = unnamed(unnumbered(finding.place.excerpt))
            return Sighting(finding.rule, function, code, Profile(function, code, code, hash(code)), None)
        unit, fault = found
        maker = fault.buffer.op
        profile = self._profiles.get(maker) or Profile(function, f"argument {_position(fault)}")
        buffer = maker.start if maker else None
        return Sighting(finding.rule, function, shape(unit.program, fault.op), profile, buffer)

    @cached_property
    def _profiles(self) -> dict[Operation | None, Profile]:
        return {
            op: profile
            for unit in self.units
            for function in unit.program.functions
            for op, profile in _profiles_in(unit.program, function).items()
        }


def _worded_by(finding: Finding, faults: list[tuple[Unit, Fault]]) -> tuple[Unit, Fault] | None:
    """Rules are named after their kinds of fault; a race is worded as a use after free."""
    kind = finding.rule.upper().replace("-", "_")
    kinds = (kind, "RACE") if kind == "USE_AFTER_FREE" else (kind,)
    fitting = [found for found in faults if found[1].kind.name in kinds]
    return min(fitting, key=lambda found: not finding.message.startswith(found[1].name + " "), default=None)


def _position(fault: Fault) -> int:
    names = [argument.name for argument in fault.function.body.blocks[0].arguments]
    return names.index(fault.buffer.name) if fault.buffer.name in names else -1


def _profiles_in(program: Program, function: Function) -> dict[Operation, Profile]:
    uses: dict[Operation, list[str]] = {}
    maker_of: dict[Value, Operation] = {}
    for op in operations(program, function):
        effects = program.effects(op)
        if makers := [maker_of[operand] for operand in op.operands if operand in maker_of]:
            if effects.aliases:
                maker_of.update(dict.fromkeys(op.results[:1], makers[0]))
            elif not (effects.frees or effects.frees_unless_retained):
                for maker in makers:
                    uses[maker].append(shape(program, op))
        if op.results and (effects.allocates or effects.control is Control.CALL):
            uses[op] = []
            maker_of.update(dict.fromkeys(op.results, op))
    expand = program.module.expand
    return {
        op: Profile(
            function.name, shape(program, op), expand(op.result_type(0)).replace(" ", ""), hash((*users,))
        )
        for op, users in uses.items()
    }
