"""Turns values into terms, on demand, so that arithmetic which decides no branch costs nothing."""

from memlint.dialects import spelling
from memlint.dialects.effects import ALL, Computes, Effects, View, select
from memlint.graphs.flow import Flow, Kind, Node, Term, Wording
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value

_CONNECTIVES = {Computes.AND: Kind.AND, Computes.OR: Kind.OR, Computes.XOR: Kind.XOR}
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

    def bound(self, bound: spelling.Bound, home: Node) -> Term:
        if isinstance(bound, spelling.Formula):
            return Term(Kind.PURE, home, [self.of(operand) for operand in bound.operands], bound.text)
        return self.constant(bound) if isinstance(bound, int) else self.of(bound)

    def negation(self, flag: Term) -> Term:
        return (
            self.constant(not flag.data) if flag.kind is Kind.CONSTANT else Term(Kind.NOT, flag.home, (flag,))
        )

    def pure(self, op: Operation, home: Node, result: int = 0) -> Term:
        words = [word for word in op.head.words if word[0] != "%" and not word.startswith("loc(")]
        text = self.program.module.expand(" ".join(words))
        return Term(Kind.PURE, home, [self.of(operand) for operand in op.operands], (op.name, text, result))

    def _computed(self, op: Operation, value: Value, home: Node) -> Term | None:
        effects = self.program.effects(op)
        result = op.results.index(value)
        if effects.aliases:
            return self._view(op, effects, result, home)
        if effects.computes and (term := self._arithmetic(op, effects.computes, home)):
            return term
        # Without operands, a pure op may be a thread's number.
        if effects.pure and op.operands and not op.regions and not (effects.allocates or effects.may_keep):
            return self.pure(op, home, result)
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

    def _arithmetic(self, op: Operation, computes: Computes, home: Node) -> Term | None:
        if computes is Computes.CONSTANT:
            number = spelling.constant(op)
            return None if number is None else self.constant(number)
        if computes is Computes.POISON:
            # A correct program does not depend on it, so any value will do.
            return self.constant(0)
        args = [self.of(operand) for operand in op.operands]
        on_flags = op.types[0][:1] == ["i1"]
        match computes, args:
            case Computes.SELECT, [_, _, _]:
                return Term(Kind.SELECT, home, args)
            case Computes.CAST, [source] if not on_flags:
                return source
            case Computes.CAST, [flag] if op.name.endswith(("ui", "u")):
                return Term(Kind.SELECT, home, (flag, self.flow.true, self.flow.false))
            case Computes.TRUNCATE, [source] if op.result_type(0) == "i1":
                is_0, is_1 = (Term(Kind.COMPARE, home, (source, self.constant(n)), "eq") for n in (0, 1))
                otherwise = Term(Kind.AND, home, (self.negation(is_0), self.pure(op, home)))
                return Term(Kind.OR, home, (is_1, otherwise))
            case Computes.COMPARE, [left, right] if predicate := spelling.predicate(op):
                return self._comparison(predicate, left, right, on_flags, home)
            case ((Computes.ADD | Computes.SUBTRACT), [base, amount]) if (
                amount.kind is Kind.CONSTANT and not on_flags
            ):
                return Term(
                    Kind.OFFSET, home, (base,), amount.data if computes is Computes.ADD else -amount.data
                )
            case Computes.ADD, [amount, base] if amount.kind is Kind.CONSTANT and not on_flags:
                return Term(Kind.OFFSET, home, (base,), amount.data)
            case _, [_, _] if computes in _CONNECTIVES and on_flags:
                return Term(_CONNECTIVES[computes], home, args)
        return None

    def _comparison(self, predicate: str, left: Term, right: Term, on_flags: bool, home: Node) -> Term | None:
        if predicate in ("eq", "ne") and (on_flags or (left.kind is right.kind is Kind.ADDRESS)):
            test = Term(Kind.XOR if on_flags else Kind.SAME, home, (left, right))
            return test if (predicate == "ne") == on_flags else Term(Kind.NOT, home, (test,))
        if predicate[0] == "s":
            for size, limit, is_below in ((left, right, "lt ge"), (right, left, "gt le")):
                if limit.kind is Kind.CONSTANT and limit.data < (predicate[1:] in is_below):
                    self.flow.maybe_negative.add(size)
        return None if on_flags else Term(Kind.COMPARE, home, (left, right), predicate)
