"""What each step does to a walk."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from memlint.checks.accesses import callers, reshaping, threads, variables
from memlint.checks.accesses.bounds import (
    are_plainly_inside,
    forbid_constant,
    forbid_null,
    leaves_buffer,
    require,
    require_inside,
)
from memlint.checks.accesses.contents import Write
from memlint.checks.accesses.faults import Verdict
from memlint.checks.accesses.proofs import proves
from memlint.checks.accesses.record import Site
from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import (
    NOWHERE,
    Buffer,
    Indices,
    View,
    flattened,
    frozen,
    locate,
    unflattened,
)
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import (
    Access,
    Act,
    Declare,
    Demand,
    Designate,
    Escape,
    Give,
    Load,
    Renew,
    Reshape,
    Store,
    Turn,
)
from memlint.core.graph import Kind
from memlint.core.steps import Assume, Free, Keep, LeaveScope, Use
from memlint.core.threads import Touch
from memlint.ir import Operation
from memlint.ir.types import Tensor
from memlint.solve.expressions import Index, all_of, at_least, holds, symbols_of


def _declare(walk: Walk, step: Declare) -> None:
    environment, (term, value, type_) = walk.environment, step.buffer
    if step.global_ in walk.globals:
        environment.define(term, walk.globals[step.global_])
        return
    given, sizes = [*map(environment.number, step.sizes)], None
    if type_ and type_.shape is not None:
        # An empty global stands for memory that is sized elsewhere, as a kernel's dynamic shared memory is.
        sizes = environment.sizes(
            term, [size or None for size in type_.shape] if step.global_ else type_.shape, given
        )
    elif given:
        sizes = frozen([walk.integers.product(*given) if given[1:] else given[0]])
    is_outside = step.global_ or step.is_bound
    buffer = Buffer(value.name, step.op, type_, sizes, Scope(None) if is_outside else walk.scope)
    environment.define(term, buffer)
    buffer.exists = holds(environment.number(step.succeeds)) if step.succeeds else 1
    if is_outside:
        buffer.constant = (step.global_ or step.op) if step.is_constant else None
        buffer.may_be_constant, buffer.outlives = step.is_constant, not step.is_constant
    if isinstance(type_, Tensor):
        buffer.op = value.owner if isinstance(value.owner, Operation) else None
        return
    if step.global_:
        walk.globals[step.global_] = buffer
        walk.exposed += [buffer] * buffer.outlives
    walk.track(buffer, is_full=not step.is_blank)
    is_told = step.is_blank or step.is_filled or is_outside
    if sizes is None or term in environment.activation.escaped or not is_told:
        walk.escape(buffer)
        walk.contents[buffer].is_assumed |= bool(type_) or not is_told


def _renew(walk: Walk, step: Renew) -> None:
    for buffer in walk.buffers(step.slot):
        if contents := walk.contents.get(buffer):
            contents.is_reused |= walk.scope.loops > buffer.scope.loops
            if not walk.is_untouched(buffer):
                walk.escape(buffer)
                contents.is_assumed = True


def _demand(walk: Walk, step: Demand) -> None:
    operand, number = step.operand, walk.environment.number(step.number)
    assert operand.type
    view = walk.environment.view(operand.term, operand.type)
    if view.sizes is None:
        return
    if step.dimension is None:
        require(walk, walk.site(step, Act.ASKS_SIZE, operand, view), number, len(view.sizes))
    elif step.dimension < len(view.sizes):
        site = walk.site(step, Act.NEEDS_SIZE, operand, view)
        outer, size = walk.scope, view.sizes[step.dimension]
        if number != size and walk.enter_lanes(step.lanes) is not None:
            walk.record.count(step.op, require(walk, site, number, size, step.dimension))
        walk.leave(outer)


def _access(walk: Walk, step: Access) -> None:
    environment, outer, operand = walk.environment, walk.scope, step.operand
    if isinstance(step, Store) and (step.stored or (step.source and not operand.type)):
        walk.put(operand, step.stored, step.source.operand if step.source else None)
    walk.record.count(step.op, Verdict.PROVED)
    if step.lanes and step.indices is step.lanes and not (operand.type or walk.record.verdicts[step.op]):
        _require_length(walk, step, environment.number(step.lanes[0].args[0]))
    lanes = walk.enter_lanes(step.lanes)
    mask = 0 if lanes is None else holds(environment.number(step.mask)) if step.mask else 1
    if step.mask and walk.reads and isinstance(step, Store):
        walk.masks.setdefault(step.op, []).append((walk.now, lanes or (), mask))
    if lanes is not None and walk.narrow(mask):
        indices = None if step.indices is None else [*map(environment.number, step.indices)]
        (_of_view if operand.type else _of_pointer)(walk, step, lanes, indices)
    walk.leave(outer)
    if step.turn is Turn.ENDS:
        walk.in_turn = []
    if isinstance(step, Store) and step.fills and operand.type:
        view = environment.view(operand.term, operand.type)
        walk.fill(walk.site(step, Act.WRITES, operand, view))


def _require_length(walk: Walk, step: Access, length: Index) -> None:
    """That of a copy or a fill is unsigned, so it is huge if a subtraction takes it below zero."""
    scope = walk.scope.where(all_of(*(at_least(it, 0) for it in symbols_of(length))))
    if scope and not proves(walk, at_least(length, 0), scope):
        walk.record.leave_open(step.op, "unknown-elements", step.lanes[0].args[0].value)


def _site(walk: Walk, step: Access, view: View) -> Site:
    return walk.site(step, Act.WRITES if isinstance(step, Store) else Act.READS, step.operand, view)


def _of_view(walk: Walk, step: Access, lanes: Indices, indices: Indices | None) -> None:
    assert step.operand.type
    site = _site(walk, step, view := walk.environment.view(step.operand.term, step.operand.type))
    indices = indices if len(indices or ()) == len(view.sizes or ()) else None
    if walk.log:
        threads.note_access(walk, step, view, indices)
    if indices is None or view.sizes is None:
        _leave_open(walk, step, site)
        return
    if view.is_checked:
        _of_checked(walk, step, site, lanes, indices)
        return
    matters = partial(leaves_buffer, view, indices) if step.runs_on else None
    verdict = require_inside(walk, site, indices, view.sizes, matters, step.demanded)
    _move(walk, step, site, lanes, indices, walk.record.settle(site, verdict))


def _of_checked(walk: Walk, step: Access, site: Site, lanes: Indices, indices: Indices) -> None:
    """The hardware knows nothing of views, and only compares with the end of the buffer."""
    is_inside = site.view.is_proved and are_plainly_inside(indices, site.view.sizes or ())
    for _, buffer, element in locate(site.view, indices) if isinstance(step, Store) and not is_inside else ():
        verdict = Verdict.UNDECIDED
        if element is not None and buffer.sizes is not None and not site.view.buffers[1:]:
            matters = partial(leaves_buffer, buffer, element) if step.runs_on else None
            verdict = require_inside(walk, site._replace(name=buffer.name), element, buffer.sizes, matters)
        walk.record.count(step.op, verdict)
    _move(walk, step, site, lanes, indices, is_inside)


def _of_pointer(walk: Walk, step: Access, lanes: Indices, indices: Indices | None) -> None:
    environment, scope = walk.environment, walk.scope
    if step.is_null:
        forbid_null(walk, _site(walk, step, NOWHERE), holds(environment.number(step.is_null)), is_tested=True)
    for condition, view, offset in environment.addresses(step.operand.term):
        if not view:
            forbid_null(walk, _site(walk, step, NOWHERE), condition)
        elif (step.width or indices is None) and walk.narrow(condition):
            site = _site(walk, step, view)
            if (exists := view.buffers[0].exists) != 1 and not proves(walk, exists, walk.scope):
                walk.record.leave_open(step.op, "unknown-condition", step.operand.value)
            if isinstance(view, Buffer) and not view.is_of_bytes:
                site = site._replace(name=view.name)
            if walk.log:
                threads.note_bytes(walk, step, view, offset + indices[0] if indices else None)
            if indices is None or view.sizes is None:
                is_inside = bool(indices and callers.lies_within(walk, view, offset + indices[0], step.width))
                _leave_open(walk, step, site, is_inside)
            elif not _moves_variable(walk, step, site, offset + indices[0]):
                byte = walk.enter_loop(0, step.width) or 0
                element = [offset + indices[0] + byte]
                is_inside = walk.record.settle(site, require_inside(walk, site, element, view.sizes))
                _move(walk, step, site, [*lanes, byte], element, is_inside)
        walk.leave(scope)


def _moves_variable(walk: Walk, step: Access, site: Site, start: Index) -> bool:
    """Most accesses of unoptimised code move all of a variable. Says whether that is all there is to it."""
    view = site.view
    if start != 0 or view.sizes != (step.width,):
        return False
    if isinstance(step, Load):
        walk.count_read(step, site, Verdict.PROVED)
        return view.is_proved and walk.is_surely_written(view)
    if not isinstance(step, Store) or step.source in walk.loaded or view.may_be_constant or view.sources:
        return False
    walk.fill_whole(view)
    return True


def _leave_open(walk: Walk, step: Access, site: Site, is_inside: bool = False) -> None:
    if not is_inside:
        kind = "unknown-elements" if step.indices is None else "unknown-size"
        walk.record.leave_open(site.op, kind, step.operand.value)
    if isinstance(step, Store):
        forbid_constant(walk, site)
        walk.escape(site.view)
    else:
        walk.record.count_read(
            site.op, Verdict.PROVED if walk.is_surely_written(site.view) else Verdict.UNDECIDED
        )


def _move(walk: Walk, step: Access, site: Site, lanes: Indices, indices: Indices, is_inside: bool) -> None:
    if isinstance(step.operand.type, Tensor):
        return
    if isinstance(step, Load):
        walk.read(step, site, lanes, indices, is_inside and not step.demanded)
    elif isinstance(step, Store):
        forbid_constant(walk, site)
        if walk.in_turn:
            write = Write(walk.now + 1, site, walk.scope, indices)
            write.turn = walk.turn(step, lanes)
            for read in walk.in_turn:
                read.peers += [write] * (len(read.turn) == len(write.turn))
        if step.runs_on and not is_inside:
            _spill(walk, site, indices)
        elif not step.fills:
            walk.write(site, indices, walk.loaded.get(step.source) if step.source else None).lanes = lanes


def _spill(walk: Walk, site: Site, indices: Indices) -> None:
    """Writes the elements that a vector may have run on into."""
    scope = walk.scope
    for condition, buffer, coordinates in locate(site.view, indices):
        if walk.narrow(condition):
            sizes = buffer.sizes or ()
            walk.write(
                site._replace(view=buffer), coordinates and unflattened(flattened(coordinates, sizes), sizes)
            )
        walk.scope = scope


def _use(walk: Walk, step: Use) -> None:
    if walk.log:
        threads.note_use(walk, step)
    if step.may_write:
        walk.environment.escape([step.term])
        walk.escape_globals()


def _escape(walk: Walk, step: Escape | Keep) -> None:
    """An op whose elements a table tells writes no others, even if nothing is said of what it keeps."""
    if isinstance(step, Escape) or step.surely or step.op not in walk.record.verdicts:
        walk.environment.escape([step.term])


def _release(walk: Walk, step: Free | LeaveScope) -> None:
    """To read what is released is another fault, so it counts as written."""
    for term in [step.term] if isinstance(step, Free) else step.allocations:
        if isinstance(buffer := walk.environment.of(term.home.loop).views.get(term), Buffer):
            walk.fill_whole(buffer)
        elif term.kind is not Kind.DEFINED or not term.home.loop:
            walk.environment.escape([term])


def _assume(walk: Walk, step: Assume) -> bool:
    return walk.narrow(holds(walk.environment.number(step.term)), is_fact=True)


def _give(walk: Walk, step: Give) -> None:
    environment = walk.environment
    answers = {gives: [*map(environment.number, terms)] for gives, terms in step.answers.items()}
    environment.answers = {**environment.answers, **answers}


# One that gives False is not got past.
HANDLERS: dict[type, Callable[[Walk, Any], bool | None]] = {
    Declare: _declare,
    Renew: _renew,
    Reshape: reshaping.reshape,
    Demand: _demand,
    Designate: variables.designate,
    Load: _access,
    Store: _access,
    Use: _use,
    Keep: _escape,
    LeaveScope: _release,
    Free: _release,
    Escape: _escape,
    Assume: _assume,
    Give: _give,
    Touch: threads.note_touch,
    **dict.fromkeys(get_args(threads.Ordering), threads.note_order),
}
