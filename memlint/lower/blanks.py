"""Follows the bits of a loaded value through the ops that move, compute with or pass them on."""

from collections.abc import Collection, Container, Iterator, Sequence
from itertools import chain, starmap

from memlint.core.accesses import Gives
from memlint.core.arithmetic import INDEX_WIDTH, Calculation, Computes
from memlint.core.graph import Kind, Term, unknown
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import PARENT, Control, Passes
from memlint.dialects.indexing import Lanes, Moves, Narrows, Part
from memlint.graphs.functions import Program
from memlint.graphs.regions import passed_values, region_graph, region_order
from memlint.ir import Block, Operation, Value
from memlint.ir.affine import Input
from memlint.ir.types import Vector, is_flag, is_scalar
from memlint.lower import arithmetic
from memlint.lower.bits import DROPPING, loaded_bits
from memlint.lower.lanes import LaneReader, Position, as_vector
from memlint.lower.terms import Terms

# A shuffle in a loop asks for another lane each time round.
_MAX_LANES = 200
_DROP_LANES = (Gives.EXTRACTION, Gives.INSERTION, Gives.SHUFFLE, Gives.SLICE, Gives.SLICE_INSERTION)
_MOVE_LANES = (
    *_DROP_LANES,
    Gives.BROADCAST,
    Gives.RESHAPED,
    Gives.PERMUTED,
    Gives.FROM_ELEMENTS,
    Gives.INTERLEAVED,
)
# The operand that leaves nothing of the other one.
_CLEARING = {Computes.AND: 0, Computes.OR: -1}


def receivers(program: Program, op: Operation, position: int) -> list[Value]:
    """The arguments and results that an operand of a branch, a loop or a terminator becomes."""
    back, parent = len(op.operands) - position, op.parent
    effects, lists = program.effects(op), list[Sequence[Value]]()
    if op.successors:
        lists = [[it for block in op.successors for it in block.arguments]]
    elif op.regions:
        is_passed = effects.passes is not Passes.BUFFERS and back <= len(passed_values(op, effects))
        lists = _entered_from(program, op, PARENT) if is_passed else []
    elif parent and effects.control in (Control.YIELD, Control.IF) and program.effects(parent).yields:
        lists = _entered_from(program, parent, parent.regions.index(op.block.region))
    return [values[-back] for values in lists if back <= len(values)]


def _entered_from(program: Program, op: Operation, source: int) -> list[Sequence[Value]]:
    graph = region_graph(op, program.effects(op))
    targets = (target for it, target in graph if it == source and target < len(op.regions))
    return [op.results if it == PARENT else op.regions[it].blocks[0].arguments for it in targets]


def results_of(program: Program, op: Operation) -> Sequence[Value]:
    """An op that masks another gives that one's results as its own."""
    parent = op.parent
    is_masked = parent and program.effects(parent).indexing.narrows is Narrows.MASK
    return parent.results if parent and is_masked else op.results


def computed_by(program: Program, op: Operation) -> Sequence[Value]:
    """Its results, if to give those is all that it does."""
    effects = program.effects(op)
    return results_of(program, op) if effects.pure and not (op.regions or effects.control) else ()


def passed_through(program: Program, op: Operation) -> Value | None:
    """What a masked load gives in the lanes that it leaves out."""
    indexing = program.effects(op).indexing
    is_masked = indexing.access is Moves.LOAD and indexing.lanes and indexing.roles[-1] is Part.MASK
    is_selected = is_masked and indexing.lanes is not Lanes.TRANSFER and op.results and op.operands[2:]
    return op.operands[-1] if is_selected and as_vector(program.type_of(op.operands[-2])) else None


def encloses(block: Block, op: Operation) -> bool:
    return block.operations[0].start <= op.start < block.operations[-1].end


