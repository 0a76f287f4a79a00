"""The function that a `bufferization.dealloc` is lowered to, which is known by what it computes.

It compares each pair of addresses, so only short lists can be unrolled. A callee that is given a long one is
tried on short lists of constants. If it gives the verdicts of the op on all of them, it is taken for the op.
That finds faults, and proves nothing of the buffers in the list.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.core.accesses import Access
from memlint.core.graph import Doubt, Kind, Term
from memlint.core.steps import Keep, Use
from memlint.errors import BudgetError
from memlint.findings import Assumes
from memlint.ir import Operation, Value, layout, walk
from memlint.ir.functions import Function
from memlint.ir.types import Integer, MemRef, Pointer
from memlint.lower import arithmetic
from memlint.lower.control import ControlFlow
from memlint.lower.deallocation import any_alias, may_free
from memlint.lower.extents import extent
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.pointers import FLAG, INDEX
from memlint.lower.memory.roots import Again, Facts

MAX_UNROLLED_LENGTH = 16
_TRIALS = 60
# Listed addresses, retained ones, conditions; whether to free each listed one, and to own each retained one.
_ELEMENTS = (INDEX, INDEX, FLAG, FLAG, FLAG)
_EXPANDED = [Pointer, Pointer, Integer, Integer, Integer]

# Starts a flow graph of the function that is thrown away.
Scratch = Callable[[Function, Facts], tuple[Memory, ControlFlow]]


class _Array(NamedTuple):
    memory: Memory
    start: Term
    length: int
    element: Integer

    def _address(self, index: int) -> Term:
        build, size = self.memory.build, self.memory.target.layout(self.element).size or 0
        return build.terms.pointers.moved(self.start, index * size, (), build.node)

    def load(self, op: Operation) -> list[Term]:
        return [self.memory.load(op, self._address(at), self.element) for at in range(self.length)]

    def store(self, op: Operation, terms: Sequence[Term]) -> None:
        for at, term in enumerate(terms):
            self.memory.store(op, self._address(at), term, self.element)


def add_call(
    memory: Memory, op: Operation, callee: Function, operands: Sequence[Value], scratch: Scratch
) -> bool:
    """Says whether it is a call of the helper with a long list."""
    build, arrays = memory.build, _arrays(memory, operands)
    if not arrays or arrays[0].length + arrays[1].length <= MAX_UNROLLED_LENGTH:
        return False
    if callee not in (known := build.program.dealloc_helpers):
        known[callee] = _is_helper(op, callee, scratch)
    if not known[callee]:
        return False
    listed, retained, conditions = (array.load(op) for array in arrays[:3])
    build.terms.compared += listed + retained
    build.flow.unfollowed += (
        Keep(op, it, False, Doubt(Assumes.UNANALYSED, op, callee.name)) for it in listed
    )
    verdicts = zip(conditions, may_free(build, listed, retained), strict=True)
    arrays[3].store(op, [build.term(Kind.AND, *pair) for pair in verdicts])
    arrays[4].store(op, any_alias(build, retained, listed, conditions))
    return True


def _grouped(values: Sequence[Value]) -> list[Sequence[Value]]:
    """For each array, its memref or the members of its descriptor."""
    each = len(values) // len(_ELEMENTS)
    return [values[at : at + each] for at in range(0, len(values), each)]


def _arrays(memory: Memory, operands: Sequence[Value]) -> list[_Array]:
    """None unless there are five, of constant lengths that fit each other."""
    build, terms = memory.build, memory.build.terms
    kinds = [type(terms.type_of(operand)) for operand in operands]
    if kinds not in ([MemRef] * len(_ELEMENTS), _EXPANDED * len(_ELEMENTS)):
        return []
    arrays = []
    for values, element in zip(_grouped(operands), _ELEMENTS, strict=True):
        if len(values) == 1:
            start, length = terms.of(values[0]), extent(terms, values[0], 0, build.node)
        else:
            _, start, offset, length, stride = map(terms.of, values)
            if not (offset.is_constant(False) and stride.kind is Kind.CONSTANT and stride.data == 1):
                return []
        if length.kind is not Kind.CONSTANT or not 0 <= length.data <= layout.MAX_CELLS:
            return []
        arrays.append(_Array(memory, start, length.data, element))
    listed, retained, conditions, frees, owns = (array.length for array in arrays)
    return arrays if listed == conditions == frees and retained == owns else []


def _is_helper(op: Operation, callee: Function, scratch: Scratch) -> bool:
    if callee.is_recursive or len(callee.body.blocks[0].arguments) != len(op.operands) or op.results:
        return False
    from random import Random

    random = Random(0)
    for _ in range(_TRIALS):
        listed, retained = (random.choices((8, 16, 24, 32), k=random.randint(least, 4)) for least in (1, 0))
        conditions, junk, more_junk = (random.choices((0, 1), k=len(it)) for it in (listed, listed, retained))
        pairs = list(zip(listed, conditions, strict=True))
        frees = [int(wanted and it not in retained + listed[:at]) for at, (it, wanted) in enumerate(pairs)]
        owns = [int((it, 1) in pairs) for it in retained]
        inputs = [listed, retained, conditions]
        try:
            if _run(op, callee, [*inputs, junk, more_junk], scratch) != [*inputs, frees, owns]:
                return False
        except (Again, BudgetError):
            return False
    return True


def _run(op: Operation, callee: Function, contents: list[list[int]], scratch: Scratch) -> list[list[int]]:
    """What the arrays hold afterwards; nothing if the callee does more than compute on them."""
    facts = Facts(len(ops := list(walk([callee.body]))))
    facts.unrolled = {it.block for it in ops}
    memory, control = scratch(callee, facts)
    build, terms, arrays = memory.build, memory.build.terms, []
    # A larger constant could single out longer lists than those that are tried.
    if not {arithmetic.constant(build.program, it) for it in ops} <= {None, 0, 1}:
        return []
    arguments = _grouped(callee.body.blocks[0].arguments)
    for values, numbers, element in zip(arguments, contents, _ELEMENTS, strict=True):
        start, length = memory.temporary(values[0]), terms.constant(len(numbers))
        terms.known.update(
            zip(values, (start, start, build.flow.false, length, build.flow.true), strict=False)
        )
        terms.sizes[start, 0] = length
        arrays.append(_Array(memory, start, len(numbers), element))
        arrays[-1].store(op, [*map(terms.constant, numbers)])
    control.region(callee.body, lambda _: None)
    if len(build.flow.nodes) > 1 or not all(isinstance(step, Use | Access) for step in build.flow.steps()):
        return []
    return [[it.data if it.kind is Kind.CONSTANT else -1 for it in array.load(op)] for array in arrays]
