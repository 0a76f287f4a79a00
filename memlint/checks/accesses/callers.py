"""Objects of callers outside the module. They may be larger than is stated, so no fault is found in them."""

from memlint.checks.accesses.proofs import proves
from memlint.checks.accesses.views import Buffer, View
from memlint.checks.accesses.walk import Walk
from memlint.solve.expressions import Index, all_of, at_least, inside, symbols_of


def lies_within(walk: Walk, view: View, first: Index, width: int) -> bool:
    """A descriptor's object reaches from its aligned pointer to its last element, if it has one."""
    if not (isinstance(view, Buffer) and view.described):
        return False
    element_size, (offset, *numbers) = view.described
    sizes, strides = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
    if not symbols_of(*sizes).keys() <= symbols_of(walk.scope.condition).keys():
        # Nothing here says that it has an element.
        return False
    if not (each := element_size()):
        return False
    used = symbols_of(first, deeply=True)
    last: Index = offset if offset in used else 0
    given = [at_least(offset, 0)]
    for size, stride in zip(sizes, strides, strict=True):
        last = last + walk.integers.product(size - 1, stride if stride in used else 1)
        given.append(at_least(stride, 1))
    wanted = all_of(inside(first, (last + 1) * each - width + 1), *(at_least(size, 1) for size in sizes))
    return proves(walk, wanted, walk.scope.where(all_of(*given)) or walk.scope)