class Blanks(LaneReader):
    """For a lane it gives the flag that this has bits of the loaded one. No position means any lane."""

    def __init__(
        self,
        terms: Terms,
        loaded: Value,
        lanes: Position,
        tainted: Collection[Value],
        reloaded: Sequence[tuple[Value, Value]],
    ) -> None:
        super().__init__(terms, terms.flow.entry)
        self.loaded = loaded
        self.lanes = lanes
        self.tainted = tainted
        # Each load of a variable, with a value that it surely gives.
        self.reloaded = reloaded
        self._flags: dict[tuple[object, ...], Term] = {}
        # What loops carry to a later trip than the load's, and the lanes of those that have been asked for.
        self.late: Container[Value] = ()
        self._met: list[tuple[Value, Position]] = []
        self._bits: dict[Value, int | None] = {}

    def lane(self, value: Value, at: Position) -> Term:
        flow = self.terms.flow
        if value is self.loaded:
            # Along a dimension that repeats one element, the load has one lane.
            pairs = [it for it in zip(at, self.lanes, strict=False) if it[1].args[0].data != 1]
            return self.is_at(*zip(*pairs, strict=True)) if pairs else flow.true
        if value not in self.tainted:
            return flow.false
        if (key := (value, *at)) not in self._flags:
            # The way round a loop adds nothing.
            self._flags[key] = flow.false
            if value in self.late:
                self._met.append((value, at))
            else:
                self._flags[key] = self._derived(value, at)
        return self._flags[key]

    def reaching(self, op: Operation, value: Value, at: Position) -> tuple[Term, Term]:
        """The flags on the load's own trip and on later ones, of whose conditions nothing is known."""
        params = [it for it in self.tainted if self._is_carried_to(it, self.loaded.owner)]
        # One alone may be how a sum leaves its loop. Two may hand the bits on a trip later.
        headers = [it.owner for it in params]
        self.late = {it for it in params if self._is_carried_to(it, op) or headers.count(it.owner) > 1}
        # What was worked out part of the way round a loop only holds for the lane that was asked for.
        self._flags, self._met = {}, []
        return self.lane(value, at), self.either(*starmap(self._received, self._met))

    def _is_carried_to(self, value: Value, op: Operation | Block | None) -> bool:
        """It is a parameter of a loop around the op."""
        block = value.owner
        if not (isinstance(block, Block) and isinstance(op, Operation) and (owner := block.region.owner)):
            return False
        if block is block.region.blocks[0]:
            return owner.start < op.start < owner.end and self._is_of_loop(value, owner)
        loop = self.program.blocks(block.region).loops.get(block)
        return bool(loop and loop.header is block and any(encloses(it, op) for it in loop.blocks))

    def _derived(self, value: Value, at: Position) -> Term:
        op = value.owner
        if len(self._flags) > _MAX_LANES:
            return unknown(self.home, value.users[0])
        if not isinstance(op, Operation):
            return self._received(value, at)
        if stored := [it for loaded, it in self.reloaded if loaded is value]:
            return self.either(*(self.lane(it, at) for it in stored))
        if self.program.effects(op).indexing.narrows is Narrows.MASK:
            masked, mask = op.regions[0].blocks[0].operations[0], next(iter(op.operands), None)
            return self._reduced(masked, at, mask) or self._any(masked, is_sure=False)
        return self._received(value, at) if op.regions else self._computed(op, value, at)

    def some_lane(self, value: Value) -> Position:
        """Empty if its shape is not known."""
        type_, op = as_vector(self.terms.type_of(value)), value.owner
        sizes = type_.shape or () if type_ and not any(type_.scalable) else ()
        if isinstance(op, Operation) and self.program.effects(op).indexing.gives is Gives.SHUFFLE:
            sizes = (len(self._numbers(op, "mask")), *self._shape(op.operands[0])[1:])
        return [Term(Kind.LANE, self.home, (self.terms.constant(it or 0),), data=True) for it in sizes]

    def both(self, *flags: Term) -> Term:
        return self._connected(Kind.AND, flags)

    def either(self, *flags: Term) -> Term:
        return self._connected(Kind.OR, flags)

    def _connected(self, kind: Kind, flags: Sequence[Term]) -> Term:
        neutral = kind is Kind.AND
        open_ = [it for it in dict.fromkeys(flags) if not it.is_constant(neutral)]
        if not open_ or any(it.is_constant(not neutral) for it in open_):
            return self.terms.constant(neutral != bool(open_))
        return Term(kind, self.home, open_) if open_[1:] else open_[0]

    def plain(self, value: Value, at: Position) -> Term:
        """The lane itself, of a mask or a condition."""
        return LaneReader(self.terms, self.home).lane(value, at)

    def _shape(self, value: Value) -> Sequence[int | None]:
        return type_.shape or () if (type_ := as_vector(self.terms.type_of(value))) else ()

    def _beside(self, operand: Value, at: Position) -> Term:
        """Of an op that works lane by lane."""
        return self.lane(operand, at if isinstance(self.terms.type_of(operand), Vector | None) else ())

    def _computed(self, op: Operation, value: Value, at: Position) -> Term:
        effects, operands, type_of = self.program.effects(op), op.operands, self.terms.type_of
        gives, shapes = effects.indexing.gives, {*map(self._shape, (value, *operands))} - {()}
        if gives is Gives.TO_ELEMENTS and len(self._shape(operands[0])) == 1:
            return self.lane(operands[0], [self.terms.constant(op.results.index(value))])
        if effects.computes is Computes.SELECT and len(operands) == 3:
            return self._selected(operands[0], operands[1], operands[2], at)
        if filler := passed_through(self.program, op):
            return self._selected(operands[-2], None, filler, at)
        if effects.computes in DROPPING and not (bits := self._bits_of(value)):
            return self._any(op, is_sure=False) if bits is None else self.terms.flow.false
        if (
            effects.computes in _CLEARING
            and len(masks := [it for it in operands if it not in self.tainted]) == 1
        ):
            at, clearing = at or self.some_lane(value), self.terms.constant(_CLEARING[effects.computes])
            width = arithmetic.width_of(getattr(type_of(value), "element", type_of(value))) or INDEX_WIDTH
            differs = Calculation(Computes.COMPARE, width, 1, "ne")
            keeps = arithmetic.calculated(
                self.terms, differs, (self.plain(masks[0], at), clearing), self.home
            )
            return self.both(keeps, self.either(*(self._beside(it, at) for it in operands)))
        family = self.program.tables.effects(op.name.partition(".")[0] + ".*", True)
        is_elementwise = (
            not shapes or effects.computes or effects.indexing.elementwise or family.indexing.elementwise
        )
        if self.takes_mask(op) or not (gives or is_elementwise):
            return self._any(op, is_sure=False)
        if not (gives or op.results[1:]) and len(shapes) <= 1 and (at or not shapes):
            return self.either(*(self._beside(it, at) for it in operands))
        is_whole, found = not (at or gives in _DROP_LANES or op.results[1:]), None
        is_of_vectors = all(is_scalar(it) or as_vector(it) for it in map(type_of, (value, *operands)) if it)
        if gives in _MOVE_LANES and is_of_vectors and not is_whole:
            found = self.of_result(op, at or self.some_lane(value))
        elif gives is Gives.REDUCED and at:
            found = self._reduced(op, at)
        return found or self._any(op, is_whole)

    def _bits_of(self, value: Value) -> int | None:
        if value not in self.tainted:
            return 0
        if value not in self._bits:
            self._bits[value] = -1
            if stored := [it for loaded, it in self.reloaded if loaded is value]:
                self._bits[value] = self._bits_of(stored[0]) if len(stored) == 1 else -1
            elif isinstance(op := value.owner, Operation) and computed_by(self.program, op):
                self._bits[value] = loaded_bits(self.program, op, self._bits_of)
        return self._bits[value]

    def _selected(self, mask: Value, if_true: Value | None, if_false: Value, at: Position) -> Term:
        picks = self.plain(mask, at := at or self.some_lane(mask))
        first = self.both(picks, self._beside(if_true, at)) if if_true else self.terms.flow.false
        second = self.both(self.terms.negation(picks), self._beside(if_false, at))
        return self.either(self._beside(mask, at), first, second)

    def takes_mask(self, op: Operation) -> bool:
        """Which may leave out any lane."""
        types = (self.terms.type_of(it) for it in op.operands if it not in self.tainted)
        is_masked = any(isinstance(it, Vector) and is_flag(it.element) for it in types)
        return is_masked and not self.program.effects(op).computes

    def _any(self, op: Operation, is_sure: bool) -> Term:
        flag = self.either(*(self.lane(it, ()) for it in op.operands))
        return flag if is_sure else self.both(flag, unknown(self.home, op))

    def _reduced(self, op: Operation, at: Position, mask: Value | None = None) -> Term | None:
        """A reduction or a contraction runs over a space, as its mask does. The last operand is its start."""
        if self.program.effects(op).indexing.gives is not Gives.REDUCED or not op.operands:
            return None
        every, dropped = range(len(self._shape(op.operands[0]))), self._numbers(op, "reduction_dims") or [0]
        maps = spelling.maps_attribute(op, "indexing_maps") or ()
        axes = [[it.position for it in map_.results if isinstance(it, Input)] for map_ in maps]
        axes = axes or [[*every], [it for it in every if it not in dropped]]
        space: dict[int, Term] = {}
        for operand, its in zip(op.operands, axes[:-1], strict=False):
            space |= zip(its, self.some_lane(operand), strict=False)
        space |= zip(axes[-1], at, strict=False)
        if {*space} != {*chain(*axes)}:
            return None
        flags = [
            self.lane(it, [space[axis] for axis in its]) for it, its in zip(op.operands, axes, strict=False)
        ]
        is_on = self.plain(mask, [space[it] for it in sorted(space)]) if mask else self.terms.flow.true
        return self.either(self.both(is_on, self.either(*flags[: len(axes) - 1])), *flags[len(axes) - 1 :])

    # Branches and loops

    def _received(self, value: Value, at: Position) -> Term:
        ways, block = [*self._ways_to(value)], value.owner
        # No op owns the blocks at the top of a file.
        op = value.defining_op or value.users[0]
        flags = [self.lane(it, at) for _, it in ways]
        if not self._is_of_loop(value, op):
            is_alike = all(it.is_constant(True) for it in flags)
            taken = (self._is_taken(passer, value) for passer, _ in ways)
            return flags[0] if is_alike else self.either(*map(self.both, taken, flags))
        if op is block:
            # It only gives what it began with if it has no trip.
            runs = self.is_entered(op.regions[0].blocks[0])
            skips, ran = self.terms.negation(runs), self.terms.flow.true if runs.doubt else runs
            flags = [self.both(skips if it is op else ran, f) for (it, _), f in zip(ways, flags, strict=True)]
        # Otherwise only some trips may see it.
        is_kept = any(self._accumulates(it) for _, it in ways)
        return self.both(self.terms.flow.true if is_kept else unknown(self.home, op), self.either(*flags))

    def _is_of_loop(self, value: Value, op: Operation) -> bool:
        block = value.owner
        if isinstance(block, Block) and block is not block.region.blocks[0]:
            graph = self.program.blocks(block.region)
            return block in graph.loops and graph.loops[block].header is block
        return bool(region_order(region_graph(op, self.program.effects(op))).headers)

    def _ways_to(self, value: Value) -> Iterator[tuple[Operation, Value]]:
        """Each op that passes something for it, with that."""
        block = value.owner
        if isinstance(block, Block) and block is not block.region.blocks[0]:
            passers = [it.operations[-1] for it in self.program.blocks(block.region).predecessors[block]]
        else:
            op = value.defining_op
            assert op
            passers = [op, *(last for it in op.regions for b in it.blocks for last in b.operations[-1:])]
        for op in passers:
            for position, operand in enumerate(op.operands):
                if value in receivers(self.program, op, position):
                    yield op, operand

    def _accumulates(self, value: Value) -> bool:
        """Each trip computes it from what it was before, and nothing on the way can drop that."""
        program, seen = self.program, [value]
        for used in seen:
            for user in used.users:
                onward = receivers(program, user, user.operands.index(used))
                effects = program.effects(user)
                may_drop = effects.computes is Computes.SELECT and used is not user.operands[0]
                may_drop |= effects.indexing.gives in _DROP_LANES
                onward = [it for it in onward if not self._may_be_reset(it)]
                onward += () if may_drop else computed_by(program, user)
                if value in onward:
                    return True
                seen += [it for it in onward if it in self.tainted and it not in seen]
        return False

    def _may_be_reset(self, value: Value) -> bool:
        """One of the branches that meet in it has none of the bits."""
        op = value.defining_op
        is_join = op and not self._is_of_loop(value, op)
        return bool(is_join) and any(it not in self.tainted for _, it in self._ways_to(value))

    def _is_taken(self, passer: Operation, value: Value) -> Term:
        """That the value comes from this terminator."""
        owner, control = self.loaded.owner, self.program.effects(passer).control
        is_here = isinstance(owner, Operation) and encloses(passer.block, owner)
        if not passer.successors:
            return self.terms.flow.true if is_here else self.is_entered(passer.block)
        way = self.terms.flow.true if len(passer.successors) == 1 else unknown(self.home, passer)
        if control is Control.IF and len(set(passer.successors)) == 2:
            flag = self.terms.of(passer.operands[0])
            way = flag if value.owner is passer.successors[0] else self.terms.negation(flag)
        return way if is_here else self.both(way, unknown(self.home, passer))

    def is_entered(self, block: Block) -> Term:
        """That it runs when the op around it does."""
        terms, op = self.terms, block.region.owner or block.operations[0]
        effects = self.program.effects(op)
        if effects.indexing.narrows is Narrows.MASK:
            return terms.flow.true
        if block is not block.region.blocks[0]:
            return unknown(self.home, op)
        if effects.control is Control.IF and op.operands:
            flag = terms.of(op.operands[0])
            return flag if block.region is op.regions[0] else terms.negation(flag)
        if effects.control in (Control.FOR, Control.AFFINE_FOR) and (ranges := subscripts.loop_ranges(op)):
            lower = arithmetic.bound(terms, ranges[0][0], self.home, Computes.AFFINE_MAXIMUM)
            upper = arithmetic.bound(terms, ranges[0][1], self.home, Computes.AFFINE_MINIMUM)
            return Term(Kind.COMPARE, self.home, (lower, upper), "slt")
        return unknown(self.home, op)
