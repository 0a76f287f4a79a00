"""Turns values into terms, on demand, so that arithmetic which decides no branch costs nothing."""

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.dialects.effects import Effects, View
from memlint.dialects.keys import ALL, select
from memlint.flow import arithmetic
from memlint.flow.steps import Flow, Kind, Node, Term, Wording
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value

_MAY_BE_BUFFER = {Kind.OPAQUE, Kind.PURE, Kind.PARAMETER, Kind.PHI, Kind.DEFINED, Kind.SELECT}
_MAY_BE_BUFFER |= {Kind.ADDRESS, Kind.TENSOR, Kind.SHIFT, Kind.FUTURE}


class Terms:
    def __init__(self, program: Program, flow: Flow) -> None:
        self.program = program
        self.flow = flow
        self.known = flow.terms
        self.homes: dict[Block, Node] = {}

    def of(self, value: Value) -> Term:
        if term := self.known.get(value):
            return term
        owner = value.owner
        block = owner.block if isinstance(owner, Operation) else owner
        home = self.homes.get(block, self.flow.entry) if block else self.flow.entry
        # In place first, since a graph region may define a value by itself.
        term = self.known[value] = Term(Kind.OPAQUE, home, value=value)
        if isinstance(owner, Operation) and (computed := self._computed(owner, value, home)):
            term = self.known[value] = computed
            term.value = term.value or value
        return term

    def buffer(self, value: Value) -> Term | None:
        """The value's term, unless it plainly is no buffer."""
        if not (term := self.known.get(value)):
            if isinstance(value.owner, Operation):
                effects = self.program.effects(value.owner)
                if effects.computes not in (None, Computes.SELECT, Computes.CAST):
                    return None
                is_plain = effects.pure and not (effects.aliases or effects.computes)
                if is_plain and spelling.is_scalar(value.owner.result_type(0)):
                    return None
            elif spelling.is_scalar(value.type):
                return None
            term = self.of(value)
        return term if term.kind in _MAY_BE_BUFFER else None

    def constant(self, number: int) -> Term:
        return Term(Kind.CONSTANT, self.flow.entry, data=number)

    def negation(self, flag: Term) -> Term:
        return (
            self.constant(not flag.data) if flag.kind is Kind.CONSTANT else Term(Kind.NOT, flag.home, (flag,))
        )

    def _computed(self, op: Operation, value: Value, home: Node) -> Term | None:
        effects = self.program.effects(op)
        result = op.results.index(value)
        if effects.aliases:
            return self._view(op, effects, result, home)
        if effects.computes and (term := arithmetic.computed(self, op, effects.computes, home)):
            return term
        # Without operands, a pure op may be a thread's number.
        if effects.pure and op.operands and not op.regions and not (effects.allocates or effects.may_keep):
            return arithmetic.pure(self, op, home, result)
        return None

    def _view(self, op: Operation, effects: Effects, result: int, home: Node) -> Term | None:
        sources = select(op.operands, effects.aliases)
        if result >= len(sources) or (effects.aliases is ALL and len(sources) != len(op.results)):
            return None
        source = self.of(sources[result])
        if source.kind in (Kind.ADDRESS, Kind.TENSOR, Kind.FUTURE):
            source = source.args[0]
        if effects.view is View.SHIFTED and len(op.operands) > 1:
            shift = self.of(op.operands[1])
            if not (shift.kind is Kind.CONSTANT and shift.data == 0):
                self.flow.has_shifts = True
                moves = Term(Kind.COMPARE, home, (shift, self.flow.false), "ne")
                moves.wording = Wording(
                    op, "the view at line {} has a shift", "the view at line {} has no shift"
                )
                return Term(Kind.SHIFT, home, (source, moves))
        if effects.view in (View.ADDRESS, View.TENSOR):
            return Term(Kind.ADDRESS if effects.view is View.ADDRESS else Kind.TENSOR, home, (source,))
        return source
