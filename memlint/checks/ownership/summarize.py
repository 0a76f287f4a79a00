"""Condenses a finished run into the summary that its callers use."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import zip_longest

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.logic import Bit, export
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.state import Happens, Heap
from memlint.checks.ownership.summary import Fate, NewBuffer, Summary
from memlint.core.steps import Return, Storage
from memlint.ir.types import is_flag


def summarize(run: Run) -> Summary:
    logic, values, sites = run.logic, run.values, run.aliases.sites
    returns = [
        (event.when, event.step.terms)
        for event in run.events[Happens.RETURN]
        if isinstance(event.step, Return)
    ]
    types = run.flow.interface.result_types
    buffers, flags = [logic.false] * len(types), [logic.false] * len(types)
    for when, terms in returns:
        for index, (term, type_) in enumerate(zip(terms, types, strict=False)):
            buffers[index] |= when & values.buffer(term)
            if is_flag(type_):
                flags[index] |= when & values.flag(term)
    integers = tuple(
        values.integers.returned(term for _, terms in returns for term in terms[index : index + 1])
        if not (is_flag(type_) or buffers[index].satisfiable() or run.function.is_recursive)
        else None
        for index, type_ in enumerate(types)
    )
    ends = logic.any(when for when, _ in returns)
    heap = [run.state[slot] for slot in (Heap.FREED, Heap.KEPT, Heap.MAYBE_KEPT)]
    outputs = [*heap, *(bit for pair in zip(buffers, flags, strict=True) for bit in pair)]
    run.frames.root.outputs = [ends, *outputs]
    freed_on_entry = run.freed_on_entry.node_var()
    hidden = {*logic.site_variables, *run.frames.root.unknowns, freed_on_entry or 0}
    choices = {}
    results = [term for term in (returns[0][1] if returns else ()) for _ in range(2)]
    for index, result in zip_longest(range(len(outputs)), [*[None] * len(heap), *results][: len(outputs)]):
        logic.band = values.bands.get(result) if result else None
        choices[logic.new_variable()] = index
    keys: dict[int, Hashable] = {**run.frames.inputs, **choices}
    variables = list(choices)

    def outcome(given: Bit) -> Fate:
        constraint = run.freed_on_entry.imp_strict(ends & given)
        possible, solved = logic.solve(
            constraint, outputs, hidden, lambda index: logic.variable(variables[index])
        )
        frees, keeps, may_keep, *results = (export(bit, keys) for bit in solved)
        return Fate(export(possible, keys), frees, keeps, may_keep, (*results[::2],), (*results[1::2],))

    returned = logic.any(buffers)
    kinds: dict[tuple[int, Storage, tuple[str, ...], bool], list[int]] = defaultdict(list)
    first_result = {site: at for at in reversed(range(len(types))) for site, _ in logic.by_site(buffers[at])}
    for number, _ in logic.by_site(returned):
        if number != OUTSIDE:
            site = sites[number]
            kinds[first_result[number], site.storage, site.freed_by, bool(site.doubt)].append(number)
    new_buffers = []
    for (_, storage, freed_by, _), numbers in sorted(kinds.items()):
        origins = {op for number in numbers for op in sites[number].origins or (sites[number].op,) if op}
        first = sorted(origins, key=lambda op: op.start)
        if_new = outcome(returned & logic.any_site(frozenset(numbers)))
        new_buffers.append(NewBuffer(storage, freed_by, (*first,), if_new, sites[numbers[0]].doubt))
    keeper, unfollowed = (
        next((run.doubt_of(event, happens) for event in run.events[happens]), None)
        for happens in (Happens.MAYBE_KEEP, Happens.UNFOLLOWED)
    )
    # A caller may know whether it frees, where a function that cannot be inlined has to guess.
    guess = run.doubt or values.guesses.behind([ends, *outputs])
    freed = run.freed_on_entry.imp_strict(logic.at_site(heap[0], OUTSIDE))
    if (run.function.is_recursive or run.flow.is_cut_short) and freed.satisfiable():
        guess = run.as_coarse if values.guesses.behind([freed]) or not values.integers.inputs_left else guess
    return Summary(
        (*run.frames.inputs.values(),),
        outcome(logic.site(OUTSIDE)),
        (*new_buffers,),
        keeper,
        unfollowed,
        guess,
        frozenset(run.borrowers.get(OUTSIDE, ())),
        integers,
    )
