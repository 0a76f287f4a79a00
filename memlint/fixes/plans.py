"""What a leak's fix adds, before it is text: frees, the flags that guard them, and how those get there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from memlint.fixes.wiring import Point, Target
from memlint.graphs.functions import Function
from memlint.ir import Value


class Formula(Enum):
    NOT = auto()
    AND = auto()
    OR = auto()
    SELECT = auto()
    ADDRESS = auto()  # of a memref; the only one that is no flag
    SAME = auto()
    DIFFERENT = auto()


@dataclass(frozen=True, eq=False)
class Computed:
    """A new op."""

    formula: Formula
    operands: tuple[Flag, ...]
    point: Point
    # The holder that it is about, and is named after.
    subject: Value


@dataclass(eq=False)
class Slot:
    """A new flag that is handed on with other values, to become an argument or a result."""

    subject: Value
    targets: list[Target]
    # Asked for later, since around a loop they depend on the slot itself.
    find_inputs: Callable[[], dict[Point, Flag]]
    # Set if it is a function's new result. The targets are then its calls.
    function: Function | None = None

    @cached_property
    def inputs(self) -> dict[Point, Flag]:
        return self.find_inputs()


class Carried(NamedTuple):
    slot: Slot
    target: Target


Flag = bool | Value | Computed | Carried


class Release(NamedTuple):
    """Frees a holder if the guard is true, unless it has the pointer of one that is retained."""

    point: Point
    value: Value
    deallocator: str
    guard: Flag = True
    retained: tuple[Value, ...] = ()


def additions(flags: Iterable[Flag], seen: set[Computed | Slot]) -> Iterator[Computed | Slot]:
    """All that the flags need and is not yet `seen`, each op after those that it uses."""
    roots = list(flags)[::-1]
    while roots:
        stack: list[tuple[Flag, bool]] = [(roots.pop(), False)]
        while stack:
            flag, is_ready = stack.pop()
            if isinstance(flag, Carried) and flag.slot not in seen:
                seen.add(flag.slot)
                yield flag.slot
                roots += reversed(flag.slot.inputs.values())
            elif isinstance(flag, Computed) and flag not in seen:
                if is_ready:
                    seen.add(flag)
                    yield flag
                else:
                    stack += [(flag, True), *((operand, False) for operand in reversed(flag.operands))]


def weight(releases: list[Release]) -> int:
    """Roughly the lines that a reviewer has to read."""
    needed = additions((release.guard for release in releases), set())
    flags = sum(len(item.inputs) + len(item.targets) if isinstance(item, Slot) else 1 for item in needed)
    return flags + sum(1 if r.guard is True and not r.retained else 3 for r in releases)


class Formulas:
    """Makes each new op once, and none whose result is plain already."""

    def __init__(self) -> None:
        self._made: dict[tuple[Formula, tuple[Flag, ...], Point], Computed] = {}

    def make(self, formula: Formula, point: Point, subject: Value, *operands: Flag) -> Computed:
        point = point.before
        return self._made.setdefault((formula, operands, point), Computed(formula, operands, point, subject))

    def negation(self, point: Point, subject: Value, flag: Flag) -> Flag:
        if isinstance(flag, bool):
            return not flag
        if isinstance(flag, Computed) and flag.formula is Formula.NOT:
            return flag.operands[0]
        if isinstance(flag, Computed) and flag.formula is Formula.SAME:
            return self.make(Formula.DIFFERENT, flag.point, flag.subject, *flag.operands)
        return self.make(Formula.NOT, point, subject, flag)

    def joined(self, formula: Formula, point: Point, subject: Value, flags: Iterable[Flag]) -> Flag:
        """The AND or the OR of any number of flags."""
        neutral = formula is Formula.AND
        result: Flag = neutral
        for flag in dict.fromkeys(flags):
            if flag is (not neutral):
                return flag
            if flag is not neutral:
                result = flag if result is neutral else self.make(formula, point, subject, result, flag)
        return result

    def choice(self, point: Point, subject: Value, condition: Flag, yes: Flag, no: Flag) -> Flag:
        if yes == no:
            return yes
        if no is False or yes is True:
            formula, other = (Formula.AND, yes) if no is False else (Formula.OR, no)
            return self.joined(formula, point, subject, (condition, other))
        if yes is False or no is True:
            return self.choice(point, subject, self.negation(point, subject, condition), no, yes)
        return self.make(Formula.SELECT, point, subject, condition, yes, no)

    def same(self, point: Point, first: Value, second: Value) -> Flag:
        addresses = (self.make(Formula.ADDRESS, point, value, value) for value in (first, second))
        return self.make(Formula.SAME, point, first, *addresses)
