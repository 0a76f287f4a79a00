"""Executes flow graphs on concrete values, and notes the faults that happen.

Whatever was not followed has no value, and an execution ends where it would have to decide on that. So
each fault that it meets is one that its inputs really cause.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from memlint.core import steps
from memlint.core.arithmetic import Calculation, Computes, evaluate
from memlint.core.flow import Flow, PortKind
from memlint.core.graph import Extent, Kind, Loaded, Node, Step, Term
from memlint.core.steps import Storage
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import is_scalar

_MAX_CALL_DEPTH = 64

# An op, after the calls that lead to it.
Trace = tuple[Operation, ...]


class Stuck(Exception):
    """The execution cannot go on without a guess, has ended the process, or has used up its fuel."""


@dataclass(eq=False)
class Object:
    # None for a buffer that the first function is passed.
    allocation: steps.Allocate | None
    name: Term
    made_at: Trace = ()
    freed_at: Trace = ()
    is_kept: bool = False

    @property
    def storage(self) -> Storage:
        return self.allocation.storage if self.allocation else Storage.BORROWED


class Handle(NamedTuple):
    target: Object
    has_moved: bool | None = False


# A number, a pointer, the pointers of a union, or None for what is not known.
Concrete = int | Handle | frozenset[Handle] | None


class Mistake(Enum):
    LEAK = auto()
    DOUBLE_FREE = auto()
    USE_AFTER_FREE = auto()
    INVALID_FREE = auto()


class Sighting(NamedTuple):
    kind: Mistake
    target: Object
    # For a leak, the op by which the function that loses the buffer got it.
    trace: Trace
    freed_at: Trace = ()
    is_interior: bool = False


@dataclass
class Execution:
    flows: Mapping[Function, Flow]
    # Gives a value to an input, or to one dimension of it.
    pick: Callable[[Term, int | None], int]
    # In terms that are evaluated.
    fuel: int
    report: Callable[[Sighting], None]
    # The global that an op names.
    symbol: Callable[[Operation], str]
    # So far it has chosen nothing and passed over nothing, so every execution goes this way.
    is_the_only_one: bool = True
    globals: dict[Hashable, Object] = field(default_factory=dict)
    # The program's data, by the content and the place that it is loaded from.
    loaded: dict[Hashable, int] = field(default_factory=dict)

    def start(self, function: Function) -> None:
        """As code outside the module calls it: with distinct buffers that are alive."""
        flow = self.flows[function]
        activation = _Activation(self, flow, (), None)
        facts = {term for port, term in flow.interface.inputs.items() if port.kind is not PortKind.CELL}
        for term, type_ in zip(flow.parameters, flow.interface.parameter_types, strict=True):
            self.is_the_only_one &= term not in facts
            if term.doubt or term in facts:
                activation.held[term] = None if term.doubt else 0
            elif not is_scalar(type_):
                activation.held[term] = Handle(Object(None, term))
        activation.run()


class _Activation:
    def __init__(
        self, execution: Execution, flow: Flow, calls: Trace, sizes: dict[tuple[int, int], Concrete] | None
    ) -> None:
        """Only the first function has no `sizes` from a caller."""
        self.execution = execution
        self.flow = flow
        self.calls = calls
        self.sizes = sizes
        self.node = flow.entry
        # What edges and steps have defined, the inputs by their node, and what has been computed from both.
        self.held: dict[Term, Concrete] = {}
        self.inputs: dict[Node, dict[tuple[Term, int | None], int]] = {}
        self.computed: dict[Term, Concrete] = {}
        # The heap buffers that the function has to free or pass on, with the op by which it got each.
        self.owned: dict[Object, Trace] = {}

    def run(self) -> list[Concrete]:
        while self.execution.fuel > 0:
            self.execution.fuel -= 1
            for step in self.node.steps:
                if isinstance(step, steps.Return):
                    return self._return(step)
                self._perform(step)
            edge = next((edge for edge in self.node.outgoing if self.flag(edge.condition)), None)
            if not edge:
                break
            self.held.update([*zip(edge.target.params, map(self.value, edge.args), strict=False)])
            self.node = edge.target
            self.inputs.pop(self.node, None)
            if self.node.is_header:
                self.computed.clear()
        raise Stuck

    # Steps

    def _trace(self, op: Operation) -> Trace:
        return (*self.calls, *self.node.calls, op)

    def _perform(self, step: Step) -> None:
        match step:
            # What comes out of memory that is not followed may be any buffer, and so has no value.
            case steps.Allocate() if not step.term.doubt:
                succeeds = not step.succeeds or self._known(step.succeeds)
                self.held[step.term] = Handle(self._allocate(step)) if succeeds else 0
            case steps.Free() if self._known(step.guard):
                self._free(step)
            case steps.Use() if (touches := not step.guard or self.flag(step.guard)) is not False:
                self._use(self.value(step.term) if touches else None, step.op)
            case steps.Keep() if isinstance(pointer := self._known(step.term), Handle):
                pointer.target.is_kept = True
                self.execution.is_the_only_one &= step.surely
            case steps.Assume() if not self.flag(step.term):
                raise Stuck
            case steps.Call():
                self._call(step)
            case steps.LeaveScope():
                self.execution.is_the_only_one = False
            case steps.EnterUnknown() | steps.AsyncUse():
                raise Stuck

    def _allocate(self, step: steps.Allocate) -> Object:
        made = Object(step, step.term, self._trace(step.op))
        if step.storage is Storage.GLOBAL:
            return self.execution.globals.setdefault(self.execution.symbol(step.op) or step.op, made)
        if step.storage is Storage.HEAP and not step.doubt:
            self.owned[made] = made.made_at
        return made

    def _free(self, step: steps.Free) -> None:
        if not isinstance(pointer := self._known(step.term), Handle):
            return
        target, trace = pointer.target, self._trace(step.op)
        self.execution.is_the_only_one &= not step.is_interior or self.flag(step.is_interior) is not None
        if target.storage is Storage.HEAP and step.is_interior and self.flag(step.is_interior):
            self.execution.report(Sighting(Mistake.INVALID_FREE, target, trace, is_interior=True))
        if target.storage in (Storage.STACK, Storage.GLOBAL, Storage.POISON):
            self.execution.report(Sighting(Mistake.INVALID_FREE, target, trace))
        elif target.freed_at:
            self.execution.report(Sighting(Mistake.DOUBLE_FREE, target, trace, target.freed_at))
        else:
            target.freed_at = trace

    def _use(self, pointer: Concrete, op: Operation) -> None:
        self.execution.is_the_only_one &= pointer is not None
        target = pointer.target if isinstance(pointer, Handle) else None
        if target and target.freed_at and target.storage is not Storage.LASTING:
            self.execution.report(Sighting(Mistake.USE_AFTER_FREE, target, self._trace(op), target.freed_at))

    def _call(self, step: steps.Call) -> None:
        flow, trace = self.execution.flows.get(step.callee), self._trace(step.op)
        if not flow or len(trace) > _MAX_CALL_DEPTH:
            raise Stuck
        sizes = {key: self.value(term) for key, term in step.extents.items()}
        callee = _Activation(self.execution, flow, trace, sizes)
        callee.held = dict.fromkeys(flow.parameters)
        callee.held.update(zip(flow.parameters, map(self.value, step.args), strict=False))
        self.held.update(zip(step.results, callee.run(), strict=False))
        self.owned |= dict.fromkeys(callee.owned, trace)

    def _return(self, step: steps.Return) -> list[Concrete]:
        results = [self.value(term) for term in step.terms]
        returned = {result.target for result in results if isinstance(result, Handle)}
        for result in results[: len(step.op.operands)] if self.sizes is None else ():
            self._use(result, step.op)
        types = zip(results, self.flow.interface.result_types, strict=False)
        if any(result is None and not is_scalar(type_) for result, type_ in types):
            raise Stuck
        for target, got_at in self.owned.items():
            if not (target in returned or target.freed_at or target.is_kept):
                self.execution.report(Sighting(Mistake.LEAK, target, got_at))
        self.owned = {target: at for target, at in self.owned.items() if target in returned}
        return results

    # Terms

    def value(self, term: Term) -> Concrete:
        if term.kind is Kind.CONSTANT:
            return int(term.data)
        if term in self.held:
            return self.held[term]
        self.execution.fuel -= 1
        if term not in self.computed:
            # In place first, since invalid IR may define a value by itself.
            self.computed[term] = None
            self.computed[term] = None if term.doubt else self._compute(term)
        return self.computed[term]

    def flag(self, term: Term) -> bool | None:
        return None if (value := self.value(term)) is None else bool(value)

    def _known(self, term: Term) -> Concrete:
        if (value := self.value(term)) is None:
            raise Stuck
        return value

    def _input(self, term: Term, dimension: int | None = None) -> int:
        inputs = self.inputs.setdefault(term.home, {})
        if (term, dimension) not in inputs:
            inputs[term, dimension] = self.execution.pick(term, dimension)
        return inputs[term, dimension]

    def _compute(self, term: Term) -> Concrete:
        args = term.args
        match term.kind:
            case Kind.NOTHING:
                return 0
            case Kind.INPUT | Kind.PARAMETER:
                return self._input(term)
            case Kind.AND | Kind.OR:
                return self._connect(args, decisive=term.kind is Kind.OR)
            case Kind.SELECT:
                return None if (flag := self.flag(args[0])) is None else self.value(args[1 if flag else 2])
            case Kind.ADDRESS | Kind.TENSOR:
                return self.value(args[0])
            case Kind.SHIFT if isinstance(pointer := self.value(args[0]), Handle):
                moves = self.flag(args[1])
                return pointer if moves is False else pointer._replace(has_moved=pointer.has_moved or moves)
            case Kind.PURE if isinstance(term.data, Extent):
                if term.data.view:
                    return None
                if self.sizes is None:
                    return self._input(args[0], term.data.dimension)
                return self.sizes.get((args[0].data, term.data.dimension))
            case Kind.PURE if isinstance(term.data, Loaded):
                # A lane is an input only if its vector is one.
                whole = args[0] if term.data.strides or self.value(args[0]) is not None else None
                key = whole, *_place(term.data, [*map(self.value, args[1:])])
                if None not in key and key not in self.execution.loaded:
                    self.execution.loaded[key] = self.execution.pick(term, None)
                return self.execution.loaded.get(key)
        values = [self.value(arg) for arg in args]
        return None if None in values else _operate(term, values)

    def _connect(self, flags: Sequence[Term], decisive: bool) -> bool | None:
        result: bool | None = not decisive
        for flag in map(self.flag, flags):
            if flag is decisive:
                return decisive
            result = None if flag is None else result
        return result


def _place(where: Loaded, indices: list[Concrete]) -> Sequence[Hashable]:
    """Loads that spell one address differently give one number."""
    steps = [it * stride for it, stride in zip(indices, where.strides, strict=False) if isinstance(it, int)]
    return (where.each, where.offset + sum(steps)) if len(steps) == len(indices) else (where, *indices)


def _operate(term: Term, values: list[Concrete]) -> Concrete:
    numbers = [value for value in values if isinstance(value, int)]
    match term.kind:
        case Kind.NOT:
            return not values[0]
        case Kind.XOR:
            return bool(values[0]) != bool(values[1])
        case Kind.UNION:
            return frozenset().union(*map(_pointers, values))
        case Kind.SAME | Kind.AMONG:
            return _is_among(*values)
        case Kind.COMPARE if len(numbers) == 2:
            return evaluate(Calculation(Computes.COMPARE, result_width=1, predicate=term.data), numbers)
        case Kind.COMPARE if term.data in ("eq", "ne") and (same := _is_among(*values)) is not None:
            return same if term.data == "eq" else not same
        case Kind.OFFSET if numbers:
            return numbers[0] + int(term.data)
        case Kind.PURE if isinstance(term.data, Calculation) and len(numbers) == len(values):
            return evaluate(term.data, numbers)
    return None


def _pointers(value: Concrete) -> frozenset[Handle]:
    return value if isinstance(value, frozenset) else frozenset([value] if isinstance(value, Handle) else [])


def _is_among(pointer: Concrete, others: Concrete) -> bool | None:
    """Of two pointers that have both moved, it is not known whether they meet."""
    if not isinstance(pointer, Handle):
        return False if isinstance(others, Handle) else None
    moves = [(pointer.has_moved, it.has_moved) for it in _pointers(others) if it.target is pointer.target]
    if (False, False) in moves:
        return True
    return False if all({*pair} == {False, True} for pair in moves) else None
