"""Takes away the free that a fault comes from. The fix of any leak that follows puts it where it belongs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from memlint.analysis.faults import Fault, FaultKind
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.tables import current_name
from memlint.fixes.text import Change, removal
from memlint.fixes.widening import SEGMENTS, head_of
from memlint.ir import Operation, walk
from memlint.syntax.grammar import Role
from memlint.unit import Unit

_TOO_EARLY = (FaultKind.USE_AFTER_FREE, FaultKind.RACE)


class FreeRemover:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.program = unit.program
        self.text = unit.source.text

    def changes(self, faults: Iterable[Fault]) -> list[Change]:
        culprits = {fault: op for fault in faults if (op := self._culprit(fault))}
        # Without a free that comes too early, a later one is often no longer the second.
        hasty = {fault.function for fault in culprits if fault.kind in _TOO_EARLY}
        blamed: dict[Operation, list[Fault]] = defaultdict(list)
        for fault, op in culprits.items():
            if fault.kind in _TOO_EARLY or fault.function not in hasty:
                blamed[op].append(fault)
        return [change for op, causes in blamed.items() for change in self._undo(op, causes)]

    def _culprit(self, fault: Fault) -> Operation | None:
        if fault.kind is FaultKind.STACK_ESCAPE:
            made = (*fault.buffer.origins, fault.buffer.op)
            return next((op for op in made if op and current_name(op.name) == "memref.alloca"), None)
        own = () if fault.kind in _TOO_EARLY else (*fault.calls, fault.op)
        return next(filter(self._only_frees, chain(own, fault.freed_at, self._before_return(fault))), None)

    def _before_return(self, fault: Fault) -> Iterator[Operation]:
        """If a callee returned the buffer freed: the ops there that have it."""
        call = fault.buffer.op
        callee = self.program.callee(call) if call and call in fault.freed_at[-1:] else None
        if callee and (refers_to := self.unit.analysis.referents.get(callee)):
            for op in walk([callee.body]):
                buffers = (buffer for operand in op.operands for buffer in refers_to(operand))
                if any(it.op in fault.buffer.origins for it in buffers):
                    yield op

    def _only_frees(self, op: Operation) -> bool:
        effects = self.program.behaviour(op)
        if effects.control is Control.CALL and not op.results and (callee := self.program.callee(op)):
            inside = [self.program.behaviour(inner) for inner in walk([callee.body])]
            return not any(
                it.reads or it.writes or it.allocates or it.control is Control.CALL for it in inside
            )
        return effects.frees_unless_retained or bool(effects.frees and not op.results and not effects.writes)

    def _undo(self, op: Operation, faults: list[Fault]) -> Iterator[Change]:
        effects = self.program.effects(op)
        if effects.allocates:
            words, named = head_of(self.text, op), op.head.layout[Role.NAME][0]
            yield words.replace(named, named, words.tokens[named].replace("alloca", "alloc"))
        elif effects.frees_unless_retained and ((kept := self._innocent(op, faults)) or op.results):
            yield from self._list_only(op, kept)
        else:
            yield removal(self.text, self._with_guard(op))

    def _with_guard(self, op: Operation) -> Operation:
        """The `if` around the op, if that is there for nothing else."""
        guard = op.parent
        if not guard or guard.results or self.program.effects(guard).control is not Control.IF:
            return op
        others = (inner for inner in guard.walk() if inner is not op)
        is_bare = all(self.program.effects(inner).control is Control.YIELD for inner in others)
        return guard if is_bare and "//" not in self.text[guard.start : guard.end] else op

    def _innocent(self, op: Operation, faults: list[Fault]) -> list[int]:
        """The positions of the listed memrefs that have no part in the faults."""
        listed = spelling.dealloc_lists(op).memrefs
        guilty: set[int] = set()
        for fault in faults:
            refers_to = self.unit.analysis.referents[fault.function]
            suspects = [at for at, it in enumerate(listed) if fault.op is op and it.name == fault.name]
            aliases = [
                at for at, it in enumerate(listed) if any(b.op is fault.buffer.op for b in refers_to(it))
            ]
            guilty.update(suspects[-1:] or aliases or range(len(listed)))
        return [at for at in range(len(listed)) if at not in guilty]

    def _list_only(self, op: Operation, kept: list[int]) -> Iterator[Change]:
        words, lists = head_of(self.text, op), spelling.dealloc_lists(op)
        opener, count = op.head.layout[Role.NAME][0] + 1, len(lists.memrefs)
        if op.head.generic:
            positions = [*kept, *(count + at for at in kept), *range(2 * count, len(op.operands))]
            yield from words.list_operands(
                opener, [(op.operands[at].name, op.types[0][at]) for at in positions]
            )
            yield from words.renumber(SEGMENTS, [len(kept), len(kept), len(lists.retained)])
            return
        last = words.closer(words.closer(opener) + 2)
        columns = (
            [it.name for it in lists.memrefs],
            op.head.texts(Role.TYPE),
            [it.name for it in lists.conditions],
        )
        names, types, conditions = (", ".join(column[at] for at in kept) for column in columns)
        text = f" ({names} : {types}) if ({conditions})" if kept else ""
        yield Change(words.spans[opener - 1][1], words.spans[last][1], text)
