"""The fix of all leaks that have one alias class and one deallocator, from candidates to a repair."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memlint.checks.ownership.faults import Fault
from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.findings import listed
from memlint.fixes.planning.control_flow import NoFixError, check_can_split
from memlint.fixes.planning.escapes import AliasClass, EscapeAnalysis
from memlint.fixes.rewrites import InsertFree, Phi, Repair, defect_of, definitions, located
from memlint.ir import Operation, Value
from memlint.ir.types import MemRef, Pointer, is_same

_TOO_LARGE = "the analysis ran out of its budget"


def deallocator_of(freed_by: tuple[str, ...]) -> str:
    return freed_by[0] if freed_by else "memref.dealloc"


@dataclass(eq=False)
class Plan:
    escapes: EscapeAnalysis
    aliases: AliasClass
    deallocator: str
    leaks: list[Fault]
    may_assume: bool
    frees: Sequence[InsertFree] = ()
    # Why there are none.
    obstacle: str = _TOO_LARGE

    def is_blocked(self) -> bool:
        aliases = self.aliases
        if not aliases.bases:
            self.obstacle = "no memref or pointer holds it where it is made"
        elif aliases.escapes_through:
            self.obstacle = f"{aliases.escapes_through} may refer to it for longer than it can be named"
        elif aliases.assumption and not self.may_assume:
            self.obstacle = f"nothing says that {aliases.assumption}, as --unsafe-fixes assumes"
        return self.obstacle != _TOO_LARGE

    def choose(self, *candidates: Callable[[], Iterable[InsertFree]]) -> None:
        """Takes the shortest that can be written."""
        for candidate in candidates:
            try:
                frees = list(map(self._checked, candidate()))
                if not frees:
                    raise NoFixError("no value is known to own it when it is last used")
                # Measuring asks for the inputs of every flag, which may fail too.
                self.frees = min(filter(None, (self.frees, frees)), key=_length)
            except NoFixError as error:
                self.obstacle = str(error)
            except (MemoryError, RecursionError):
                self.obstacle = _TOO_LARGE

    def _checked(self, free: InsertFree) -> InsertFree:
        point, value, deallocator, _ = free
        flow, allocation, name = self.escapes.flow, self.leaks[0].op, value.name or "the result"
        check_can_split(point)
        if not (type_ := flow.program.type_of(value)):
            raise NoFixError(f"the type of {name} is not known")
        if type(type_) is MemRef:
            if self._spaces and type_.space not in self._spaces:
                raise NoFixError(f"{name} is not in the memory space that it was allocated in")
        else:
            if type(type_) is not Pointer or deallocator[0] != "@":
                raise NoFixError(f"{name} is neither a memref nor a pointer that a function frees")
            if not all(map(self._is_allocated, flow.origins([value]))):
                raise NoFixError(f"{name} may not point to the start of it")
        if flow.program.tables.effects(deallocator, generic=True).takes_more:
            raise NoFixError(f"{deallocator} takes more than the buffer")
        if deallocator[0] == "@":
            if deallocator != "@free" and any(flow.effects(op).may_fail for op in self._makers):
                raise NoFixError(f"{name} may be null, which {deallocator} is not known to allow")
            if function := flow.program.declaration(allocation, deallocator[1:]):
                signature = spelling.function_type(function)
                if signature.results or [is_same(it, type_) for it in signature.inputs] != [True]:
                    raise NoFixError(f"{deallocator} is declared with another type")
            elif allocation.name != "llvm.call":
                raise NoFixError(f"{deallocator} is not declared")
        return free

    @cached_property
    def _makers(self) -> list[Operation]:
        return [op for leak in self.leaks for op in leak.buffer.origins or (leak.buffer.op,) if op]

    @cached_property
    def _spaces(self) -> set[str]:
        made = (it for op in self._makers for it in self.escapes.made_by(op))
        return {it.space for it in map(self.escapes.flow.program.type_of, made) if type(it) is MemRef}

    def _is_allocated(self, pointer: Value) -> bool:
        """It is null, or just what an allocator gave."""
        return isinstance(op := pointer.owner, Operation) and (
            self.escapes.flow.effects(op).computes is Computes.ZERO or pointer in self.escapes.made_by(op)
        )

    def repair(self) -> Repair:
        function = self.leaks[0].function
        if not self.frees:
            excuses = [
                f"{located(it.name, function)} is not freed, because {self.obstacle}" for it in self.leaks
            ]
            return Repair(function, [], "", [], excuses)
        names = list({free.value.name or "the result": None for free in self.frees})
        title = f"free {listed(names)} after {'their' if names[1:] else 'its'} last use"
        title += "" if all(free.guard is True for free in self.frees) else ", if owned"
        return Repair(
            function, [*map(defect_of, self.leaks)], title, self.frees, (), bool(self.aliases.assumption)
        )


def _length(frees: Sequence[InsertFree]) -> int:
    """Roughly the lines that a reviewer has to read."""
    guards = [free.guard for free in frees if free.guard is not True]
    flags = (
        len(it.inputs) + len(it.targets) if isinstance(it, Phi) else 1 for it in definitions(guards, set())
    )
    return len(frees) + 2 * len(guards) + sum(flags)
